"""Questions back, the short answers that complete a command, and finding a todo by a few of its words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum

from rules.commands.command import Command
from rules.commands.deadlines import new_due
from rules.commands.reminders import is_timing
from rules.commands.todos import numbers
from rules.commands.words import ASKS, NUMERAL, bare, number
from rules.members import Roster
from rules.script import plain
from rules.tokens import tokens

_LEAST_SHARE = 0.5
_LONGEST_ANSWER = 40
_DECLINES = re.compile("算了吧?|不用了?|不了|不是|都不是|不改了|没事了?|取消|no")
_AGREES = re.compile("是的?|对的?|嗯嗯?|好的?|确认|确定|没错|可以|ok|yes")
_ALL = re.compile("全部|所有|都是|全都是?|都要|[两三]个都是?|都做完了|都完成了")
_POSITION = re.compile(f"第 ?({NUMERAL}) ?[个位]|(最后)一?[个条]|([前后])(?:者|一个|面那个)")
_AROUND = re.compile("^(?:就是|是|就|转?给)|的?(?:那[个条位]?|吧)?$")


class Want(StrEnum):
    NUMBER = "number"
    """Which todo or reminder."""
    NAMESAKE = "namesake"
    PERSON = "person"
    DATE = "date"
    TIMING = "timing"


@dataclass(frozen=True)
class Question:
    """A command that waits for one more thing."""

    command: Command
    want: Want
    choices: list[tuple[int, str]] = field(default_factory=list)
    """Numbers or member ids, with their wording, in the order shown."""


def declines(text: str) -> bool:
    return _DECLINES.fullmatch(plain(bare(text))) is not None


def completed(question: Question, text: str, roster: Roster, now: datetime) -> Command | None:
    """The waiting command with the answer filled in. None if the text is no answer to the question."""
    if len(text) > _LONGEST_ANSWER or ASKS.search(plain(text)):
        return None
    words, command = bare(text) or text.strip(), question.command
    if question.want is Want.DATE:
        return replace(command, value=words) if new_due(words, None, now) else None
    if question.want is Want.TIMING:
        return replace(command, value=words) if is_timing(words, now) else None
    core = _AROUND.sub("", words).strip()
    if question.want is Want.PERSON:
        return replace(command, value=core) if core == "我" or roster.called(core) else None
    picked = _picked(question, plain(words), plain(core))
    if question.want is Want.NAMESAKE:
        return replace(command, members=command.members + picked) if len(picked) == 1 else None
    return replace(command, numbers=picked, subject="", loose=False) if picked else None


def _picked(question: Question, said: str, core: str) -> tuple[int, ...]:
    shown = [key for key, _ in question.choices]
    if _ALL.fullmatch(said) or (len(shown) == 1 and _AGREES.fullmatch(said)):
        return tuple(shown)
    if positions := _POSITION.findall(core):
        places = [number(nth) if nth else 1 if side == "前" else len(shown) for nth, _, side in positions]
        return _at(shown, places)
    if listed := numbers(core):
        # A small number that is none of the todos shown counts down the list.
        by_place = question.want is Want.NAMESAKE or not ("#" in core or set(listed) & set(shown))
        return (by_place and _at(shown, list(listed))) or (listed if question.want is Want.NUMBER else ())
    fitting = [key for key, wording in question.choices if len(core) > 1 and core in plain(wording)]
    return tuple(fitting) if len(fitting) == 1 else ()


def _at(shown: list[int], places: list[int]) -> tuple[int, ...]:
    return tuple(shown[place - 1] for place in places) if all(1 <= place <= len(shown) for place in places) else ()


def matching(words: str, wordings: Mapping[int, str]) -> tuple[list[int], bool]:
    """The wordings that fit the words best, and whether they hold all of them."""
    wanted = {token for piece in re.split("[的把给 ]", plain(words)) for token in tokens(piece)}
    said = {key: plain(wording) for key, wording in wordings.items()}
    shares = {key: len(wanted & {*tokens(text), *text}) / len(wanted) for key, text in said.items() if wanted}
    best = max(shares.values(), default=0)
    return [key for key, share in shares.items() if share == best >= _LEAST_SHARE], best == 1
