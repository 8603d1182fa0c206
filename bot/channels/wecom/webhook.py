"""Posting through a group's webhook (消息推送)."""

from datetime import timedelta

from bot.delivery import http
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import DeliveryError, Part, Rate, Sender

_BUSY, _RATE_LIMITED = -1, 45009


class WebhookSender(Sender):
    platform = "wecom"
    markup = Markup(limit=4096, mention="<@{}>".format)
    rates = (Rate(20, timedelta(seconds=62)),)  # the margin is for the time on the wire

    def fault(self, destination: Destination) -> str | None:
        if not destination.target.startswith(("https://", "http://")):
            return "target must be the webhook's whole address, with its key"
        return None

    def send(self, destination: Destination, part: Part) -> None:
        message = {"msgtype": "markdown", "markdown": {"content": part.text}}
        body = http.json_body("WeCom", http.request(self.app, "WeCom", "POST", destination.target, json=message))
        if (code := body.get("errcode")) != 0:
            wait = timedelta(minutes=1) if code == _RATE_LIMITED else None
            raise DeliveryError(f"WeCom error {code}", permanent=code not in (_BUSY, _RATE_LIMITED), retry_after=wait)
