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


DRAFTING = _any_of(words.DRAFTING)
CHATTING = _any_of(words.CHATTING)
_GROUP_DIGEST = re.compile("纪要|群报|群[聊里].{0,12}(?:总结|摘要|小结)|(?:讨论|聊天)的?(?:总结|摘要|小结)")

# The first rule that matches decides, unless its exception matches too.
_RULES: Sequence[tuple[Route, re.Pattern[str], re.Pattern[str] | None]] = (
    (Route.OPEN, DRAFTING, _GROUP_DIGEST),
    (Route.OPEN, CHATTING, _any_of(words.DIGEST, "我的待办")),
    (Route.TODOS, _any_of(words.LISTS), _any_of("纪要 (?:待办|todo).{0,4}(?:链接|网址|地址|功能|模块|系统)")),
    (Route.MINUTES, _any_of(words.MINUTES), _any_of(words.DIGEST_AS_THING, "(?:我|手[上头]).{0,3}的(?:任务|活)")),
    (Route.TODOS, _any_of(words.TODOS), None),
    (Route.PROGRESS, _any_of(words.PROGRESS), None),
    (Route.PROGRESS, _any_of(words.COMPLETION), _any_of("(?:说|提|发|讲)过 谁有 还记得")),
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


def wants_writing(text: str) -> bool:
    """Whether a request is for a draft, advice or company, as opposed to one that the rules merely cannot place."""
    said = plain(text[:MAX_CHARS])
    return bool(DRAFTING.search(said) or CHATTING.search(said))
