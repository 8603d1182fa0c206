"""Mainland China's working days, with the weekends that 调休 turns into working days.

For a year whose 调休 the `holidays` package does not know yet, only statutory holidays and weekends are days off.
"""

from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple


class _Year(NamedTuple):
    days_off: dict[date, str]
    weekends_worked: frozenset[date]


def is_workday(day: date) -> bool:
    year = _year(day.year)
    return day in year.weekends_worked or (day.weekday() < 5 and day not in year.days_off)


def add_workdays(day: date, n: int) -> date:
    """The nth working day after `day`, or before it if `n` is negative. `day` itself never counts."""
    step = timedelta(days=1 if n > 0 else -1)
    for _ in range(abs(n)):
        day += step
        while not is_workday(day):
            day += step
    return day


def public_holidays(year: int) -> dict[str, date]:
    """The first day of each of the year's public holidays, by Chinese name."""
    return {
        name: day for day, names in sorted(_year(year).days_off.items(), reverse=True) for name in names.split("; ")
    }


@lru_cache(maxsize=64)
def _year(year: int) -> _Year:
    import holidays

    calendar = holidays.country_holidays("CN", years=year, language="zh_CN")
    return _Year(dict(calendar), frozenset(calendar.weekend_workdays))
