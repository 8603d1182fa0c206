"""What the time rules return."""

from dataclasses import dataclass
from datetime import date, time

from rules.ledger import Due


@dataclass(frozen=True, slots=True)
class TimeSpan:
    """A time expression: the speaker's words, their offsets, and the day, minute or range that they mean."""

    text: str
    start: int
    end: int
    day: date
    at: time | None = None
    last_day: date | None = None
    """Set only for a range, and inclusive."""
    last_at: time | None = None
    deadline: bool = False
    """Worded as a limit: 周五前, 三天内, 最晚明天."""

    def to_json(self) -> dict[str, str | None]:
        end = _iso(self.last_day, self.last_at) if self.last_day else None
        return {"text": self.text, "start": _iso(self.day, self.at), "end": end}


@dataclass(frozen=True, slots=True)
class Period:
    """The days that a request asks about, both ends included."""

    text: str
    start: int
    end: int
    first: date
    last: date


def as_due(span: TimeSpan) -> Due:
    """The span as a deadline. A range is due at its end."""
    if span.last_day:
        return Due(span.text, span.last_day, span.last_at)
    return Due(span.text, span.day, span.at)


def _iso(day: date, at: time | None) -> str:
    return day.isoformat() if at is None else f"{day}T{at:%H:%M}"
