"""Scans a text for time expressions, and joins days, clock times, ranges and limits into spans."""

import re
from dataclasses import replace
from datetime import datetime, time, timedelta

from rules.script import plain
from rules.times import festivals, figures, lookalikes, months, offsets, weeks
from rules.times.clock import read_clock
from rules.times.dates import week
from rules.times.grammar import TO, Scene, When
from rules.times.spans import Period, TimeSpan
from rules.workdays import add_workdays

_RULES = [*offsets.RULES, *festivals.RULES, *figures.RULES, *weeks.RULES, *months.RULES]

# Where an expression can start. Most messages have no such place, and cost one search.
_N = "[0-9零一二两三四五六七八九十半俩]"
_START = re.compile(
    "(?=[0-9a-z零一二两三四五六七八九十半俩今明昨前后大本这上下当同次去周星礼月年季元春过清劳端中国除情妇儿教平双圣节假放再最近未接第差凌早晚午傍夜深收闭打听])"
    f"(?:[0-9]|(?<![a-z])[a-z]|{_N}[{_N[1:-1]}〇点时月号日天周年个分刻小钟星礼工季到至早大、~-]"
    "|半夜|次日|第二天|隔天|当[天晚]|[今明昨前后本去][天日儿早晚夜晨年明后]|大[大前后年早]"
    f"|[上下本这当同次][上下]{{0,2}}一?个?[周星礼月季]|[上下前后这]一?个?[工年]|[上中下][午旬半]|下班|周.|星期|礼拜|月[底末初中]|年[底末初中内前后之以三]"
    f"|季度?[底末]|元[旦月宵]|春节|过[年完了]|清[明晨]|劳动节|端午|中秋|国庆|除夕|[情妇儿教].节|平安夜|双[1十]|圣诞|节[前后之以]|假期|放[假学]"
    f"|再[过等给]|[这前近过第差早晚](?:{_N}|[几些段阵])|最近|近期|过去|未来|接下来|凌晨|早[上晨]|午后|傍晚|晚[上间]|夜[里间]|深夜|收[工市档]|放工|闭[店馆]|打烊|听[日朝])"
)
# Links, addresses, file names and titles hold figures and day words that are nobody's plan.
_OPAQUE = re.compile(r"(?:https?://|www\.)[!-~]+|《[^《》\n]{1,40}》|(?<![0-9.])[0-9]{1,3}(?:\.[0-9]{1,3}){3}")
_WEEKDAY_GLOSS = re.compile(f" ?[(,]? ?[本这下]?{weeks.WEEK}([一二三四五六日天])(?: ?\\))?")
_DATE_GLOSS = re.compile(" ?(\\()? ?(?=[0-9])")
_BEFORE_CLOCK = re.compile("(?:[当那]天)?(?: at |[的t]|, ?(?=[上下中]午[0-9一二两三四五六七八九十])| {1,2})?")
_TO = re.compile(f"{TO}| to ")
_LIMIT = re.compile(
    "(?:左右|许(?![总工经可多])|前后|多(?=[钟,。 ]|$))?"
    "(?: ?(?P<before>[之以]前|前(?![台端往期置后任]|面(?![试谈]))|为?止"
    "|截止)|(?P<within>[之以]内|内(?![部容审测训存勤购蒙])))?"
)
_LIMIT_BEFORE = re.compile(
    "(?:最[晚迟]|截[止至]|不[晚迟]于|期限|ddl|deadline|due|by|before)(?:日期|时间)?[是到在为于: ]{0,2}$"
)
_ALTERNATIVE = re.compile("或者?|还是|[和跟、/]")
_SENTENCE_END = re.compile("[。;!?\n]")
# 总结下周一的讨论 asks about last Monday.
_VERB_ENDING = re.compile(f"(?<=[结理看发查说讲列顾总])下(?={weeks.WEEK}[一二三四五六日天末])")
_SINCE = re.compile("以来|至今|到现在|到目前|[之以]后|开始|起")


def find_times(text: str, now: datetime) -> list[TimeSpan]:
    """The time expressions of a message, in order. `now` is the message's local time."""
    return _scan(text, now, backwards=False)


def find_period(text: str, now: datetime) -> Period | None:
    """The days that a request such as 上周的纪要 asks about. Words that name no week, month or year look backwards."""
    spans = _scan(text, now, backwards=True)
    if not spans:
        return None
    first, last = spans[0], spans[0]
    days = [first.day, first.last_day or first.day]
    for span in spans[1:]:  # 昨天和今天
        if not _ALTERNATIVE.fullmatch(text[last.end : span.start].strip() or "和"):
            break
        last = span
        days += [span.day, span.last_day or span.day]
    end = last.end
    if since := _SINCE.match(plain(text), end):
        end = since.end()
        days.append(now.date())
    return Period(text[first.start : end], first.start, end, min(days), max(days))


def _scan(text: str, now: datetime, *, backwards: bool) -> list[TimeSpan]:
    normal = _OPAQUE.sub(lambda match: "\n" * len(match[0]), plain(text))
    if backwards:
        normal = _VERB_ENDING.sub(" ", normal)
    scene = Scene(normal, now.replace(second=0, microsecond=0), backwards)
    spans: list[TimeSpan] = []
    position = 0
    while found := _START.search(normal, position):
        start = found.start()
        position = start + 1
        try:
            reading = _expression(scene, start, spans[-1] if spans else None)
        except (ValueError, OverflowError):  # the calendar has no such day
            continue
        if reading:
            when, position = reading
            if not lookalikes.not_an_occasion(scene, start, position):
                spans.append(TimeSpan(text[start:position], start, position, *when))
    return spans


def _expression(scene: Scene, start: int, previous: TimeSpan | None) -> tuple[When, int] | None:
    reading = _point(scene, start)
    if reading is None:
        return None
    if previous and _continues(scene, previous, start):
        reading = _point(replace(scene, anchor=When(previous.day)), start) or reading
    when, end = _range(scene, *reading)
    return _limit(scene, when, start, end)


def _continues(scene: Scene, previous: TimeSpan, start: int) -> bool:
    """Whether these words borrow the week of 下周三或周四, or the day of 明天去客户那，下午三点到."""
    if scene.backwards or start - previous.end > 16 or (previous.last_day or previous.day) < scene.today:
        return False
    gap = scene.text[previous.end : start]
    if _ALTERNATIVE.fullmatch(gap.strip()):
        return True
    one_day = previous.last_day in (None, previous.day)
    return one_day and not previous.deadline and not _SENTENCE_END.search(gap) and _day(scene, start) is None


def _day(scene: Scene, position: int) -> tuple[When, int] | None:
    for pattern, reader in _RULES:
        if (match := pattern.match(scene.text, position)) and (when := reader(match, scene)):
            return when, match.end()
    return None


def _point(scene: Scene, position: int) -> tuple[When, int] | None:
    """A day, a time of day, or both."""
    reading = _day(scene, position)
    if reading is None:
        clock = read_clock(scene, position, None)
        if clock and clock[0].deadline and scene.text.startswith(" ", clock[1]):  # EOD Friday
            day = _day(scene, clock[1] + 1) if scene.text[clock[1] + 1 : clock[1] + 2].isascii() else None
            return (day[0]._replace(deadline=True), day[1]) if day else clock
        return clock
    when, end = reading
    if when.at is not None:
        return reading
    when, end = _glossed(scene, when, end)
    link = _BEFORE_CLOCK.match(scene.text, end)
    if when.last_day is None and link:
        clock = read_clock(scene, link.end(), when.day)
        return clock or (when, end)
    return when, end


def _glossed(scene: Scene, when: When, end: int) -> tuple[When, int]:
    """Takes in a second name for the same day: 6月18日（周四）, 下周四18号."""
    if when.last_day is None and (gloss := _WEEKDAY_GLOSS.match(scene.text, end)):
        bracketed = "(" in gloss[0] and ")" in gloss[0]
        return when, gloss.end() if bracketed or weeks.WEEKDAYS[gloss[1]] == when.day.weekday() else end
    if (gloss := _DATE_GLOSS.match(scene.text, end)) and (second := _day(replace(scene, anchor=when), gloss.end())):
        day, stop = second
        if day.at is None and when.day <= day.day <= day.final <= when.final:
            return day, stop + bool(gloss[1] and scene.text.startswith(")", stop))
    return when, end


def _range(scene: Scene, first: When, end: int) -> tuple[When, int]:
    link = _TO.match(scene.text, end)
    if not (link and (reading := _point(replace(scene, anchor=first), link.end()))):
        return first, end
    last, stop = reading
    if (last.final, last.at or time.max) <= (first.day, first.at or time.min) or last == first:
        return first, end
    if first.at is None and last.at is not None and _day(scene, link.end()) is None:  # 明天到三点 names no start
        return first, end
    return When(first.day, first.at, last.final, last.at, last.deadline), stop


def _limit(scene: Scene, when: When, start: int, end: int) -> tuple[When, int]:
    """Takes in 前, 之内 and the like."""
    match = _LIMIT.match(scene.text, end)
    assert match  # every part of the pattern is optional
    if not (match["before"] or match["within"] or _LIMIT_BEFORE.search(scene.text, max(0, start - 12), start)):
        return when, match.end()
    if when.last_day and when.at is None and not scene.backwards:
        if match["before"] and scene.text.endswith("周末", 0, end) and scene.today < when.day:
            when = When(when.day - timedelta(days=1))
        elif match["within"] and when == week(when.day):  # a working week
            when = When(max(add_workdays(when.final + timedelta(days=1), -1), when.day, min(scene.today, when.final)))
        elif match["within"] and when.day <= scene.today <= when.final:
            when = When(when.final)
    return when._replace(deadline=True), match.end()
