"""Posting through a group's webhook (消息推送)."""

from datetime import timedelta

from bot.channels.wecom import api
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.sources import PLATFORM
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import Part, Rate, Sender

WEBHOOK = "wecom-webhook"
_EMPTY = 44004


class WebhookSender(Sender):
    platform = PLATFORM
    markup = Markup(limit=4096, mention="<@{}>".format)
    rates = (Rate(20, timedelta(seconds=62)),)  # the margin is for the time on the wire

    def fault(self, destination: Destination) -> str | None:
        if not destination.target.startswith(("https://", "http://")):
            return "target must be the webhook's whole address, with its key"
        return None

    def send(self, destination: Destination, part: Part) -> None:
        api.call(self.app, destination.target, {"msgtype": "markdown", "markdown": {"content": part.text}})

    def probe(self, destination: Destination) -> None:
        """Try the key with an empty message, which WeCom refuses to post. Raises DeliveryError for any other fault."""
        try:
            self.send(destination, Part("", ""))
        except WeComError as error:
            if error.code != _EMPTY:
                raise
