"""Posting through a group's webhook (消息推送)."""

from datetime import timedelta

from bot.channels.wecom import api
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.sources import PLATFORM, is_user_id
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import Part, Rate, Sender
from storage.members import Account

WEBHOOK = "wecom-webhook"
_EMPTY = 44004
_EVERYONE = "<everyone>"
"""A tag of our own, which members' words cannot hold. Only plain text can ring everyone."""
_LONGEST_TEXT = 2048


class WebhookSender(Sender):
    platform = PLATFORM
    title = "企业微信群 Webhook"
    markup = Markup(limit=4096, mention="<@{}>".format, everyone=_EVERYONE)
    rates = (Rate(20, timedelta(seconds=62)),)  # the margin is for the time on the wire

    def fault(self, destination: Destination) -> str | None:
        if not destination.target.startswith(("https://", "http://")):
            return "target must be the webhook's whole address, with its key"
        return None

    def accepts(self, account: Account) -> bool:
        return is_user_id(account.id)

    def send(self, destination: Destination, part: Part) -> None:
        text = part.text.replace(f" {_EVERYONE}", "")
        if text != part.text and len(text.encode()) <= _LONGEST_TEXT:
            message = {"msgtype": "text", "text": {"content": text, "mentioned_list": ["@all"]}}
        else:
            message = {"msgtype": "markdown", "markdown": {"content": text}}
        api.call(self.app, destination.target, message)

    def probe(self, destination: Destination) -> None:
        """Try the key with an empty message, which WeCom refuses to post. Raises DeliveryError for any other fault."""
        try:
            self.send(destination, Part("", ""))
        except WeComError as error:
            if error.code != _EMPTY:
                raise
