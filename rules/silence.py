"""Whether a group's silence is longer than its own habits explain."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby

from rules.workdays import add_workdays, is_workday

HABIT_DAYS = 10
LEAST_ACTIVE_DAYS = 3
END_OF_WORK = time(18)


def silent_workdays(last: date, now: datetime) -> int:
    """The working days that have ended since the day of the last message."""
    ended = (now.date() - last).days - (now.time() < END_OF_WORK)
    return sum(is_workday(last + timedelta(days=later)) for later in range(1, ended + 1))


def habit_days(last: date) -> list[date]:
    """The day of the last message and the working days before it, earliest first."""
    return [add_workdays(last, -back) for back in reversed(range(HABIT_DAYS))]


def usual_pause(active: Sequence[bool]) -> int | None:
    """The longest run of quiet days between active ones. None for a group that is too seldom active to tell."""
    if sum(active) < LEAST_ACTIVE_DAYS:
        return None
    runs = groupby(active[active.index(True) :])
    return max((len(list(run)) for talked, run in runs if not talked), default=0)
