"""The group that a query is bound to."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Scope:
    """Queries take and return the group's wall-clock times, without offset, as the rules do."""

    id: str
    zone: ZoneInfo

    def instant(self, time: datetime) -> datetime:
        """The time with its zone. One that already has an offset keeps it."""
        return time if time.tzinfo else time.replace(tzinfo=self.zone)

    def local(self, time: datetime) -> datetime:
        return time.astimezone(self.zone).replace(tzinfo=None) if time.tzinfo else time
