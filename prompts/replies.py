"""Getting a JSON object out of what a model really returns."""

import json
import re
from typing import Any, NamedTuple

MAX_CHARS = 200_000
MAX_REPAIR_CHARS = 40_000
"""Repair is far slower than parsing, so broken JSON has a lower limit."""
MAX_DEPTH = 12

_START = re.compile(r"""\{\s*(?:["'“}]|\w+\s*:|//)""")
# A quote ends a string only where JSON could go on after it; any other is a bare quote inside the text.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.?|"(?!\s*+(?:[:\]}]|,\s*+(?:["\]}{\[\d]|\Z)|\Z)))*+"?|[\[\]{},]', re.DOTALL)


class UnusableReply(ValueError):  # noqa: N818
    """The model's reply holds nothing that can be used. The message says why."""


class JsonReply(NamedTuple):
    value: dict[str, Any]
    lost: bool
    """The reply was cut short: `value` holds only what was complete."""


def read_json(text: str) -> JsonReply:
    """The JSON object in a reply, whatever thinking, fences or prose surround it."""
    if len(text) > MAX_CHARS:
        raise UnusableReply(f"The reply is longer than {MAX_CHARS} characters.")
    answer = text.rpartition("</think>")[2]
    if answer.lstrip().startswith("<think>"):
        raise UnusableReply("The reply ended while the model was still thinking.")
    start = _START.search(answer)
    if start is None:
        raise UnusableReply("The reply holds no JSON object.")
    body = answer[start.start() :]
    try:
        value, lost = json.JSONDecoder(strict=False).raw_decode(body)[0], False
    except (ValueError, RecursionError):
        body, lost = _sound_part(body)
        value = _repair(body)
    if not isinstance(value, dict):
        raise UnusableReply("The reply's JSON is broken beyond repair.")
    _check_depth(value)
    return JsonReply(value, lost)


def _sound_part(body: str) -> tuple[str, bool]:
    """The object's text, and whether it had to be closed after its last complete member or list item.

    Left to itself the repair would complete a cut item, and 12万 cut to 1 would pass for what the model said.
    """
    closers: list[str] = []
    sound = (0, "")
    for token in _TOKEN.finditer(body):
        mark = token[0]
        if mark in ("{", "["):
            closers.append("}" if mark == "{" else "]")
            if len(closers) > MAX_DEPTH:
                raise _too_deep()
        elif mark in ("}", "]"):
            closers.pop()
            if not closers:
                return body[: token.end()], False
        if mark in (",", "}", "]") and closers in (["}"], ["}", "]"]):
            sound = (token.start() if mark == "," else token.end(), "".join(reversed(closers)))
    end, closing = sound
    if not end:
        raise UnusableReply("The reply was cut off before its first complete item.")
    return body[:end] + closing, True


def _repair(body: str) -> object:
    import json_repair

    if len(body) > MAX_REPAIR_CHARS:
        raise UnusableReply(f"The reply is broken JSON of more than {MAX_REPAIR_CHARS} characters.")
    try:
        return json_repair.loads(body)
    except (ValueError, RecursionError) as error:
        raise UnusableReply("The reply's JSON is broken beyond repair.") from error


def _check_depth(value: object, depth: int = 1) -> None:
    if isinstance(value, dict | list):
        if depth > MAX_DEPTH:
            raise _too_deep()
        for child in value.values() if isinstance(value, dict) else value:
            _check_depth(child, depth + 1)


def _too_deep() -> UnusableReply:
    return UnusableReply(f"The reply's JSON is nested more than {MAX_DEPTH} deep.")
