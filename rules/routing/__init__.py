"""What kind of answer a request wants, by keyword. Where no rule is sure, the request is `open`."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType

from rules.commands import looks_like_command
from rules.routing import words
from rules.script import plain

MAX_CHARS = 500
"""Only this much of a request is looked at."""


class Route(StrEnum):
    PROGRESS = "progress"
    MINUTES = "minutes"
    TODOS = "todos"
    LOOKUP = "lookup"
    COMMAND = "command"
    OPEN = "open"


def _any_of(*lists: str) -> re.Pattern[str]:
    return re.compile("|".join(word for listed in lists for word in listed.split()))


_DRAFTING = _any_of(words.DRAFTING)
_CHATTING = _any_of(words.CHATTING)

# The first rule that matches decides, unless its exception matches too.
_RULES: Sequence[tuple[Route, re.Pattern[str], re.Pattern[str] | None]] = (
    (Route.OPEN, _DRAFTING, _any_of(words.OF_THE_GROUP)),
    (Route.OPEN, _CHATTING, _any_of(words.DIGEST_WANTED, words.OWN_TASKS, "我的待办")),
    (Route.TODOS, _any_of(words.LISTS), _any_of(words.NOT_LISTS)),
    (Route.MINUTES, _any_of(words.MINUTES), _any_of(words.DIGEST_AS_THING, words.OWN_TASKS)),
    (Route.TODOS, _any_of(words.TODOS), None),
    (Route.PROGRESS, _any_of(words.PROGRESS), None),
    (Route.PROGRESS, _any_of(words.COMPLETION), _any_of(words.RECALLING)),
    (Route.MINUTES, _any_of(words.DIGESTS), _any_of(words.DIGEST_AS_THING)),
    (Route.LOOKUP, _any_of(words.FACT, words.SEARCH), None),
)


def route(text: str, extra: Mapping[str, Sequence[str]] = MappingProxyType({})) -> Route:
    """`extra` holds a group's own keywords by route. They outrank the built-in ones, and the longest wins."""
    if looks_like_command(text):
        return Route.COMMAND
    return question_route(text, extra)


def question_route(text: str, extra: Mapping[str, Sequence[str]] = MappingProxyType({})) -> Route:
    """The route of a request that is known to be no command."""
    said = plain(text[:MAX_CHARS]).strip(" \n。.!~")
    if own := [(len(word), name) for name, listed in extra.items() for word in listed if plain(word) in said]:
        return Route(max(own)[1])
    for kind, pattern, exception in _RULES:
        if pattern.search(said) and not (exception and exception.search(said)):
            return kind
    return Route.OPEN


def wants_draft(text: str) -> bool:
    return _DRAFTING.search(plain(text[:MAX_CHARS])) is not None


def wants_writing(text: str) -> bool:
    """Whether a request is for a draft, advice or company, as opposed to one that the rules merely cannot place."""
    return wants_draft(text) or _CHATTING.search(plain(text[:MAX_CHARS])) is not None
