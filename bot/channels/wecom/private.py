"""Messages to one member, from the self-built app."""

from datetime import timedelta

from bot.channels.wecom import api, directory
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import PLATFORM, is_user_id
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import DeliveryError, Part, Rate, Sender
from storage.members import Account

APP = "wecom-app"
_UNREACHABLE = 81013


class AppSender(Sender):
    platform = PLATFORM
    title = "企业微信私聊"
    markup = Markup(limit=2048)
    # WeCom drops what exceeds these without an error.
    rates = (Rate(30, timedelta(seconds=62)), Rate(1000, timedelta(minutes=61)))
    private = True

    @property
    def configured(self) -> bool:
        return directory.available(self.app)

    def fault(self, destination: Destination) -> str | None:
        return None if is_user_id(destination.target) else "target must be one member's 账号 (user id)"

    def accepts(self, account: Account) -> bool:
        return is_user_id(account.id)

    def send(self, destination: Destination, part: Part) -> None:
        if not self.configured:
            raise DeliveryError("Set GUANJIA_WECOM_AGENT_ID and GUANJIA_WECOM_APP_SECRET first", permanent=True)
        message = {
            "touser": directory.person(self.app, destination.target).id,
            "agentid": settings(self.app).wecom_agent_id,
            "msgtype": "markdown",
            "markdown": {"content": part.text},
        }
        if api.as_app(self.app).call("message/send", message).get("invaliduser"):
            raise WeComError(_UNREACHABLE)
