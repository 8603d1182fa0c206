"""The job queue. A job is taken under a lease, so that the work of a killed process is taken over."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, func, select, update
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import aliased
from sqlmodel import col

from storage.database import Session, chunks, is_postgres
from storage.tables.columns import Instant
from storage.tables.work import JobRow, State

LEASE = timedelta(seconds=20)
FURTHEST_OFF = timedelta(minutes=15)
"""Longer than any lease, or any wait between two attempts."""
_LIVE = (State.WAITING, State.RUNNING)
_QUEUE_LOCKS = 0x6A6F6273  # any number, as long as every process uses the same
_ADD = {
    dialect is postgresql: dialect.insert(JobRow).on_conflict_do_nothing().returning(col(JobRow.id))
    for dialect in (postgresql, sqlite)
}
_HELD = update(JobRow).where(
    col(JobRow.id) == bindparam("job"), col(JobRow.holder) == bindparam("by"), col(JobRow.state) == State.RUNNING
)


@dataclass(frozen=True)
class NewJob:
    key: str
    """Unique for good: a second job with this key is not added."""
    kind: str
    lane: str
    payload: dict[str, Any] = field(default_factory=dict)
    group_id: str | None = None
    queue: str | None = None
    run_at: datetime | None = None
    """A job for later holds up the rest of its queue, so give it none."""


def add(session: Session, job: NewJob, now: datetime) -> bool:
    """Whether the job was new."""
    return add_all(session, [job], now) == 1


def add_all(session: Session, wanted: Sequence[NewJob], now: datetime) -> int:
    """How many of the jobs were new. There must be at least one."""
    rows = [vars(job) | {"created": now, "run_at": job.run_at or now} for job in wanted]
    session.flush()
    return len(session.connection().execute(_ADD[is_postgres(session)], rows).all())


def existing(session: Session, keys: Sequence[str]) -> set[str]:
    key = col(JobRow.key)
    return {found for chunk in chunks(keys) for found in session.scalars(select(key).where(key.in_(chunk)))}


def any_ready(session: Session, lane: str, now: datetime, ours: Collection[str] = ()) -> bool:
    return session.scalar(_ready(taking=False), {"lane": lane, "now": now, "ours": list(ours)}) is not None


def claim(session: Session, lane: str, now: datetime, ours: Collection[str] = ()) -> JobRow | None:
    """Take the oldest job of the lane that may run: one that waits, or one whose holder has gone silent.

    `ours` are holders known to be alive, whose leases only an outage or a leap of the clock can have ended.
    """
    job: JobRow | None = session.scalar(_ready(taking=True), {"lane": lane, "now": now, "ours": list(ours)})
    if job is None or (job.queue and is_postgres(session) and _overtaken(session, job.queue, now)):
        return None
    job.state, job.holder, job.run_at = State.RUNNING, uuid4().hex, now + LEASE
    job.attempts += 1
    return job


@cache
def _ready(*, taking: bool) -> Select[Any]:
    """Built once, since building it takes longer than running it."""
    other, now = aliased(JobRow), bindparam("now", type_=Instant())
    busy = (col(other.state) == State.RUNNING) & (col(other.run_at) > now)
    ahead = select(col(other.id)).where(
        col(other.queue) == JobRow.queue, col(other.state).in_(_LIVE), (col(other.id) < JobRow.id) | busy
    )
    abandoned = (col(JobRow.state) == State.WAITING) | col(JobRow.holder).not_in(bindparam("ours", expanding=True))
    due = select(JobRow).where(
        col(JobRow.state).in_(_LIVE), col(JobRow.lane) == bindparam("lane"), col(JobRow.run_at) <= now, abandoned
    )
    first = due.where(~ahead.exists()).order_by(col(JobRow.id)).limit(1)
    return first.with_for_update(skip_locked=True, of=JobRow) if taking else first.with_only_columns(col(JobRow.id))


def _overtaken(session: Session, queue: str, now: datetime) -> bool:
    """PostgreSQL may commit a queue's jobs out of order, and another process may just be taking the later one."""
    if not session.scalar(select(func.pg_try_advisory_xact_lock(_QUEUE_LOCKS, func.hashtext(queue)))):
        return True
    running = (col(JobRow.queue) == queue) & (col(JobRow.state) == State.RUNNING) & (col(JobRow.run_at) > now)
    return bool(session.scalar(select(exists().where(running))))


def any_misdated(session: Session, now: datetime) -> bool:
    return bool(session.scalar(select(exists().where(_misdated(now)))))


def redate(session: Session, now: datetime) -> None:
    """Bring back the jobs that were dated by a clock that has since been set back, and would block their queues."""
    _update(session, _misdated(now) & (col(JobRow.state) == State.WAITING), run_at=now)
    _update(session, _misdated(now), run_at=now + LEASE)  # its holder may be alive


def _misdated(now: datetime) -> ColumnElement[bool]:
    """Only a job that was added for later, and has not been tried, can rightly be this far off."""
    undated = col(JobRow.holder).is_not(None) | (col(JobRow.run_at) == JobRow.created)
    return col(JobRow.state).in_(_LIVE) & (col(JobRow.run_at) > now + FURTHEST_OFF) & undated


def extend(session: Session, holders: Collection[str], now: datetime) -> None:
    running = (col(JobRow.state) == State.RUNNING) & col(JobRow.holder).in_(holders)
    session.connection().execute(update(JobRow).where(running).values(run_at=now + LEASE))


def begin_flight(session: Session, job: JobRow) -> bool:
    """Record that something irreversible is about to happen. False if the job has been taken over."""
    return _change(session, job, in_flight=True)


def finish(session: Session, job: JobRow, now: datetime) -> bool:
    """The payload is dropped, as it may hold chat text. The key stays, so that the job is not added again."""
    return _change(session, job, state=State.DONE, run_at=now, in_flight=False, error=None, payload={})


def postpone(session: Session, job: JobRow, until: datetime, error: str | None) -> bool:
    """Let it wait again. Without an error, the attempt is not counted. What a killed holder began stays on record."""
    kept = {"attempts": job.attempts if error else job.attempts - 1, "in_flight": job.in_flight}
    return _change(session, job, state=State.WAITING, run_at=until, error=error or job.error, **kept)


def set_aside(session: Session, job: JobRow, now: datetime, error: str) -> bool:
    return _change(session, job, state=State.FAILED, run_at=now, in_flight=False, error=error)


def _change(session: Session, job: JobRow, **columns: Any) -> bool:
    return session.connection().execute(_HELD, {"job": job.id, "by": job.holder} | columns).rowcount == 1


def _update(session: Session, condition: ColumnElement[bool], **columns: Any) -> int:
    return session.connection().execute(update(JobRow).where(condition).values(columns)).rowcount


def retry(session: Session, job_id: int, now: datetime) -> bool:
    """Give a job that was set aside a fresh start."""
    failed = (col(JobRow.id) == job_id) & (col(JobRow.state) == State.FAILED)
    return _update(session, failed, state=State.WAITING, run_at=now, attempts=0) == 1


def cancel(session: Session, job_id: int, now: datetime) -> bool:
    waiting = (col(JobRow.id) == job_id) & (col(JobRow.state) == State.WAITING)
    return _update(session, waiting, state=State.DONE, run_at=now, payload={}) == 1


def by_key(session: Session, key: str) -> JobRow | None:
    return session.scalar(select(JobRow).where(col(JobRow.key) == key))


def listed(
    session: Session, state: State, *, kind: str | None = None, group_id: str | None = None, limit: int = 200
) -> Sequence[JobRow]:
    """The newest jobs in a state."""
    query = select(JobRow).where(col(JobRow.state) == state)
    if kind is not None:
        query = query.where(col(JobRow.kind) == kind)
    if group_id is not None:
        query = query.where(col(JobRow.group_id) == group_id)
    return session.scalars(query.order_by(col(JobRow.id).desc()).limit(limit)).all()


def backlog(session: Session) -> dict[tuple[str, str], int]:
    """By lane and state, the number of jobs that are not done."""
    lane, state = col(JobRow.lane), col(JobRow.state)
    query = select(lane, state, func.count()).where(state.in_((*_LIVE, State.FAILED))).group_by(lane, state)
    return {(name, status): count for name, status, count in session.execute(query)}


def prune(session: Session, before: datetime) -> None:
    session.connection().execute(delete(JobRow).where(col(JobRow.state) == State.DONE, col(JobRow.run_at) < before))
