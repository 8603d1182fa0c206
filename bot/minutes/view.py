"""Minutes: the ledger, seen over a period."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta

from bot.errors import UserError
from bot.groups import Group
from bot.minutes.reader import catch_up
from bot.runs import Run
from rules.ledger import IDLE_AFTER, IDLE_PAST_DUE, Action, Item, Key, Kind, Origin, Status, Step, Topic, fold
from rules.members import Roster
from rules.messages import Message
from storage import ledger, members, messages
from storage.database import Session
from storage.tables.messages import Reader

MAX_IDLE = 4
"""A post only counts its todos with no news and no deadline near, if they are more than this."""
NEAR = timedelta(days=21)
"""A deadline further off than this is not soon, even across the longest holiday."""


@dataclass(frozen=True)
class Period:
    """Local times, both included. The ledger is shown as it stood at `end`."""

    start: datetime
    end: datetime
    late: Mapping[int, datetime] = field(default_factory=dict)
    """By seq, the times of earlier messages that arrived after their own period was posted."""
    day: date | None = None
    """The day that a scheduled post stands for."""

    @classmethod
    def of_days(cls, first: date, last: date, now: datetime) -> "Period":
        """Whole days, as far as the clock has come."""
        return cls(datetime.combine(first, time.min), min(datetime.combine(last, time.max), now))

    @classmethod
    def asked(cls, since: date | None, until: date | None, now: datetime) -> "Period":
        """Today by default. `since` alone runs to today, and `until` alone is that one day."""
        first, last = since or until or now.date(), until or now.date()
        if first > min(last, now.date()):
            raise UserError(f"The period starts on {first}, which is after its end or after today ({now.date()})")
        return cls.of_days(first, last, now)

    @property
    def earliest(self) -> datetime:
        return min([self.start, *self.late.values()])

    def holds(self, event: Step | Topic) -> bool:
        return self.start <= event.time <= self.end or any(seq in self.late for seq in event.evidence)


@dataclass(frozen=True)
class Minutes:
    group: Group
    period: Period
    roster: Roster
    messages: Sequence[Message]
    """The period's talk."""
    sources: Mapping[int, Message]
    """By seq, that talk and every message that the items cite."""
    items: Sequence[Item]
    """Those that changed in the period, and those still open. With `post_only`, no dormant or `distant` todo."""
    topics: Sequence[Topic]
    readers: Mapping[Reader, int]
    partial: bool
    """The bot sees only what is said to it."""
    model_named: bool
    incomplete: bool = False
    distant: int = 0
    """How many more open todos there are to count: they are idle and far from due, so neither late nor dormant."""

    @property
    def mode(self) -> str:
        return "model" if self.readers.get(Reader.MODEL) and not self.readers.get(Reader.RULES) else "rules"

    @property
    def eventful(self) -> bool:
        return bool(self.topics) or any(self.changes(item) for item in self.items)

    def of(self, kind: Kind) -> list[Item]:
        return [item for item in self.items if item.kind is kind]

    def changes(self, item: Item) -> list[Step]:
        """The item's steps in the period, but for those that only add evidence."""
        return [
            step
            for step in item.steps
            if self.period.holds(step) and (step.action is not Action.NOTED or step.doubtful or _is_progress(step))
        ]


def make(
    run: Run, period: Period, *, since: datetime | None = None, hurry: float | None = None, post_only: bool = False
) -> Minutes:
    """Read what is unread, then take the view. `since` and `hurry` are as for `catch_up`."""
    progress = catch_up(run, period.end, since or period.earliest, hurry=hurry)
    with run.app.db.read() as session:
        minutes = view(session, run.group, period, model_named=run.app.model is not None, post_only=post_only)
    return replace(minutes, incomplete=progress.incomplete)


def view(
    session: Session,
    group: Group,
    period: Period,
    *,
    model_named: bool,
    corrected_until: datetime | None = None,
    post_only: bool = False,
) -> Minutes:
    """The minutes of what has been read so far. With `corrected_until`, members' later corrections count too.

    `post_only` leaves out the todos that a post would not name, so that its cost does not follow their number.
    """
    talk = [
        message
        for message in messages.between(session, group, period.earliest, period.end)
        if message.time >= period.start or message.seq in period.late
    ]
    keys, distant = _chosen(session, group, period, post_only=post_only)
    steps = [
        step
        for step in ledger.steps(session, group, keys)
        if step.time <= (corrected_until if corrected_until and step.origin is Origin.MEMBER else period.end)
    ]
    items = [item for item in fold(steps).values() if _belongs(item, period)]
    topics = _merged(
        [topic for topic in ledger.topics(session, group, period.earliest, period.end) if period.holds(topic)]
    )
    sources = {message.seq: message for message in talk}
    cited = {seq for item in items for seq in item.evidence} | {seq for topic in topics for seq in topic.evidence}
    return Minutes(
        group=group,
        period=period,
        roster=members.roster(session, group),
        messages=talk,
        sources=sources | messages.by_seq(session, group, cited - sources.keys()),
        items=items,
        topics=topics,
        readers=messages.readers(session, group, period.earliest, period.end),
        partial=messages.partial_view(session, group, period.end),
        model_named=model_named,
        distant=distant,
    )


def _chosen(session: Session, group: Group, period: Period, *, post_only: bool) -> tuple[set[Key], int]:
    """The items to load, and how many distant todos that leaves to be counted."""
    since = min(period.earliest, period.end - IDLE_AFTER)
    if not post_only:
        return ledger.current_keys(session, group, since), 0
    last_due = period.end + NEAR
    distant = ledger.count_distant(session, group, since, last_due)
    if distant <= MAX_IDLE:
        last_due, distant = datetime.max, 0
    return ledger.current_keys(session, group, since, (period.end - IDLE_PAST_DUE, last_due)), distant


def _is_progress(step: Step) -> bool:
    return step.key.kind is Kind.TODO and step.origin is Origin.MODEL and bool(step.text)


def _belongs(item: Item, period: Period) -> bool:
    if item.status in (Status.WITHDRAWN, Status.OVERTURNED, Status.SETTLED):
        return False
    if any(period.holds(step) for step in item.steps):
        return True
    if item.kind is Kind.QUESTION:
        return item.status is Status.OPEN and not item.dormant(period.end)
    return item.status is Status.OPEN and item.kind is not Kind.DECISION


def _merged(topics: Sequence[Topic]) -> list[Topic]:
    """A day read in several parts can name a topic twice."""
    merged: dict[tuple[date, str], Topic] = {}
    for topic in topics:
        key = topic.time.date(), topic.title
        if old := merged.get(key):
            summary = old.summary if topic.summary in old.summary else f"{old.summary.rstrip('。')}；{topic.summary}"
            topic = replace(old, summary=summary, evidence=tuple(dict.fromkeys(old.evidence + topic.evidence)))
        merged[key] = topic
    return list(merged.values())
