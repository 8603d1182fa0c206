"""The stored ledger: steps, topics, and the index of items."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from functools import cache
from operator import itemgetter
from typing import Any

from sqlalchemy import DateTime, Select, bindparam, delete, func, insert, select, update
from sqlmodel import col

from rules.ledger import Action, Due, Item, Key, Kind, Origin, Status, Step, Topic, fold
from storage.database import Session, chunks, upsert
from storage.prepared import END, GROUP, LIMIT, START, fetch, listed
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
_STEPS = select(*(getattr(StepRow, name) for name in _STEP_FIELDS)).where(
    col(StepRow.group_id) == GROUP, ~col(StepRow.superseded)
)
_STEPS_OF = _STEPS.where(col(StepRow.kind) == bindparam("kind"), col(StepRow.number).in_(listed("numbers")))
_STEPS_BETWEEN = _STEPS.where(col(StepRow.time).between(START, END))
_VERSION = select(col(GroupRow.ledger_version)).where(col(GroupRow.id) == GROUP)
_HIDDEN = select(col(MessageRow.seq)).where(col(MessageRow.group_id) == GROUP, col(MessageRow.hidden).is_not(None))

_KIND, _NUMBER, _TEXT, _DUE = col(ItemRow.kind), col(ItemRow.number), col(ItemRow.text), col(ItemRow.due)
_KEYS = select(_KIND, _NUMBER).where(col(ItemRow.group_id) == GROUP)
_TOUCHED = _KEYS.where(col(ItemRow.touched) >= START)
_OPEN = _KEYS.where(bindparam("kind") == _KIND, col(ItemRow.status) == Status.OPEN)
_LAST_DUE = bindparam("last", type_=DateTime())
_DUE_BETWEEN = _OPEN.where(_DUE.between(bindparam("first"), _LAST_DUE))
_COUNT_DISTANT = _OPEN.with_only_columns(func.count()).where(col(ItemRow.touched) < START, _DUE > _LAST_DUE)
_OF_KIND = _KEYS.where(bindparam("kind") == _KIND)
_TEXTS = _OF_KIND.with_only_columns(_NUMBER, _TEXT).where(_TEXT != "").order_by(_NUMBER.desc()).limit(LIMIT)
_TEXTS_IN_STATE = _TEXTS.where(col(ItemRow.status) == bindparam("status"))
_HIGHEST = _OF_KIND.with_only_columns(func.max(_NUMBER))

# Calling an enum is slow, and a reading can load thousands of steps.
_kind, _action, _origin = cache(Kind), cache(Action), cache(Origin)


class LedgerMovedError(Exception):
    """Somebody else wrote to the group's ledger after this writer had read it."""


def version(session: Session, scope: Scope) -> int:
    return next((number for (number,) in fetch(session, scope, _VERSION)), 0)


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
        for step in _steps(session, scope, _STEPS_OF, kind=kind, numbers=chunk)
    ]
    return _without_hidden(session, scope, found)


def steps_between(session: Session, scope: Scope, start: datetime, end: datetime) -> list[Step]:
    return _without_hidden(session, scope, _steps(session, scope, _STEPS_BETWEEN, start=start, end=end))


def steps_at(session: Session, scope: Scope, moment: datetime) -> list[Step]:
    """The steps timed at this moment, those of hidden messages too."""
    return _steps(session, scope, _STEPS_BETWEEN, start=moment, end=moment)


def items(session: Session, scope: Scope, keys: Collection[Key], now: datetime | None = None) -> dict[Key, Item]:
    return fold(steps(session, scope, keys), now)


def current(session: Session, scope: Scope, since: datetime, now: datetime) -> dict[Key, Item]:
    """As they stood at `now`: the open todos and conflicts, and every item touched from `since` on."""
    return items(session, scope, current_keys(session, scope, since), now)


def current_keys(
    session: Session, scope: Scope, since: datetime, due: tuple[datetime, datetime] | None = None
) -> set[Key]:
    """With `due`, an open todo that has not been touched is chosen only if its deadline lies in that span."""
    # Whatever was open at an earlier time is either open still or has been touched since.
    rows = [
        *fetch(session, scope, _TOUCHED, since),
        *fetch(session, scope, _OPEN, kind=Kind.CONFLICT),
        *(
            fetch(session, scope, _DUE_BETWEEN, kind=Kind.TODO, first=due[0], last=due[1])
            if due
            else fetch(session, scope, _OPEN, kind=Kind.TODO)
        ),
    ]
    return {key_of(kind, number) for kind, number in rows}


def count_distant(session: Session, scope: Scope, since: datetime, due_after: datetime) -> int:
    """How many open todos have not been touched from `since` on, and have a later deadline than `due_after`."""
    return int(fetch(session, scope, _COUNT_DISTANT, since, kind=Kind.TODO, last=due_after)[0][0])


def key_of(kind: str, number: int) -> Key:
    """The key that a row's two columns stand for."""
    return Key(_kind(kind), number)


def texts(session: Session, scope: Scope, kind: Kind, limit: int, status: Status | None = None) -> dict[Key, str]:
    """The wording of the newest items of a kind, in whatever state unless one is named."""
    rows = fetch(session, scope, _TEXTS_IN_STATE if status else _TEXTS, kind=kind, status=status, limit=limit)
    return {Key(kind, number): text for number, text in rows}


def made_by(session: Session, scope: Scope, step: Step) -> str | None:
    """The request id of the run that stored a step."""
    query = select(col(StepRow.request_id)).where(col(StepRow.group_id) == scope.id, col(StepRow.id) == step.id)
    return session.scalar(query)


def highest(session: Session, scope: Scope) -> dict[Kind, int]:
    return {kind: fetch(session, scope, _HIGHEST, kind=kind)[0][0] or 0 for kind in Kind}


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


def _steps(session: Session, scope: Scope, query: Select[Any], **values: Any) -> list[Step]:
    # Unpacking a row is several times as quick as reading its attributes, and a list can have thousands of steps.
    rows = sorted(fetch(session, scope, query, **values), key=itemgetter(0))
    return [
        Step(
            key=key_of(kind, number),
            action=_action(action),
            time=scope.local(moment),
            evidence=tuple(evidence),
            origin=_origin(origin),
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
    return cited.intersection(seq for (seq,) in fetch(session, scope, _HIDDEN)) if cited else set()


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
