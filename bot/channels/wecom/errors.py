"""WeCom's error codes, each with its cause and the next step."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from bot.delivery.senders import DeliveryError

_WAIT = "Nothing to do: it is tried again"
_SECRET = "Copy the Secret again from the app's page or from 会话内容存档; each has its own"
_SCOPE = "Add them under 应用管理 → the app → 可见范围"
_ARCHIVE_IP = (
    "the archive does not trust this server's address",
    "Add it under 管理工具 → 会话内容存档 → 可信IP地址",
)
_ARCHIVE_KEY = (
    "a record could not be decrypted",
    "Check that each file in GUANJIA_WECOM_ARCHIVE_KEYS is named after its 公钥版本",
)
_TOKEN = ("WeCom refused a fresh access token", "Check that the Secret has not been reset")
_TOO_LONG = ("the message is too long or malformed", "Report this as a bug")
_REQUEST_GONE = ("the question can no longer be replied to", "Nothing to do: the answer is pushed instead")

_EXPLAINED = {
    -1: ("WeCom is busy", _WAIT),
    10000: ("the archive library refused its arguments", "Check GUANJIA_WECOM_CORP_ID and the archive's Secret"),
    10001: ("the archive library could not reach WeCom", "Check this server's network and DNS"),
    10002: ("the archive library could not read WeCom's answer", _WAIT),
    10003: ("the archive library met a system error", _WAIT),
    10006: _ARCHIVE_KEY,
    10007: _ARCHIVE_KEY,
    10008: _ARCHIVE_KEY,
    10009: _ARCHIVE_IP,
    10010: ("the archive's data has expired", "Check the service's term under 管理工具 → 会话内容存档"),
    10011: ("the archive library could not verify WeCom's certificate", "Update this server's CA certificates"),
    40001: ("the Secret is wrong", _SECRET),
    40013: ("the corp id is wrong", "Copy 企业ID from 我的企业 → 企业信息 into GUANJIA_WECOM_CORP_ID"),
    40014: _TOKEN,
    40056: ("the AgentId does not belong to this Secret", "Copy both from the same app under 应用管理"),
    40058: _TOO_LONG,
    42001: _TOKEN,
    44004: ("the message is empty", "Report this as a bug"),
    45002: _TOO_LONG,
    45009: ("too many calls", "It is tried again in a minute; check whether another program uses the same key"),
    48002: ("this Secret may not make the call", _SECRET),
    48009: ("the 通讯录同步 Secret may not read members", "Use a self-built app's Secret"),
    60011: ("the member or department is outside the app's scope", _SCOPE),
    60020: ("the app does not trust this server's address", "Add it under 应用管理 → the app → 企业可信IP"),
    60111: ("there is no such member", "Use the 账号 that 通讯录 shows"),
    81013: ("the recipient is unknown or outside the app's scope", _SCOPE),
    93000: ("the webhook's key is wrong, or it was removed", "Copy its address again from the group's 消息推送"),
    93001: ("the group does not allow pushes", "Ask the group's owner to allow 消息推送"),
    93004: ("the webhook is disabled", "Enable it again under the group's 消息推送"),
    93006: ("there is no such chat", "Check that the bot is still in the group"),
    301042: _ARCHIVE_IP,
    301052: ("the archive service has lapsed", "Renew it under 管理工具 → 会话内容存档; records are kept 5 days"),
    301053: ("the archive is not enabled", "Enable it under 管理工具 → 会话内容存档"),
    301058: ("the batch of records was too large", "Nothing to do: a smaller one is asked for"),
    301059: ("the room is not an internal group", "Nothing to do: only its name and member list are unavailable"),
    846601: ("the bot is not in long-connection mode", "Choose API模式 → 使用长连接 on the bot's page"),
    846604: _REQUEST_GONE,
    846605: _REQUEST_GONE,
    846606: _REQUEST_GONE,
    846607: ("too many messages, or nobody has messaged the bot in this chat", "@-mention the bot there once"),
    846608: _REQUEST_GONE,
    846609: ("the connection is not subscribed", "Nothing to do: it is opened again"),
    853000: ("the Bot ID or its Secret is wrong", "Copy both from the bot's page under 管理工具 → 智能机器人"),
}
_UNKNOWN = ("not a code that we know", "Look it up at https://developer.work.weixin.qq.com/document/path/90313")
_TEMPORARY = {-1, 10001, 10002, 10003, 40014, 42001, 45009, 301058, 846607, 846609}
_RATE_LIMITED = {45009, 846607}


class WeComError(DeliveryError):
    def __init__(self, code: int, address: str | None = None) -> None:
        cause, step = _EXPLAINED.get(code, _UNKNOWN)
        super().__init__(
            f"WeCom error {code}: {cause}{f' ({address})' if address else ''}. {step}.",
            permanent=code not in _TEMPORARY,
            retry_after=timedelta(minutes=1) if code in _RATE_LIMITED else None,
        )
        self.code = code


def check(result: Mapping[str, Any]) -> None:
    """Raise unless the result is a success. `errmsg` can echo a key, so only the address that it names is kept."""
    code = result.get("errcode")
    if not isinstance(code, int):
        raise DeliveryError("WeCom's answer has no errcode. Check the address, and any proxy on the way.")
    if code:
        address = re.search(r"from ip: ([0-9a-f.:]{7,45})", str(result.get("errmsg")))
        raise WeComError(code, address[1] if address and code in (60020, 301042) else None)
