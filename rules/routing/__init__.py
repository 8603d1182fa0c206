"""What kind of answer a request wants, by keyword. Where no rule is sure, the request is `open`."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from enum import StrEnum
from types import MappingProxyType

from rules.commands import looks_like_command
from rules.extract.words import any_of
from rules.routing import cues, words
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


_PICTURES = re.compile(r"[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]|\[\w{1,4}\]")
_DRAFTING = any_of(words.DRAFTING)
_CHATTING = any_of(words.CHATTING)

# The first rule that matches decides, unless its exception matches too.
_RULES: Sequence[tuple[Route, re.Pattern[str], re.Pattern[str] | None]] = (
    (Route.OPEN, _DRAFTING, any_of(words.OF_THE_GROUP)),
    (Route.OPEN, _CHATTING, any_of(f"{words.DIGEST_WANTED} {words.OWN_TASKS} 我的待办")),
    (Route.OPEN, any_of(words.REMARKS), any_of(words.ASKING)),
    (Route.TODOS, any_of(words.LISTS), any_of(words.NOT_LISTS)),
    (Route.MINUTES, any_of(words.MINUTES), any_of(f"{words.DIGEST_AS_THING} {words.OWN_TASKS}")),
    (Route.TODOS, any_of(words.TODOS), None),
    (Route.OPEN, any_of(words.ASIDES), any_of(words.RECALLING)),
    (Route.PROGRESS, any_of(words.PROGRESS), None),
    (Route.PROGRESS, any_of(words.COMPLETION), any_of(words.RECALLING)),
    (Route.MINUTES, any_of(words.DIGESTS), any_of(words.DIGEST_AS_THING)),
)
_LOOKUP = any_of(f"{words.FACT} {words.SEARCH}")
_CUES = [(any_of(listed), weights) for listed, weights in cues.WEIGHTS]


def route(text: str, extra: Mapping[str, Sequence[str]] = MappingProxyType({})) -> Route:
    """`extra` holds a group's own keywords by route. They outrank the built-in ones, and the longest wins."""
    if looks_like_command(text):
        return Route.COMMAND
    return question_route(text, extra)


def question_route(text: str, extra: Mapping[str, Sequence[str]] = MappingProxyType({})) -> Route:
    """The route of a request that is known to be no command."""
    said = _PICTURES.sub(" ", plain(text[:MAX_CHARS])).strip(" \n。.!~")
    if own := [(len(word), name) for name, listed in extra.items() for word in listed if plain(word) in said]:
        return Route(max(own)[1])
    for kind, pattern, exception in _RULES:
        if pattern.search(said) and not (exception and exception.search(said)):
            return kind
    if _LOOKUP.search(said):
        return _weighed(said, cues.OVERRULING) or Route.LOOKUP
    return _weighed(said, cues.ENOUGH) or Route.OPEN


def _weighed(said: str, enough: float) -> Route | None:
    """The route that the hints favour, if it scores enough and is clearly ahead."""
    scores: defaultdict[str, float] = defaultdict(float)
    for pattern, weights in _CUES:
        if pattern.search(said):
            for name, weight in weights.items():
                scores[name] += weight
    best, second = sorted(Route, key=lambda kind: -scores[kind])[:2]
    return best if scores[best] >= max(enough, scores[second] + cues.MARGIN) else None


def wants_draft(text: str) -> bool:
    return _DRAFTING.search(plain(text[:MAX_CHARS])) is not None


def wants_writing(text: str) -> bool:
    """Whether a request is for a draft, advice or company, as opposed to one that the rules merely cannot place."""
    return wants_draft(text) or _CHATTING.search(plain(text[:MAX_CHARS])) is not None
