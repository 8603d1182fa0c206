"""The figures behind the charts. Templates draw them as SVG, with lengths in percent so that text never scales."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from math import ceil, floor, log10
from typing import Literal

from bot.console.days import talk
from bot.groups import Group
from bot.minutes import wording
from rules.ledger import Action, Kind, Status
from storage import ledger, members
from storage.database import Session

Unit = Literal["day", "week"]
COLUMNS = {"day": 14, "week": 12}
MAX_OWNERS = 10


@dataclass(frozen=True)
class Columns:
    starts: Sequence[date]
    series: dict[str, list[int]]

    @property
    def top(self) -> int:
        """The axis's end: round, and even so that its half is a whole number too."""
        most = max(1, *(max(values) for values in self.series.values()))
        step = max(2, 10 ** floor(log10(most)))
        return int(ceil(most / step) * step)


@dataclass(frozen=True)
class Figures:
    open: int
    overdue: int
    flow: Columns
    activity: Columns
    late_by_owner: list[tuple[str, int]]


def figures(session: Session, group: Group, now: datetime, unit: Unit) -> Figures:
    today, width = now.date(), timedelta(days=7 if unit == "week" else 1)
    last = today - timedelta(days=today.weekday()) if unit == "week" else today
    starts = [last - width * back for back in reversed(range(COLUMNS[unit]))]
    items = ledger.current(session, group, datetime.combine(starts[0], time.min), now).values()
    todos = [item for item in items if item.kind is Kind.TODO and item.status is not Status.WITHDRAWN]
    finishes = [step for item in todos if item.status is Status.DONE and (step := item.last(Action.DONE))]

    def counted(times: list[datetime]) -> list[int]:
        counts = Counter((moment.date() - starts[0]) // width for moment in times)
        return [counts[index] for index in range(len(starts))]

    roster = members.roster(session, group)
    late = Counter(item.owner for item in todos if item.overdue(now))
    flow = {"新增": counted([item.created.time for item in todos]), "完成": counted([step.time for step in finishes])}
    said = [talk(session, group, start, start + width - timedelta(days=1)) for start in starts]
    return Figures(
        open=sum(item.status is Status.OPEN for item in todos),
        overdue=late.total(),
        flow=Columns(starts, flow),
        activity=Columns(starts, {"消息": said}),
        late_by_owner=[
            (roster.name(owner) or wording.NO_OWNER, count) for owner, count in late.most_common(MAX_OWNERS)
        ],
    )
