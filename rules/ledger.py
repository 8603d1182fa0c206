"""The ledger: append-only steps, and the pure fold that turns them into items."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import NamedTuple

IDLE_AFTER = timedelta(days=10)
"""An item goes dormant when nobody has touched it for this long..."""
IDLE_PAST_DUE = timedelta(days=5)
"""...and its deadline, if it has one, is at least this far behind."""


class Kind(StrEnum):
    TODO = "todo"
    DECISION = "decision"
    CONFLICT = "conflict"
    QUESTION = "question"


class Action(StrEnum):
    CREATED = "created"
    NOTED = "noted"
    """More evidence and no change: an acceptance, a progress report, a side restated."""
    REWORDED = "reworded"
    DUE_MOVED = "due_moved"
    """With no `due`, the deadline is removed."""
    REASSIGNED = "reassigned"
    DONE = "done"
    REOPENED = "reopened"
    CANCELLED = "cancelled"
    OVERTURNED = "overturned"
    SETTLED = "settled"
    ASKED = "asked"
    """The same question, asked again."""
    ANSWERED = "answered"
    WITHDRAWN = "withdrawn"
    """It never was an item. Only a member's REOPENED brings it back."""


class Status(StrEnum):
    OPEN = "open"
    """Also a decision that stands, and a question with no answer."""
    DONE = "done"
    CANCELLED = "cancelled"
    OVERTURNED = "overturned"
    SETTLED = "settled"
    ANSWERED = "answered"
    WITHDRAWN = "withdrawn"


class Origin(StrEnum):
    RULES = "rules"
    MODEL = "model"
    MEMBER = "member"
    """A command in the chat, or an edit in the console."""


class Key(NamedTuple):
    """An item's identity within its group. Each kind is numbered from 1."""

    kind: Kind
    number: int


@dataclass(frozen=True, slots=True)
class Due:
    """A deadline: the speaker's words, and the day or minute that they mean."""

    text: str
    day: date | None = None
    """None where the words name no date, as in a deadline that waits on something else."""
    at: time | None = None
    inferred: bool = False
    """The model proposed the date, because the rules could not resolve the words."""

    @property
    def iso(self) -> str | None:
        if self.day is None:
            return None
        return f"{self.day}T{self.at:%H:%M}" if self.at else self.day.isoformat()

    @property
    def limit(self) -> datetime | None:
        """The last moment that is on time."""
        return datetime.combine(self.day, self.at or time.max) if self.day else None


@dataclass(frozen=True, slots=True)
class Step:
    """One event in an item's history."""

    key: Key
    action: Action
    time: datetime
    """The time of the message that caused it."""
    evidence: tuple[int, ...]
    """Message seqs, the one that caused the step first. Empty for an edit made outside the chat."""
    origin: Origin
    by: int | None = None
    """The member who caused it: the assigner, the one who reports it done, the asker, the answerer."""
    text: str | None = None
    """The item's wording for CREATED and REWORDED; the answer for ANSWERED; otherwise an optional remark."""
    owner: int | None = None
    due: Due | None = None
    doubtful: bool = False
    """Shown as 待确认. A doubtful step other than CREATED is recorded but changes nothing."""
    id: int | None = None
    """Set once the step is stored."""


@dataclass(frozen=True, slots=True)
class Topic:
    """What a stretch of one day's talk was about."""

    title: str
    summary: str
    time: datetime
    evidence: tuple[int, ...]
    origin: Origin


@dataclass(frozen=True, slots=True)
class Item:
    """A todo, decision, conflict or question, as its steps leave it."""

    key: Key
    text: str
    status: Status
    owner: int | None
    due: Due | None
    steps: tuple[Step, ...]
    """In time order, CREATED first."""

    @property
    def kind(self) -> Kind:
        return self.key.kind

    @property
    def number(self) -> int:
        return self.key.number

    @property
    def created(self) -> Step:
        return self.steps[0]

    @property
    def touched(self) -> datetime:
        return max(step.time for step in self.steps)

    @property
    def evidence(self) -> tuple[int, ...]:
        return _evidence(self.steps)

    @property
    def asked(self) -> tuple[int, ...]:
        return _evidence(step for step in self.steps if step.action in (Action.CREATED, Action.ASKED))

    @property
    def answers(self) -> tuple[int, ...]:
        return _evidence(step for step in self.steps if step.action is Action.ANSWERED)

    @property
    def doubt(self) -> Step | None:
        """The latest step, if it awaits confirmation. Any later step ends the doubt."""
        return self.steps[-1] if self.steps[-1].doubtful else None

    def last(self, *actions: Action) -> Step | None:
        """The latest sure step of one of these actions."""
        return next((step for step in reversed(self.steps) if step.action in actions and not step.doubtful), None)

    def overdue(self, now: datetime) -> bool:
        limit = self.due.limit if self.due else None
        return self.status is Status.OPEN and limit is not None and limit < now

    def dormant(self, now: datetime) -> bool:
        """Long idle: out of posts, prompts and reminders, still in lists and search."""
        due = self.due
        if due and due.day and due.day >= now.date():  # the rules ask this of every open todo, for every message
            return False
        limit = due.limit if due else None
        return now - self.touched > IDLE_AFTER and (limit is None or now - limit > IDLE_PAST_DUE)


_STATUS_AFTER = {
    Action.DONE: Status.DONE,
    Action.REOPENED: Status.OPEN,
    Action.CANCELLED: Status.CANCELLED,
    Action.OVERTURNED: Status.OVERTURNED,
    Action.SETTLED: Status.SETTLED,
    Action.ANSWERED: Status.ANSWERED,
    Action.WITHDRAWN: Status.WITHDRAWN,
}


def fold(steps: Iterable[Step], now: datetime | None = None) -> dict[Key, Item]:
    """The items as they stood at `now`, in key order.

    Steps count in message-time order, whenever they were recorded; at equal times a member's correction comes
    last. An item with no CREATED step (its message was recalled, or lies after `now`) does not exist.
    """
    histories: dict[Key, list[Step]] = defaultdict(list)
    for step in steps:
        if now is None or step.time <= now:
            histories[step.key].append(step)
    items = {}
    for key in sorted(histories):
        first, *rest = sorted(histories[key], key=_step_order)
        if first.action is Action.CREATED:
            item = start(first)
            for step in rest:
                item = advance(item, step)
            items[key] = item
    return items


def start(created: Step) -> Item:
    """The item that a CREATED step makes."""
    return Item(created.key, created.text or "", Status.OPEN, created.owner, created.due, (created,))


def advance(item: Item, step: Step) -> Item:
    """The item after one more step."""
    if item.status is Status.WITHDRAWN and not (step.action is Action.REOPENED and step.origin is Origin.MEMBER):
        return item
    text, status, owner, due = item.text, item.status, item.owner, item.due
    match None if step.doubtful else step.action:
        case Action.REWORDED:
            text = step.text or text
        case Action.DUE_MOVED:
            due = step.due
        case Action.REASSIGNED:
            owner = step.owner
        case action if action in _STATUS_AFTER:
            status = _STATUS_AFTER[action]
    return Item(item.key, text, status, owner, due, (*item.steps, step))


def _step_order(step: Step) -> tuple[bool, datetime, bool]:
    return step.action is not Action.CREATED, step.time, step.origin is Origin.MEMBER


def _evidence(steps: Iterable[Step]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(seq for step in steps for seq in step.evidence))


class Numbering:
    """Hands out the next item numbers, given the highest used so far for each kind."""

    def __init__(self, highest: Mapping[Kind, int]) -> None:
        self._highest = dict(highest)

    def next(self, kind: Kind) -> Key:
        self._highest[kind] = self._highest.get(kind, 0) + 1
        return Key(kind, self._highest[kind])
