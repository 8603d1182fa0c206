"""Posting through a DingTalk group's custom robot (自定义机器人)."""

import base64
import hmac
import re
from datetime import timedelta
from urllib.parse import urlencode

from bot.channels.robots import RobotSender, json_size
from bot.delivery import http
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.senders import DeliveryError, Part, Rate
from storage.members import Account

# Tags of our own, which members' words cannot hold, tell a real mention from a typed @.
_MENTION = re.compile(r"<@([^<>]+)>")
_EVERYONE = "<everyone>"
_MOST_MENTIONS = 50
_BLOCKED = 410100
_BLOCKED_FOR = timedelta(minutes=10, seconds=30)
_PERMANENT = {
    310000: "the robot's 安全设置 refused the post. Copy its 加签 key to `secret`, use no 自定义关键词, "
    "and check this machine's clock and address",
    300001: "there is no such robot. Copy its webhook address again",
    300005: "there is no such robot. Copy its webhook address again",
    400102: "the robot is switched off. Turn it on in the group's settings",
}


def sign(milliseconds: int, secret: str) -> str:
    return base64.b64encode(hmac.digest(secret.encode(), f"{milliseconds}\n{secret}".encode(), "sha256")).decode()


class WebhookSender(RobotSender):
    platform = "dingtalk"
    title = "钉钉群 Webhook"
    # The rest of the 20,000 bytes is for the title and the list of those mentioned.
    markup = Markup(limit=17_000, mention="<@{}>".format, everyone=_EVERYONE, newline="  \n  ", measure=json_size)
    rates = (Rate(20, timedelta(seconds=62)),)
    idempotent_for = timedelta(hours=1)  # assumed: DingTalk does not say
    address_part = "access_token="

    def accepts(self, account: Account) -> bool:
        """No DingTalk group is read, so an id that names no platform is that of the platform which is."""
        return account.certain

    def send(self, destination: Destination, part: Part) -> None:
        text = _MENTION.sub(r"@\1", part.text).replace(_EVERYONE, "@所有人")
        title = text.partition("\n")[0].strip("* ")[:60]  # what the list of chats shows
        at = {"atUserIds": _MENTION.findall(part.text)[:_MOST_MENTIONS], "isAtAll": _EVERYONE in part.text}
        message = {"msgtype": "markdown", "markdown": {"title": title, "text": text}, "at": at, "msgUuid": part.key}
        response = http.request(self.app, "DingTalk", "POST", self._address(destination), json=message)
        code = http.json_body("DingTalk", response).get("errcode")
        if not isinstance(code, int):
            raise DeliveryError(f"The answer (HTTP {response.status_code}) is not DingTalk's. Check the address")
        if code == _BLOCKED:
            raise DeliveryError(f"DingTalk error {code}: too many posts in a minute", retry_after=_BLOCKED_FOR)
        if code:
            meaning = _PERMANENT.get(code, "look the code up in DingTalk's documentation (全局错误码)")
            raise DeliveryError(f"DingTalk error {code}: {meaning}", permanent=code in _PERMANENT)

    def _address(self, destination: Destination) -> str:
        if not destination.secret:
            return destination.target
        now = int(self.app.clock().timestamp() * 1000)
        return f"{destination.target}&{urlencode({'timestamp': now, 'sign': sign(now, destination.secret)})}"
