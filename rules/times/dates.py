"""Calendar arithmetic for the time rules."""

from calendar import monthrange
from datetime import date, timedelta

from rules.times.grammar import When


def days(first: date, last: date) -> When:
    return When(first) if first == last else When(first, last_day=last)


def monday(day: date, weeks: int = 0) -> date:
    return day + timedelta(days=7 * weeks - day.weekday())


def week(day: date, weeks: int = 0, first: int = 0, last: int = 6) -> When:
    """The days `first` to `last` (Monday is 0) of the week that lies `weeks` after this day's."""
    start = monday(day, weeks)
    return days(start + timedelta(days=first), start + timedelta(days=last))


def add_months(day: date, count: int) -> date:
    """The same day of another month, or that month's last."""
    year, month = divmod(day.year * 12 + day.month - 1 + count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def months(first: date, count: int = 1) -> When:
    """`count` whole months, starting with this day's."""
    return days(first.replace(day=1), month_end(add_months(first, count - 1)))


def valid(year: int, month: int, day: int) -> list[When]:
    """The date, or nothing if the calendar has no such day."""
    return [When(date(year, month, day))] if 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1] else []


def yearly(today: date, month: int, day: int) -> list[When]:
    """This month and day in the years around today, in order."""
    reach = 4 if (month, day) == (2, 29) else 1
    return [when for year in range(today.year - reach, today.year + reach + 1) for when in valid(year, month, day)]
