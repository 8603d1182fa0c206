"""What a private message to the bot asks for."""

import re
from dataclasses import dataclass

from rules.commands.words import bare
from rules.routing import Route, route
from rules.script import plain

MAX_CHARS = 100
_REVIEW = re.compile(
    r"(?:(?P<no>不发布?|别发|不要发|不用发|取消发布)|发布|确认发布|待审核?(?:的?纪要)?)(?:纪要)?"
    r"[ :]{0,3}(?:[#第] ?)?(?P<number>\d{1,18})?号?[了吧]?"
)


@dataclass(frozen=True)
class ReviewOrder:
    publish: bool
    number: int | None
    """Without one, the reviewer is shown what waits."""


def review_order(text: str) -> ReviewOrder | None:
    match = _REVIEW.fullmatch(plain(bare(text)).strip("“”\"' ")) if len(text) <= MAX_CHARS else None
    if match is None:
        return None
    numbered = match["number"] and not match[0].startswith("待审")
    return ReviewOrder(not match["no"], int(match["number"]) if numbered else None)


def wants_own_todos(text: str) -> bool:
    return len(text) <= MAX_CHARS and route(text) is Route.TODOS
