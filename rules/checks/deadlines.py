"""Turning the deadline words that a model points at into a date. The rules supply the date wherever they can."""

import re
from dataclasses import replace
from datetime import timedelta

from rules.checks import cues
from rules.checks.claims import Claim
from rules.checks.facts import unsupported
from rules.checks.scene import Ground, Scene
from rules.checks.wording import coverage, locate, said
from rules.ledger import Due
from rules.messages import Message
from rules.script import plain
from rules.times import TimeSpan, as_due, find_times

FURTHEST_GUESS = timedelta(days=366)

_SHIFT = re.compile(
    r"(?:推迟?|延[后期长]?|提前|往[后前][挪推延]?|宽限|多给)[\d一两二三四五六七八九十半]{1,3}个?(?:天|周|星期|月|工作日|小时)"
)
_ENTRY = re.compile(r"\s?(?:[\d一二三四五六七八九十]{1,2}[.、)]|[①-⑳])")
_CLOCK_ONLY = re.compile(
    r"(?:上午|下午|中午|晚上|早上)?[\d一两二三四五六七八九十]{1,3}[点:][\d一二三四五十半分]{0,4}[之以]?前?"
)


def check_due(claim: Claim, ground: Ground, scene: Scene, current: Due | None = None) -> Due | None:
    """The deadline that the claim's words mean, or None if no cited message gives it. `current` is the one it moves."""
    if not claim.due:
        return None
    messages = [ground.quoted, *reversed(ground.cited)]
    due = _as_written(claim, messages, current) or _reworded(claim.due, messages)
    if due:
        return _of_this_entry(due, ground)
    undated = not find_times(ground.sentence, ground.quoted.time)
    for message in scene.around(ground.cited, before=1, after=2):
        takes_part = any(message.author == cited.author for cited in ground.cited) or message.author in claim.owners
        if takes_part and undated and (due := _as_written(claim, [message], current)):
            ground.cite([message])
            return due
    if _is_a_condition(claim.due, ground, scene):
        return Due(claim.due)
    ground.repairs.append(f"lost its deadline, because no cited message says “{claim.due}”")
    return None


def _of_this_entry(due: Due, ground: Ground) -> Due:
    """In a numbered list of tasks, the quoted entry's own deadline outranks one that only another entry gives."""
    own = find_times(ground.sentence, ground.quoted.time)
    if not own or not due.day or not _ENTRY.match(ground.sentence) or any(as_due(s).day == due.day for s in own):
        return due
    if any(locate(due.text, message, exact=True) for message in ground.cited if message != ground.quoted):
        return due
    ground.repairs.append(f"has its own entry's deadline, because “{due.text}” belongs to another")
    return as_due(max(reversed(own), key=lambda span: span.deadline))


def _as_written(claim: Claim, messages: list[Message], current: Due | None) -> Due | None:
    found = [(message, place) for message in messages if (place := locate(claim.due, message, exact=True))]
    if not found:
        return None
    # 周三 is also part of 下周三, so a time that is written just so comes first, wherever it stands.
    wanted = plain(claim.due)
    whole = [(m, (s.start, s.end)) for m, _ in found for s in find_times(m.text, m.time) if plain(s.text) == wanted]
    message, (start, end) = (whole or found)[0]
    words = message.text[start:end]
    spans = [span for span in find_times(message.text, message.time) if span.start < end and start < span.end]
    outside = "".join(char for at, char in enumerate(said(message)[start:end], start) if not _within(at, spans))
    shifted = current is not None and _SHIFT.search(said(message)[max(0, start - 4) : end])
    if cues.CONDITIONAL.search(outside) and not shifted and not (spans and spans[-1].deadline and _dated(spans[-1])):
        return Due(words)
    if spans and not shifted:
        return _keeping_the_day(as_due(max(reversed(spans), key=lambda span: (span.deadline, bool(span.at)))), current)
    today = message.time.date()
    if claim.date and today <= claim.date <= today + FURTHEST_GUESS:
        return Due(words, claim.date, inferred=True)
    return Due(words)


def _within(position: int, spans: list[TimeSpan]) -> bool:
    return any(span.start <= position < span.end for span in spans)


def _dated(span: TimeSpan) -> bool:
    """周五前 names a day whatever comes before it; the 三天内 of 验收后三天内 does not."""
    return re.search(r"(?:天|工作日|小时|[一两二三]周|个月)[之以]?内", plain(span.text)) is None


def _keeping_the_day(due: Due, current: Due | None) -> Due:
    """改到下午4点 moves the hour of Thursday's deadline, and does not bring it forward to today."""
    if current and current.day and due.day and due.day < current.day and _CLOCK_ONLY.fullmatch(plain(due.text)):
        return replace(due, day=current.day)
    return due


def _reworded(words: str, messages: list[Message]) -> Due | None:
    """The speaker's own deadline, where the model wrote the same day another way."""
    for message in messages:
        meant = find_times(words, message.time)
        for span in find_times(message.text, message.time):
            if meant and meant[-1].day == span.day and meant[-1].at in (None, span.at):
                return as_due(span)
        # The day and the hour may be said apart: 周四演示, 下午3点.
        if meant and meant[-1].at and any(span.day == meant[-1].day for span in find_times(message.text, message.time)):
            clocks = {span.at for other in messages for span in find_times(other.text, other.time)}
            if meant[-1].at in clocks:
                return as_due(meant[-1])
    return None


def _is_a_condition(words: str, ground: Ground, scene: Scene) -> bool:
    """设备到货后, for 等新设备到了."""
    return (
        cues.CONDITIONAL.search(plain(words)) is not None
        and coverage(words, ground.cited, scene.roster) >= 0.5
        and not unsupported(words, ground.cited, scene.roster)
    )
