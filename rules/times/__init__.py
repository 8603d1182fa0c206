"""Time expressions in Chinese work talk, resolved against the time of the message."""

from rules.times.finder import find_period, find_times
from rules.times.spans import Period, TimeSpan, as_due

__all__ = ["Period", "TimeSpan", "as_due", "find_period", "find_times"]
