"""The dates, hours, amounts and counts that a clause gives, in a form that can be compared."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rules.checks.numbers import find_numbers
from rules.extract.tagging import Word

DAY, HOUR, PLACE, MONEY_OR_BARE = "day", "hour", "place", ""
_UNIT = re.compile(
    r"美[金元]|公[斤里分]|小时|分钟|个[月点]|[%折件个台套箱吨米人天份张柜桌瓶斤克平方片根支次楼层位间车包袋]"
    r"|[盘册例枝条只辆页卷匹颗棵度岁瓦亩托板单笔场节名户家罐桶盒秒床把部架头双副升]|(?:mm|cm|kg|kw|ml|ms|[gt]b?)(?![a-z])"
)
_SAME_UNIT = {"位": "人", "名": "人", "gb": "g", "tb": "t", "层": "楼", "美金": "美元", "个点": "%"}
_CODE = re.compile(r"[a-z#第-]")
_NAMES_A_DAY = re.compile(r"[今明后昨周号日月/]|礼拜|星期")


class Figure(NamedTuple):
    unit: str
    value: float


def figures_of(words: Sequence[Word]) -> Iterator[Figure]:
    for word in words:
        if span := word.time:
            if span.at is None or _NAMES_A_DAY.search(word.plain):
                yield Figure(DAY, span.day.toordinal())
            if span.at:
                yield Figure(HOUR, span.at.hour % 12 + span.at.minute / 60)  # 三点 and 下午三点 are one
    text = "".join(" " if word.tag in "TN" else word.plain for word in words)
    for number in find_numbers(text):
        after = _UNIT.match(text, number.end)
        unit = _SAME_UNIT.get(after.group(), after.group()) if after else MONEY_OR_BARE
        value = float(
            min(v for v in number.values if v >= 1) if unit == "折" and max(number.values) >= 1 else max(number.values)
        )
        coded = _CODE.match(text[number.start - 1 : number.start]) or (
            not after and re.match("[a-z号]", text[number.end :])
        )
        counting = not unit and value < 10 and value.is_integer() and not text.startswith(("元", "块"), number.end)
        if (number.figure or (unit and value > 1)) and not coded and not counting:
            yield Figure(unit, value)


def close(a: Figure, b: Figure) -> bool:
    """Whether one could be a slip for the other."""
    low, high = sorted((a.value, b.value))
    return high - low <= 10 if a.unit in (DAY, HOUR) else high <= 2 * low


def comparable(a: Figure, b: Figure) -> bool:
    """Whether two different figures are near enough to be versions of one."""
    low, high = sorted((a.value, b.value))
    units = {a.unit, b.unit}
    unit_left_out = MONEY_OR_BARE in units and low >= 100 and units.isdisjoint((DAY, HOUR))  # 8000册; 是5000
    alike = len(units) == 1 or unit_left_out or units == {"人", "个"}
    return alike and low < high and (high - low <= 62 if a.unit in (DAY, HOUR) else high <= 4 * low)
