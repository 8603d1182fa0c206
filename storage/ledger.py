"""The stored ledger: steps, topics, and the index of items."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, delete, func, insert, select, update
from sqlmodel import col

from rules.ledger import Action, Due, Item, Key, Kind, Origin, Status, Step, Topic, fold
from storage.database import Session, chunks, upsert
from storage.scope import Scope
from storage.tables.groups import GroupRow
from storage.tables.ledger import ItemRow, StepRow, TopicRow
from storage.tables.messages import MessageRow

_STEP_FIELDS = (
    "id",
    "kind",
    "number",
    "action",
    "time",
    "evidence",
    "origin",
    "by",
    "text",
    "owner",
    "due",
    "doubtful",
)
_STEP_COLUMNS = [getattr(StepRow, name) for name in _STEP_FIELDS]


class LedgerMovedError(Exception):
    """Somebody else wrote to the group's ledger after this writer had read it."""


def version(session: Session, scope: Scope) -> int:
    return session.scalar(select(col(GroupRow.ledger_version)).where(col(GroupRow.id) == scope.id)) or 0


def advance(session: Session, scope: Scope, expected: int | None = None) -> None:
    """Begin a write, which also locks the group. With `expected`, refuse if the ledger is at another version."""
    current = col(GroupRow.ledger_version)
    statement = update(GroupRow).where(col(GroupRow.id) == scope.id).values(ledger_version=current + 1)
    if expected is not None:
        statement = statement.where(current == expected)
    if session.connection().execute(statement).rowcount != 1:
        raise LedgerMovedError(scope.id)


def append(session: Session, scope: Scope, new: Sequence[Step], request_id: str | None = None) -> list[int]:
    """Store steps, after `advance`, and return their ids."""
    if not new:
        return []
    rows = [_step_row(scope, step) | {"request_id": request_id} for step in new]
    statement = insert(StepRow).returning(col(StepRow.id), sort_by_parameter_order=True)
    ids = list(session.connection().execute(statement, rows).scalars())
    reindex(session, scope, {step.key for step in new})
    return ids


def supersede(session: Session, scope: Scope, old: Sequence[Step]) -> None:
    """Take stored steps out of the fold, after `advance`. Their rows stay."""
    for chunk in chunks([step.id for step in old]):
        # With the bare group column, SQLite would walk all of the group's steps.
        mine = (col(StepRow.group_id).concat("") == scope.id) & col(StepRow.id).in_(chunk)
        session.connection().execute(update(StepRow).where(mine).values(superseded=True))
    reindex(session, scope, {step.key for step in old})


def steps(session: Session, scope: Scope, keys: Collection[Key]) -> list[Step]:
    """The steps of these items that still count, each item's in the order of storing."""
    numbers: dict[Kind, list[int]] = defaultdict(list)
    for key in keys:
        numbers[key.kind].append(key.number)
    found = [
        step
        for kind, wanted in numbers.items()
        for chunk in chunks(wanted)
        for step in _steps(session, scope, (col(StepRow.kind) == kind) & col(StepRow.number).in_(chunk))
    ]
    return _without_hidden(session, scope, found)


def steps_between(session: Session, scope: Scope, start: datetime, end: datetime) -> list[Step]:
    found = _steps(session, scope, col(StepRow.time).between(scope.instant(start), scope.instant(end)))
    return _without_hidden(session, scope, found)


def steps_at(session: Session, scope: Scope, moment: datetime) -> list[Step]:
    """The steps timed at this moment, those of hidden messages too."""
    return _steps(session, scope, col(StepRow.time) == scope.instant(moment))


def items(session: Session, scope: Scope, keys: Collection[Key], now: datetime | None = None) -> dict[Key, Item]:
    return fold(steps(session, scope, keys), now)


def current(session: Session, scope: Scope, since: datetime, now: datetime) -> dict[Key, Item]:
    """As they stood at `now`: the open todos and conflicts, and every item touched from `since` on."""
    return items(session, scope, current_keys(session, scope, since), now)


def current_keys(session: Session, scope: Scope, since: datetime) -> set[Key]:
    # Whatever was open at an earlier time is either open still or has been touched since.
    still_open = col(ItemRow.kind).in_((Kind.TODO, Kind.CONFLICT)) & (col(ItemRow.status) == Status.OPEN)
    query = select(col(ItemRow.kind), col(ItemRow.number)).where(col(ItemRow.group_id) == scope.id)
    conditions = (still_open, col(ItemRow.touched) >= scope.instant(since))
    return {Key(Kind(kind), number) for where in conditions for kind, number in session.execute(query.where(where))}


def texts(session: Session, scope: Scope, kind: Kind, limit: int, status: Status | None = None) -> dict[Key, str]:
    """The wording of the newest items of a kind, in whatever state unless one is named."""
    query = select(col(ItemRow.number), col(ItemRow.text)).where(
        col(ItemRow.group_id) == scope.id, col(ItemRow.kind) == kind, col(ItemRow.text) != ""
    )
    if status:
        query = query.where(col(ItemRow.status) == status)
    rows = session.execute(query.order_by(col(ItemRow.number).desc()).limit(limit))
    return {Key(kind, number): text for number, text in rows}


def made_by(session: Session, scope: Scope, step: Step) -> str | None:
    """The request id of the run that stored a step."""
    query = select(col(StepRow.request_id)).where(col(StepRow.group_id) == scope.id, col(StepRow.id) == step.id)
    return session.scalar(query)


def highest(session: Session, scope: Scope) -> dict[Kind, int]:
    query = select(func.max(col(ItemRow.number))).where(col(ItemRow.group_id) == scope.id)
    return {kind: session.scalar(query.where(col(ItemRow.kind) == kind)) or 0 for kind in Kind}


def reindex(session: Session, scope: Scope, keys: Collection[Key]) -> None:
    if not keys:
        return
    folded = items(session, scope, keys)
    statement = upsert(session, ItemRow)
    changed = {name: statement.excluded[name] for name in ("status", "text", "owner", "touched", "due")}
    session.connection().execute(
        statement.on_conflict_do_update(index_elements=["group_id", "kind", "number"], set_=changed),
        [_item_row(scope, key, folded.get(key)) for key in keys],
    )


def topics(session: Session, scope: Scope, start: datetime, end: datetime) -> list[Topic]:
    """A topic goes when any of its messages is hidden, since its summary may repeat that message."""
    rows = _topic_rows(session, scope, start, end)
    hidden = _hidden(session, scope, (seq for row in rows for seq in row.evidence))
    return [
        Topic(row.title, row.summary, scope.local(row.time), tuple(row.evidence), Origin(row.origin))
        for row in rows
        if hidden.isdisjoint(row.evidence)
    ]


def add_topics(session: Session, scope: Scope, new: Iterable[Topic]) -> None:
    session.add_all(
        TopicRow(
            group_id=scope.id,
            title=topic.title,
            summary=topic.summary,
            time=scope.instant(topic.time),
            evidence=list(topic.evidence),
            origin=topic.origin,
        )
        for topic in new
    )


def drop_rule_topics(session: Session, scope: Scope, start: datetime, end: datetime, seqs: set[int]) -> None:
    """Remove the topics that the rules made of these messages, which lie from `start` to `end`."""
    rows = _topic_rows(session, scope, start, end)
    ids = [row.id for row in rows if row.origin == Origin.RULES and not seqs.isdisjoint(row.evidence)]
    session.execute(delete(TopicRow).where(col(TopicRow.id).in_(ids)))


def _topic_rows(session: Session, scope: Scope, start: datetime, end: datetime) -> Sequence[TopicRow]:
    within = col(TopicRow.time).between(scope.instant(start), scope.instant(end))
    query = select(TopicRow).where(col(TopicRow.group_id) == scope.id, within)
    return session.scalars(query.order_by(col(TopicRow.time), col(TopicRow.id))).all()


def _steps(session: Session, scope: Scope, condition: ColumnElement[bool]) -> list[Step]:
    query = select(*_STEP_COLUMNS).where(col(StepRow.group_id) == scope.id, condition, ~col(StepRow.superseded))
    # Unpacking a row is several times as quick as reading its attributes, and a list can have thousands of steps.
    rows = sorted(session.execute(query).all(), key=itemgetter(0))
    return [
        Step(
            key=Key(Kind(kind), number),
            action=Action(action),
            time=scope.local(moment),
            evidence=tuple(evidence),
            origin=Origin(origin),
            by=by,
            text=text,
            owner=owner,
            due=_due(due) if due else None,
            doubtful=doubtful,
            id=step_id,
        )
        for step_id, kind, number, action, moment, evidence, origin, by, text, owner, due, doubtful in rows
    ]


def _without_hidden(session: Session, scope: Scope, found: list[Step]) -> list[Step]:
    """A step goes with the message that caused it, and only loses any other hidden message."""
    hidden = _hidden(session, scope, (seq for step in found for seq in step.evidence))
    if not hidden:
        return found
    return [
        replace(step, evidence=tuple(seq for seq in step.evidence if seq not in hidden))
        for step in found
        if hidden.isdisjoint(step.evidence[:1])
    ]


def _hidden(session: Session, scope: Scope, seqs: Iterable[int]) -> set[int]:
    """Those of these messages that are hidden. A group has few, so they are read from their own small index."""
    cited = set(seqs)
    if not cited:
        return set()
    query = select(col(MessageRow.seq)).where(col(MessageRow.group_id) == scope.id, col(MessageRow.hidden).is_not(None))
    return cited.intersection(session.scalars(query))


def _step_row(scope: Scope, step: Step) -> dict[str, Any]:
    due = step.due
    return {
        "group_id": scope.id,
        "kind": step.key.kind,
        "number": step.key.number,
        "action": step.action,
        "time": scope.instant(step.time),
        "evidence": list(step.evidence),
        "origin": step.origin,
        "by": step.by,
        "text": step.text,
        "owner": step.owner,
        "due": {"text": due.text, "when": due.iso, "inferred": due.inferred} if due else None,
        "doubtful": step.doubtful,
    }


def _due(stored: dict[str, Any]) -> Due:
    day, _, at = (stored["when"] or "").partition("T")
    return Due(
        stored["text"],
        date.fromisoformat(day) if day else None,
        time.fromisoformat(at) if at else None,
        stored["inferred"],
    )


def _item_row(scope: Scope, key: Key, item: Item | None) -> dict[str, Any]:
    return {
        "group_id": scope.id,
        "kind": key.kind,
        "number": key.number,
        "status": item.status if item else Status.WITHDRAWN,
        "text": item.text if item else "",
        "owner": item.owner if item else None,
        "touched": scope.instant(item.touched if item else datetime(2000, 1, 1)),
        "due": item.due.limit if item and item.due and item.status is Status.OPEN else None,
    }
