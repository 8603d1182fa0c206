"""Deleting what has grown old.

A function that returns a count does one batch under the group's lock: call it again until the count is 0.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, delete, func, select, tuple_, update
from sqlmodel import col

from rules.ledger import Key, Kind, Status
from storage import indexes, ledger
from storage.database import Session, chunks
from storage.scope import Scope
from storage.tables.console import SignInRow
from storage.tables.ledger import ItemRow, StepRow, TopicRow
from storage.tables.messages import Hidden, MessageRow
from storage.tables.runs import FeedbackRow, RunRow
from storage.tables.work import JobRow, State

BATCH = 500
RUNS_AT_ONCE = 50
CLEARED = "（提示词和回复已清除）"
"""What the console then shows in the prompt's place."""


def expire_messages(session: Session, scope: Scope, before: datetime | None) -> int:
    """With None, whatever their age. Steps go on citing them, as a seq is never used again."""
    query = select(col(MessageRow.seq), col(MessageRow.hidden)).where(col(MessageRow.group_id) == scope.id)
    rows = session.execute((query.where(col(MessageRow.time) < before) if before else query).limit(BATCH)).all()
    if hidden := {seq for seq, reason in rows if reason}:
        _drop_what_they_hide(session, scope, hidden)
    seqs = [seq for seq, _ in rows]
    indexes.forget_messages(session, seqs)
    return _delete(session, MessageRow, col(MessageRow.seq).in_(seqs))


def _drop_what_they_hide(session: Session, scope: Scope, hidden: set[int]) -> None:
    """Only a hidden message's row keeps its steps and topics out of sight, so they must not outlive it."""
    ledger.advance(session, scope)
    steps = select(col(StepRow.id), col(StepRow.evidence)).where(col(StepRow.group_id) == scope.id)
    for chunk in chunks([step for step, evidence in session.execute(steps) if hidden.intersection(evidence[:1])]):
        _delete(session, StepRow, col(StepRow.id).in_(chunk))
    drop_topics_citing(session, scope, hidden)


def drop_topics_citing(session: Session, scope: Scope, seqs: set[int]) -> None:
    topics = select(col(TopicRow.id), col(TopicRow.evidence)).where(col(TopicRow.group_id) == scope.id)
    for chunk in chunks([topic for topic, evidence in session.execute(topics) if seqs.intersection(evidence)]):
        _delete(session, TopicRow, col(TopicRow.id).in_(chunk))


def expire_topics(session: Session, scope: Scope, before: datetime) -> int:
    old = select(col(TopicRow.id)).where(col(TopicRow.group_id) == scope.id, col(TopicRow.time) < before)
    return _delete(session, TopicRow, col(TopicRow.id).in_(old.limit(BATCH)))


def expire_items(session: Session, scope: Scope, before: datetime) -> int:
    """Items with no step since, but for open todos."""
    kind, number = col(StepRow.kind), col(StepRow.number)
    open_todos = select(col(ItemRow.number)).where(
        col(ItemRow.group_id) == scope.id, col(ItemRow.kind) == Kind.TODO, col(ItemRow.status) == Status.OPEN
    )
    query = select(kind, number).where(col(StepRow.group_id) == scope.id, (kind != Kind.TODO) | ~number.in_(open_todos))
    idle = query.group_by(kind, number).having(func.max(col(StepRow.time)) < before).limit(BATCH)
    if keys := [Key(Kind(found), value) for found, value in session.execute(idle)]:
        ledger.advance(session, scope)
        drop_items(session, scope, keys)
    return len(keys)


def drop_items(session: Session, scope: Scope, keys: Collection[Key]) -> None:
    """After `ledger.advance`. Each leaves an empty row, so that its number is not used again."""
    for chunk in chunks(list(keys), BATCH):
        named = tuple_(col(StepRow.kind), col(StepRow.number)).in_(chunk)
        _delete(session, StepRow, (col(StepRow.group_id) == scope.id) & named)
    ledger.reindex(session, scope, keys)


def expire_runs(session: Session, scope: Scope, before: datetime) -> int:
    """With the feedback on them."""
    old = select(col(RunRow.id)).where(col(RunRow.group_id) == scope.id, col(RunRow.started) < before)
    ids = session.scalars(old.limit(RUNS_AT_ONCE)).all()
    _delete(session, FeedbackRow, col(FeedbackRow.request_id).in_(ids))
    return _delete(session, RunRow, col(RunRow.id).in_(ids))


def prompted(session: Session, scope: Scope, start: datetime | None, end: datetime | None) -> Sequence[str]:
    """The runs of a period that still hold a prompt."""
    calls, started = cast(col(RunRow.calls), Text), col(RunRow.started)
    query = select(col(RunRow.id)).where(
        col(RunRow.group_id) == scope.id, calls != "[]", ~calls.contains(f'"user": "{CLEARED}"')
    )
    query = query.where(started >= start) if start else query
    return session.scalars(query.where(started < end) if end else query).all()


def clear_prompts(session: Session, ids: Sequence[str]) -> None:
    """The figures and the output stay. Warnings go too, as they quote the reply."""
    for run in session.scalars(select(RunRow).where(col(RunRow.id).in_(ids)).with_for_update()):
        run.calls = [call | {"system": "", "user": CLEARED, "reply": None} for call in run.calls]
        run.warnings = []


def recalled(session: Session, scope: Scope) -> dict[int, datetime]:
    """By seq, the times of the recalled messages whose text we once had."""
    hidden = col(MessageRow.hidden)
    query = select(col(MessageRow.seq), col(MessageRow.time)).where(
        col(MessageRow.group_id) == scope.id, hidden.is_not(None), hidden == Hidden.RECALLED
    )
    return dict(session.execute(query.where(col(MessageRow.author) != 0)).all())


def give_up_jobs(session: Session, before: datetime, group_id: str | None = None) -> None:
    """Jobs that were set aside lose their payload, and count as done. Their keys still stop a second post."""
    old = (col(JobRow.state) == State.FAILED) & (col(JobRow.created) < before)
    old = old & (col(JobRow.group_id) == group_id) if group_id else old
    session.connection().execute(update(JobRow).where(old).values(state=State.DONE, payload={}, error=None))


def expire_sign_ins(session: Session, now: datetime) -> None:
    _delete(session, SignInRow, col(SignInRow.expires) <= now)


def _delete(session: Session, table: Any, condition: ColumnElement[bool]) -> int:
    return session.connection().execute(delete(table).where(condition)).rowcount
