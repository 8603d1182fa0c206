"""Names, numbers, links and times in minutes that the cited messages do not support."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bot.evaluation.scores import Failure
from rules.checks import unsupported
from rules.members import Roster
from rules.messages import Message

_MASKED = re.compile(r"[0-9]{0,8}\*{4,24}[0-9Xx]{0,4}")
"""What is left of a private number is no new fact."""
_WORDED = {
    "topics": ("title", "summary"),
    "todos": ("task", "owner", "due_text"),
    "decisions": ("text",),
    "conflicts": ("text",),
    "questions": ("text",),
}


def invented(minutes: Mapping[str, Any], talk: Sequence[Message], roster: Roster, chat: str) -> Iterator[Failure]:
    """One failure for each such fact."""
    by_id = {message.id: message for message in talk}
    for kind, fields in _WORDED.items():
        for item in minutes[kind]:
            ids = tuple(one for name in ("evidence", "asked", "answers") for one in item.get(name, ()))
            cited = [by_id[one] for one in ids if one in by_id]
            texts = [_MASKED.sub(" ", item[field]) for field in fields if item.get(field)]
            for fact in dict.fromkeys(fact for text in texts for fact in unsupported(text, cited, roster)):
                yield Failure("invented fact", f"{fact} in {' '.join(texts)}", ids, chat)
