"""The baseline that our pipeline is measured against: a whole chat in one prompt, and the reply taken on trust."""

from collections.abc import Sequence
from typing import Any

from prompts.budget import Prompt
from prompts.lines import day_label, inline
from prompts.replies import UnusableReply, read_json
from prompts.templates import Template
from rules.members import Roster
from rules.messages import Message

_TEXTS = {
    "topics": ("title", "summary"),
    "todos": ("task",),
    "decisions": ("text",),
    "conflicts": ("text",),
    "questions": ("text",),
}


def build(
    template: Template, group: str, roster: Roster, glossary: Sequence[str], talk: Sequence[Message], closing: str = ""
) -> Prompt:
    members = "、".join(
        member.name
        + (f"（{'，'.join(notes)}）" if (notes := [*filter(None, [member.department, *member.aliases])]) else "")
        for member in roster
    )
    ids = {message.seq: message.id for message in talk}
    lines, day = [], None
    for message in talk:
        if message.time.date() != day:
            day = message.time.date()
            lines.append(f"# {day_label(day)}")
        reply = f"（回复{ids[message.reply_to]}）" if message.reply_to in ids else ""
        reply = reply or (f"（引用：{inline(message.quote.text)}）" if message.quote else "")
        lines.append(f"{message.id} {message.time:%H:%M} {inline(message.sender)}{reply}：{inline(message.text)}")
    system = f"{template.text}\n【群名】{group}\n【成员】{members}\n【术语】{'、'.join(glossary) or '无'}"
    return Prompt(system, "\n".join(filter(None, [*lines, closing])))


def read(reply: str) -> dict[str, Any]:
    """The reply in the form of the minutes JSON. Only its form is mended."""
    value = read_json(reply).value
    if value.keys().isdisjoint(_TEXTS):
        raise UnusableReply("The reply's JSON holds no minutes.")
    return {kind: [_item(kind, item) for item in _listed(value.get(kind)) if isinstance(item, dict)] for kind in _TEXTS}


def _item(kind: str, item: dict[str, Any]) -> dict[str, Any]:
    mended: dict[str, Any] = {name: str(item.get(name) or "") for name in _TEXTS[kind]}
    for name in ("asked", "answers") if kind == "questions" else ("evidence",):
        mended[name] = [str(one) for one in _listed(item.get(name))]
    for name in ("owner", "due", "due_text", "status") if kind == "todos" else ():
        mended[name] = None if item.get(name) in (None, "", "null") else str(item[name])
    return mended


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
