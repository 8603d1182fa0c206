"""What Feishu's error codes mean, and what to do about each."""

from datetime import timedelta

from bot.delivery.senders import DeliveryError

STALE_TOKEN = (99991663, 99991665)
NOT_IN_CHAT = (230002, 232009, 232011)
PARENT_GONE = (230011, 230110)
HIDDEN_THREAD = 230073
CONFIDENTIAL = 231203

_CREDENTIALS = "the app id or secret is wrong. Copy both again from 凭证与基础信息"
_SCOPE = "the app lacks a scope. Add those that docs/feishu.md lists under 权限管理, then publish a new version"
_OUTSIDE = "the bot is not in the group. Add it under 设置 > 群机器人"
_BLOCKED = "the firm's content rules blocked the message. Ask the Feishu administrator"
_PERMANENT = {
    10003: _CREDENTIALS,
    10014: _CREDENTIALS,
    514: _CREDENTIALS,
    1000040350: "the app has 50 long connections open. Stop the other programs that use it",
    99991672: _SCOPE,
    230027: _SCOPE,
    99991403: "the month's API calls are used up. Wait for the 1st, or raise the firm's Feishu plan",
    230001: "the request was not valid. Check the destination's target",
    230002: _OUTSIDE,
    232011: _OUTSIDE,
    230006: "the app has no bot. Add 机器人 under 添加应用能力, then publish a new version",
    230011: "the message was recalled",
    230110: "the message was deleted",
    230013: "the member is outside the app's 可用范围. Widen it in a new version",
    230022: _BLOCKED,
    230028: _BLOCKED,
    230025: "the message is too long",
    230035: "the bot may not speak in the group. Ask the group's owner to allow it",
    232009: "the group was dissolved",
    HIDDEN_THREAD: "the thread is older than the bot's membership",
    CONFIDENTIAL: "the group is confidential (保密模式), so its history cannot be read",
    19001: "there is no such robot. Copy its webhook address again",
    19021: "the signature is wrong. Copy the robot's 签名校验 key to `secret`, and check this machine's clock",
    19022: "this machine is not on the robot's IP 白名单. Add it, or use 签名校验 alone",
    19024: "the post lacks the robot's 自定义关键词. Use 签名校验 alone",
}
_SECONDS_TO_WAIT = {230020: 1, 99991400: 60, 11232: 70}
"""Rate limits: of the group, of the app, and of robots on the hour and half hour."""


class FeishuError(DeliveryError):
    """Feishu refused. Its own wording is left out, as it can repeat what was sent."""

    def __init__(self, code: int, reset_seconds: int | None = None) -> None:
        self.code = code
        if code in _SECONDS_TO_WAIT:
            wait = timedelta(seconds=min(reset_seconds or _SECONDS_TO_WAIT[code], 600))
            super().__init__(f"Feishu error {code}: too many calls at once. It passes by itself", retry_after=wait)
        else:
            meaning = _PERMANENT.get(code, "look the code up in Feishu's documentation (通用错误码)")
            super().__init__(f"Feishu error {code}: {meaning}", permanent=code in _PERMANENT)
