"""Whom to remind, of what and when: 明早九点提醒我交周报."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from rules.commands.deadlines import CLOCK_ONLY, whole_time
from rules.commands.people import leading_people
from rules.commands.repeats import REPEAT, Repeat, repeat_of
from rules.commands.words import EDGES, NUMERAL, number
from rules.members import Member, Roster
from rules.script import plain
from rules.times import find_times

REMINDS = re.compile("提醒(?![过了的得功])|(?:叫|喊)(?=我)")
_EVERYONE = re.compile("@?(?:大家伙?|所有人|全员|全体成员|全体|各位|群里|我们|咱们|all)")
_OPENING = re.compile("(?:一下|下(?![午周个班星礼月]))?[ :,]{0,2}")
_FILLER = re.compile(
    "(?:[ ,:]|的时候|记得|别忘了|不要忘了|到时候?|帮我|帮忙|请|麻烦|你|再|在群里|在|准时|定时|都"
    "|回头|[等待]会儿?|一会儿|稍后|晚点|[设定加建]置?一?个){0,6}$"
)
_AHEAD = re.compile(f",? ?提前 ?({NUMERAL}|半) ?个?(分钟?|小时|天)")
_UNITS = {"分": timedelta(minutes=1), "小": timedelta(hours=1), "天": timedelta(days=1)}
_PART = "早上|早晨|一早|上午|中午|下午|傍晚|晚上|上班[时后]?|下班[前时]?|早|晚"
_PART_OF_DAY = re.compile(f" ?(?:{_PART})")
_HOURS = {"中午": time(12), "下午": time(14), "傍晚": time(18), "晚": time(20)}
_BEFORE_LEAVING = timedelta(minutes=30)


@dataclass(frozen=True)
class Hours:
    """The working day, which gives a clock time to words that have none."""

    start: time
    end: time

    def meant_by(self, words: str, now: datetime) -> time:
        if "下班" in words:
            return (datetime.combine(now, self.end) - _BEFORE_LEAVING).time()
        return next((at for word, at in _HOURS.items() if word in words), self.start)


@dataclass(frozen=True)
class Timing:
    first: datetime
    repeat: Repeat | None
    start: int
    end: int
    """Where its words stand. A limit such as 周五前 has no length, since the reminder should still say it."""


@dataclass(frozen=True)
class Wish:
    people: tuple[tuple[Member, ...], ...]
    """For each name given, the members who go by it. Empty for everyone."""
    text: str
    first: datetime | None
    """None where the words give no time, or recur in a way that `Repeat` cannot."""
    repeat: Repeat | None = None


def is_timing(words: str, now: datetime) -> bool:
    return bool(REPEAT.match(plain(words)) or whole_time(words, now))


def read_wish(sentence: str, answer: str, roster: Roster, speaker: Member, now: datetime, hours: Hours) -> Wish:
    """`answer` is the time given when we asked for one, which replaces any in the sentence."""
    ahead = _AHEAD.search(plain(sentence))
    sentence = sentence[: ahead.start()] + sentence[ahead.end() :] if ahead else sentence
    verb = REMINDS.search(plain(sentence))
    before = sentence[: verb.start()] if verb else ""
    people, after = _addressees(sentence[verb.end() if verb else 0 :], roster, speaker)
    if timing := _timing(before, now, hours, after):
        # On the day itself, 明天三点开会 would mislead.
        dated = f"{timing.first.month}月{timing.first.day}日 {timing.first:%H:%M} " if ahead else ""
        before = before[: timing.start] + dated + before[timing.end :]
    elif before.startswith("每"):
        before = ""
    elif (timing := _timing(after, now, hours)) and timing.start == 0 and not ahead:
        after = after[timing.end :]
    filler = _FILLER.search(plain(before))
    text = "，".join(filter(None, [before[: filler.start() if filler else None].strip(EDGES), after.strip(EDGES)]))
    if answer:
        timing, ahead = _timing(answer, now, hours), None
    if timing is None or (ahead and timing.repeat):
        return Wish(people, text, None)
    lead = _UNITS[ahead[2][0]] * (0.5 if ahead[1] == "半" else min(number(ahead[1]), 999)) if ahead else timedelta()
    return Wish(people, text, timing.first - lead, timing.repeat)


def _addressees(text: str, roster: Roster, speaker: Member) -> tuple[tuple[tuple[Member, ...], ...], str]:
    text = _opened(text)
    if everyone := _EVERYONE.match(plain(text)):
        return (), _opened(text[everyone.end() :])
    people, rest = leading_people(text, roster, speaker)
    return tuple(people or [(speaker,)]), _opened(rest)


def _opened(text: str) -> str:
    opening = _OPENING.match(plain(text))
    return text[opening.end() if opening else 0 :]


def _timing(text: str, now: datetime, hours: Hours, later: str = "") -> Timing | None:
    """The time in the text: the last, if the reminder's words follow as `later`, and else the first."""
    said = plain(text)
    if every := REPEAT.search(said):
        at, length = _clock(text[every.end() :], now, hours)
        repeat = repeat_of(every, at or _clock(later, now, hours)[0] or hours.start)
        return Timing(repeat.after(now), repeat, every.start(), every.end() + length) if repeat else None
    spans = find_times(text, now)
    if not spans or re.match("每(?!个?人|位)", said):
        return None
    span = spans[-1 if later else 0]
    part = None if span.at else _PART_OF_DAY.match(said, span.end)
    end = part.end() if part else span.end
    clock = next((span.at for span in find_times(later, now) if CLOCK_ONLY.fullmatch(plain(span.text))), None)
    at = span.at or clock or hours.meant_by(said[span.start : end], now)
    first = datetime.combine(span.day, at)
    if first <= now and span.at and CLOCK_ONLY.fullmatch(plain(span.text)):
        evening = first + timedelta(hours=12)  # 九点, said in the afternoon
        first = (
            evening if at.hour < 12 and now < evening and not re.match("[早上]", span.text) else first + timedelta(1)
        )
    return Timing(first, None, span.start, span.start if span.deadline and not later else end)


def _clock(text: str, now: datetime, hours: Hours) -> tuple[time | None, int]:
    """The time of day that the text begins with, and the length of its words."""
    day = "明天"
    span = next(iter(find_times(day + text, now)), None)
    if span and span.start == 0 and span.at:
        return span.at, span.end - len(day)
    part = _PART_OF_DAY.match(plain(text))
    return (hours.meant_by(part[0], now), part.end()) if part else (None, 0)
