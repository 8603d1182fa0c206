"""Posting through a group's custom robot (自定义机器人), which needs no app."""

import base64
import hmac
from datetime import timedelta
from typing import Any

from bot.channels.feishu.api import refusal_in
from bot.channels.feishu.senders import MENTION, is_open_id
from bot.channels.feishu.settings import PLATFORM
from bot.channels.robots import RobotSender, json_size
from bot.delivery import http
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import Part, Rate
from storage.members import Account


def sign(seconds: int, secret: str) -> str:
    return base64.b64encode(hmac.digest(f"{seconds}\n{secret}".encode(), b"", "sha256")).decode()


class WebhookSender(RobotSender):
    platform = PLATFORM
    title = "飞书群 Webhook"
    markup = Markup(
        limit=19_000, heading="{}", mention=MENTION.format, everyone=MENTION.format("all"), measure=json_size
    )
    rates = (Rate(5, timedelta(seconds=1.2)), Rate(100, timedelta(seconds=62)))
    address_part = "/hook/"

    def accepts(self, account: Account) -> bool:
        return is_open_id(account)

    def send(self, destination: Destination, part: Part) -> None:
        message: dict[str, Any] = {"msg_type": "text", "content": {"text": part.text}}
        if destination.secret:
            seconds = int(self.app.clock().timestamp())
            message |= {"timestamp": str(seconds), "sign": sign(seconds, destination.secret)}
        if refusal := refusal_in(http.request(self.app, "Feishu", "POST", destination.target, json=message)):
            raise refusal
