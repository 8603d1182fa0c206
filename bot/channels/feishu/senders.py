"""Posting as the app's bot: to a group, in reply to a message, or to one member."""

import json
import re
from abc import abstractmethod
from datetime import timedelta
from typing import Any, ClassVar

from bot.channels.feishu.api import api
from bot.channels.feishu.errors import PARENT_GONE, FeishuError
from bot.channels.feishu.settings import PLATFORM, USER_PREFIX, settings
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import Part, Rate, Sender
from storage.members import Account

MENTION = '<at user_id="{}"></at>'
_OPEN_ID = rf"{USER_PREFIX}[\w-]+"


def is_open_id(account: Account) -> bool:
    return re.fullmatch(_OPEN_ID, account.id, re.ASCII) is not None


class _BotSender(Sender):
    platform = PLATFORM
    # Escaped twice, it still fits in 150 KB.
    markup = Markup(limit=30_000, heading="<b>{}</b>", mention=MENTION.format, everyone=MENTION.format("all"))
    rates = (Rate(5, timedelta(seconds=1.2)),)
    idempotent_for = timedelta(minutes=58)  # Feishu remembers a uuid for an hour
    target_pattern: ClassVar[str]
    target_meaning: ClassVar[str]

    @property
    def configured(self) -> bool:
        return settings(self.app).feishu_app_id is not None

    def fault(self, destination: Destination) -> str | None:
        fits = re.fullmatch(self.target_pattern, destination.target, re.ASCII)
        return None if fits else f"target must be {self.target_meaning}"

    def accepts(self, account: Account) -> bool:
        return is_open_id(account)

    def rate_key(self, destination: Destination) -> str:
        """Posts and replies share their group's limit."""
        return f"feishu:{destination.target.partition('/')[0]}"

    def send(self, destination: Destination, part: Part) -> None:
        content = json.dumps({"text": part.text}, ensure_ascii=False)
        self._post(destination.target, {"msg_type": "text", "content": content, "uuid": part.key})

    def _create(self, id_type: str, target: str, message: dict[str, Any]) -> None:
        api(self.app).post("im/v1/messages", message | {"receive_id": target}, receive_id_type=id_type)

    @abstractmethod
    def _post(self, target: str, message: dict[str, Any]) -> None: ...


class ChatSender(_BotSender):
    title = "飞书群"
    target_pattern = r"oc_[\w-]+"
    target_meaning = "a chat id, which begins with oc_"

    def _post(self, target: str, message: dict[str, Any]) -> None:
        self._create("chat_id", target, message)


class ReplySender(_BotSender):
    target_pattern = r"[\w-]+/[\w-]+"
    target_meaning = "a chat id and a message id, joined by a slash"

    def _post(self, target: str, message: dict[str, Any]) -> None:
        chat_id, _, message_id = target.partition("/")
        try:
            api(self.app).post(f"im/v1/messages/{message_id}/reply", message)
        except FeishuError as error:
            if error.code not in PARENT_GONE:
                raise
            self._create("chat_id", chat_id, message)


class PrivateSender(_BotSender):
    title = "飞书私聊"
    private = True
    target_pattern = _OPEN_ID
    target_meaning = f"a member's open id, which begins with {USER_PREFIX}"

    def _post(self, target: str, message: dict[str, Any]) -> None:
        self._create("open_id", target, message)
