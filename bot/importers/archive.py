"""Decrypted records of WeCom's 会话内容存档."""

import json
from collections.abc import Mapping
from typing import Any

from bot.importers.bodies import FILE, LINK, MEDIA, marked, split_wecom_quote
from bot.importers.native import checked
from bot.importers.notes import BadRecordError
from rules.messages import Incoming

_BODY_KEYS = {"markdown": "info", "news": "info", "docmsg": "doc"}
_MARKS = {"file": FILE, "link": LINK, "docmsg": "[文档]", "todo": "[待办]", "location": "[位置]", "meeting": "[会议]"}
_DETAILS = ("filename", "title", "topic", "content", "address", "link_url")
_NOTICES = ("agree", "disagree")
_DEEPEST = 3


def archive_message(record: Mapping[str, Any]) -> Incoming | None:
    """The message or recall in a record, or None for a notice. A malformed record raises BadRecordError.

    The sender is a user id, and the time is in UTC. Choosing records by `roomid` is up to the caller.
    """
    kind = str(record.get("msgtype"))
    if record.get("action") == "switch" or kind in _NOTICES:
        return None
    sender = record.get("from")
    fields = {"id": record.get("msgid"), "time": record.get("msgtime"), "sender": sender, "sender_id": sender}
    body = _mapping(record.get(_BODY_KEYS.get(kind, kind)))
    if kind == "revoke":
        return checked(fields | {"recalls": _required(body, "revoke", "pre_msgid")})
    if kind == "text":
        _required(body, "text", "content")
    text, quote = split_wecom_quote(_text(kind, body, 0))
    return checked(fields | {"text": text.strip(), "quote": quote})


def _required(body: Mapping[str, Any], kind: str, key: str) -> object:
    if body.get(key) is None:
        raise BadRecordError(f"{kind}.{key} is missing", f"缺少 {kind}.{key}")
    return body[key]


def _mapping(value: object) -> Mapping[str, Any]:
    """The parts of a mixed or forwarded message are JSON inside a string."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {"content": value}
    return value if isinstance(value, dict) else {}


def _text(kind: str, body: Mapping[str, Any], depth: int) -> str:
    if kind in ("text", "markdown"):
        return str(body.get("content") or "")
    if kind in ("mixed", "chatrecord"):
        items = body.get("item") if depth < _DEEPEST else None
        parts = [_part(_mapping(item), depth + 1) for item in items] if isinstance(items, list) else []
        return "\n".join(parts if kind == "mixed" else [marked("[聊天记录]", body.get("title")), *parts])
    if kind in _MARKS:
        return marked(_MARKS[kind], *(body.get(key) for key in _DETAILS))
    return MEDIA.get(kind, "[其他消息]")


def _part(item: Mapping[str, Any], depth: int) -> str:
    kind = str(item.get("type")).lower()
    return _text(kind.removeprefix("chatrecord") or kind, _mapping(item.get("content")), depth)
