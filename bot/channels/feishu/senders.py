"""Posting as the app's bot: to a group, in reply to a message, or to one member."""

import json
import re
from abc import abstractmethod
from datetime import datetime, timedelta
from typing import Any, ClassVar

from bot.channels.feishu.api import api
from bot.channels.feishu.errors import PARENT_GONE, FeishuError, UnansweredError
from bot.channels.feishu.settings import PLATFORM, USER_PREFIX, settings
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import DeliveryError, Part, Rate, Sender
from storage import shared

KEY_HOLDS = timedelta(minutes=58)
"""Feishu remembers a uuid for an hour."""
TOO_LATE = (
    "An attempt over an hour ago may have arrived, and Feishu no longer spots a repeat, so it was not sent again."
)
_ATTEMPT_KEPT = timedelta(days=30)


def mention(member_id: str) -> str:
    return f'<at user_id="{member_id}"></at>' if member_id.startswith(USER_PREFIX) else ""


class _BotSender(Sender):
    platform = PLATFORM
    markup = Markup(limit=30_000, heading="<b>{}</b>", mention=mention)  # escaped twice, it still fits in 150 KB
    rates = (Rate(5, timedelta(seconds=1.2)),)
    idempotent = True
    target_pattern: ClassVar[str]
    target_meaning: ClassVar[str]

    @property
    def configured(self) -> bool:
        return settings(self.app).feishu_app_id is not None

    def fault(self, destination: Destination) -> str | None:
        fits = re.fullmatch(self.target_pattern, destination.target, re.ASCII)
        return None if fits else f"target must be {self.target_meaning}"

    def rate_key(self, destination: Destination) -> str:
        """Posts and replies share their group's limit."""
        return f"feishu:{destination.target.partition('/')[0]}"

    def send(self, destination: Destination, part: Part) -> None:
        key = f"feishu:attempt:{part.key}"
        first = self._begin(key)
        content = json.dumps({"text": part.text}, ensure_ascii=False)
        try:
            self._post(destination.target, {"msg_type": "text", "content": content, "uuid": part.key})
        except DeliveryError as error:
            if first and not isinstance(error, UnansweredError):
                with self.app.db.write() as session:
                    shared.drop(session, key)
            raise

    def _begin(self, key: str) -> bool:
        """Keep the time of the earliest attempt that may have arrived, and say whether it is this one."""
        now = self.app.clock()
        with self.app.db.write() as session:
            earlier = shared.get(session, key, now)
            if earlier is None:
                shared.put(session, key, {"time": now.isoformat()}, expires=now + _ATTEMPT_KEPT)
            if earlier is None or now - datetime.fromisoformat(earlier["time"]) < KEY_HOLDS:
                return earlier is None
            shared.drop(session, key)  # so that an administrator who retries the job is obeyed
        raise DeliveryError(TOO_LATE, permanent=True)

    def _create(self, id_type: str, target: str, message: dict[str, Any]) -> None:
        api(self.app).post("im/v1/messages", message | {"receive_id": target}, receive_id_type=id_type)

    @abstractmethod
    def _post(self, target: str, message: dict[str, Any]) -> None: ...


class ChatSender(_BotSender):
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
    private = True
    target_pattern = rf"{USER_PREFIX}[\w-]+"
    target_meaning = f"a member's open id, which begins with {USER_PREFIX}"

    def _post(self, target: str, message: dict[str, Any]) -> None:
        self._create("open_id", target, message)
