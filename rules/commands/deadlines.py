"""The new deadline in 改到周五 or 延两天."""

import re
from datetime import datetime, timedelta

from rules.commands.words import EDGES, NUMERAL, number
from rules.ledger import Due
from rules.script import plain
from rules.times import TimeSpan, as_due, find_times
from rules.workdays import add_workdays

CLOCK_ONLY = re.compile(f"(?:[上中下]午|早上|晚上)? ?{NUMERAL}[点时:].{{0,6}}")
_SHIFT = re.compile(
    f"(?:(?P<earlier>提前)|[延推顺往].{{0,2}}?) ?(?P<n>{NUMERAL}|半) ?个?(?P<unit>工作日|天|周|星期|礼拜)"
)
_PADDING = re.compile(
    "(?:那就|那|就|改到|改成|延到|到|在|最晚|最迟|吧|好了|之前|以前|前|上午|中午|下午|晚上|早上|完成|交| ){0,5}"
)
_WAITS = re.compile(".{2,20}(?:[之以]?后|之前|以前)")
MAX_SHIFT = 366


def whole_time(words: str, now: datetime) -> TimeSpan | None:
    """The time that the words name, if they say nothing else."""
    spans = find_times(words, now)
    if len(spans) != 1:
        return None
    rest = plain(words[: spans[0].start] + words[spans[0].end :]).strip(EDGES)
    return spans[0] if _PADDING.fullmatch(rest) else None


def new_due(words: str, old: Due | None, now: datetime) -> Due | None:
    """A shift counts from the old deadline, or from today once that has passed. A bare clock time keeps the day."""
    said, today = plain(words), now.date()
    base = max(old.day, today) if old and old.day else today
    if shift := _SHIFT.fullmatch(said):
        if shift["n"] == "半" or number(shift["n"]) > MAX_SHIFT:
            return None
        count = number(shift["n"]) * (-1 if shift["earlier"] else 1)
        days = timedelta(days=count if shift["unit"] == "天" else 7 * count)
        return Due("", add_workdays(base, count) if shift["unit"] == "工作日" else base + days, old.at if old else None)
    if span := whole_time(words, now):
        return Due("", base, span.at) if span.at and CLOCK_ONLY.fullmatch(said) and base > today else as_due(span)
    return Due(words) if _WAITS.fullmatch(said) else None
