"""Recurring times: 每天, 每个工作日, 每周一三五, 每月25号."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import count

from rules.commands.words import NUMERAL, number
from rules.workdays import is_workday

_WEEKDAYS = "一二三四五六日"
_LAST = 31
_WEEK = "(?:周|星期|礼拜)"
# In 每周五三点 the 三 belongs to the clock.
_DAY = "(?:[一二三四五六日天]|[1-7](?![0-9]))"
_DATE = f"(?:{NUMERAL}[号日]|{NUMERAL}(?=[、,和])|最后一天|月?[底末]|月?初)"
REPEAT = re.compile(
    "(?P<workdays>每一?个?工作日|工作日每天|^工作日)|每[天日]|天天|每(?=[早晚])"
    f"|每个?{_WEEK}的?(?P<weekdays>末|{_WEEK}?{_DAY}(?:[、,和到至~-]?{_WEEK}?{_DAY}(?![点时:])){{0,6}})"
    f"|每个?月的? ?(?P<dates>{_DATE}(?:[、,和]?{_DATE}){{0,5}})(?!.?工作日)"
)


@dataclass(frozen=True)
class Repeat:
    """With no days of any kind, every day."""

    at: time
    weekdays: tuple[int, ...] = ()
    dates: tuple[int, ...] = ()
    """Days of the month. One that a month does not have falls on its last day."""
    workdays: bool = False

    def after(self, moment: datetime) -> datetime:
        times = (datetime.combine(moment.date() + timedelta(days=ahead), self.at) for ahead in count())
        return next(then for then in times if then > moment and self._falls_on(then.date()))

    def _falls_on(self, day: date) -> bool:
        if self.dates:
            return day.day in {min(wanted, monthrange(day.year, day.month)[1]) for wanted in self.dates}
        return day.weekday() in self.weekdays if self.weekdays else not self.workdays or is_workday(day)

    @property
    def words(self) -> str:
        if self.dates:
            days = "每月" + "、".join("最后一天" if day == _LAST else f"{day}号" for day in self.dates)
        elif self.weekdays:
            days = "每周" + "、".join(_WEEKDAYS[day] for day in self.weekdays)
        else:
            days = "每个工作日" if self.workdays else "每天"
        return f"{days} {self.at:%H:%M}"


def repeat_of(match: re.Match[str], at: time) -> Repeat | None:
    """What a match of `REPEAT` means. None for a day that no month has."""
    dates = sorted({_date(words) for words in re.findall(_DATE, match["dates"] or "")})
    if not all(1 <= day <= _LAST for day in dates):
        return None
    return Repeat(at, _weekdays(match["weekdays"] or ""), tuple(dates), bool(match["workdays"]))


def _date(words: str) -> int:
    numeral = re.match(NUMERAL, words)
    return number(numeral[0]) if numeral else 1 if "初" in words else _LAST


def _weekdays(words: str) -> tuple[int, ...]:
    if words == "末":
        return (5,)
    days: list[int] = []
    for through, name in re.findall("([到至~-])?([一二三四五六日天1-7])", re.sub(_WEEK, "", words)):
        day = int(name) - 1 if name.isascii() else _WEEKDAYS.index(name.replace("天", "日"))
        days += [(days[-1] + step) % 7 for step in range((day - days[-1]) % 7 + 1)] if through and days else [day]
    return tuple(sorted(set(days)))
