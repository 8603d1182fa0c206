"""A message's content as plain text."""

import re
from collections.abc import Mapping
from typing import Any

from bot.channels.feishu.wire import Said
from bot.importers.bodies import FILE, PICTURE, STICKER, VIDEO, VOICE, marked
from bot.importers.native import MAX_TEXT
from bot.text import storable

_PLACEHOLDER = re.compile(r"(@_user_\d{1,5}|@_all) {0,2}")
_LINK = re.compile(r"\[([^\[\]\n]{1,500})\]\((?:mailto:|(?=https?://))([^()\[\]\s]{1,2000})\)")
_MARKS = {
    "image": PICTURE,
    "img": PICTURE,
    "audio": VOICE,
    "media": VIDEO,
    "sticker": STICKER,
    "emotion": STICKER,
    "file": FILE,
    "folder": FILE,
    "location": "[位置]",
    "hongbao": "[红包]",
    "share_user": "[名片]",
    "share_chat": "[名片]",
    "merge_forward": "[聊天记录]",
    "vote": "[投票]",
    "video_chat": "[会议]",
    "calendar": "[日程]",
    "general_calendar": "[日程]",
    "share_calendar_event": "[日程]",
}
_OTHER = "[卡片]"
_CAPTIONS = ("file_name", "name", "topic", "summary", "title")


def text_of(said: Said, names: Mapping[str, str]) -> str:
    """`names` gives what each mention's placeholder stands for. Empty if nothing of the message is left."""
    content = said.content
    if not content:
        return ""
    if said.kind == "text":
        text = _LINK.sub(lambda link: _link(link[1], link[2]), _string(content, "text"))
    elif said.kind == "post":
        text = _rich_text(content)
    else:
        text = marked(_MARKS.get(said.kind, _OTHER), *(content.get(caption) for caption in _CAPTIONS))
    called = {"@_all": "所有人", **names}
    text = _PLACEHOLDER.sub(lambda found: f"@{called[found[1]]} " if found[1] in called else found[0], text)
    return storable(text).strip()[:MAX_TEXT]


def _rich_text(content: dict[str, Any]) -> str:
    rows = (
        "".join(_node(node) for node in _list(row) if isinstance(node, dict)) for row in _list(content.get("content"))
    )
    return "\n".join([_string(content, "title"), *rows])


def _node(node: dict[str, Any]) -> str:
    tag = _string(node, "tag")
    if tag == "at":
        target = _string(node, "user_id")
        if target == "all":
            return "@_all"
        # Digits right after a placeholder would read as part of its number.
        return f"{target} " if _PLACEHOLDER.fullmatch(target) else f"@{_string(node, 'user_name')} "
    if tag == "a":
        return _link(_string(node, "text"), _string(node, "href"))
    if "lineThrough" in _list(node.get("style")):  # what was struck out was not meant
        return ""
    return _MARKS.get(tag) or _string(node, "text")


def _link(label: str, address: str) -> str:
    """The space keeps what follows out of the address."""
    return f"{address} " if label in address else f"{label} {address} "


def _string(values: dict[str, Any], key: str) -> str:
    value = values.get(key)
    return value if isinstance(value, str) else ""


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
