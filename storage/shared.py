"""Leases, rate limits and small values, which hold across processes and restarts."""

from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, delete, select
from sqlmodel import col

from storage.database import Session, upsert
from storage.tables.work import LeaseRow, RateRow, ValueRow

LONGEST_LEASE = timedelta(minutes=2)
"""One that ends later than this was taken before the clock was set back, and counts as ended."""


def in_force(now: datetime) -> ColumnElement[bool]:
    return (col(LeaseRow.until) > now) & (col(LeaseRow.until) <= now + LONGEST_LEASE)


def hold(session: Session, name: str, holder: str, now: datetime, length: timedelta) -> bool:
    """Take or renew a lease. False while another holder has it."""
    values = {"holder": holder, "until": now + length}
    free = (col(LeaseRow.holder) == holder) | ~in_force(now)
    statement = upsert(session, LeaseRow).values(name=name, **values)
    taken = statement.on_conflict_do_update(index_elements=["name"], set_=values, where=free)
    return session.scalar(taken.returning(col(LeaseRow.name))) is not None


def release(session: Session, name: str, holder: str) -> None:
    session.connection().execute(delete(LeaseRow).where(col(LeaseRow.name) == name, col(LeaseRow.holder) == holder))


def spend(session: Session, key: str, now: datetime, limit: int, window: timedelta) -> timedelta | None:
    """Count one use, if fewer than `limit` fell within the last `window`. Otherwise return how long to wait."""
    session.execute(upsert(session, RateRow).values(key=key, uses=[], expires=now).on_conflict_do_nothing())
    query = select(RateRow).where(col(RateRow.key) == key).with_for_update().execution_options(populate_existing=True)
    row = session.scalars(query).one()
    moment, seconds = now.timestamp(), window.total_seconds()
    # Uses far ahead of the clock date from before it was set back.
    recent = sorted(use for use in row.uses if abs(moment - use) < seconds)
    if len(recent) >= limit:
        return timedelta(seconds=recent[-limit] + seconds - moment)
    row.uses, row.expires = [*recent, moment], now + window
    return None


def get(session: Session, key: str, now: datetime) -> dict[str, Any] | None:
    alive = col(ValueRow.expires).is_(None) | (col(ValueRow.expires) > now)
    value: dict[str, Any] | None = session.scalar(select(col(ValueRow.value)).where(col(ValueRow.key) == key, alive))
    return value


def under(session: Session, prefix: str) -> dict[str, dict[str, Any]]:
    """Every value whose key has this prefix, by the rest of its key."""
    rows = session.scalars(select(ValueRow).where(col(ValueRow.key).startswith(prefix, autoescape=True)))
    return {row.key.removeprefix(prefix): row.value for row in rows if row.key.startswith(prefix)}


def put(
    session: Session, key: str, value: dict[str, Any], *, group_id: str | None = None, expires: datetime | None = None
) -> None:
    """A value that holds a group's content names the group, and is then erased with it."""
    values = {"value": value, "group_id": group_id, "expires": expires}
    statement = upsert(session, ValueRow).values(key=key, **values)
    session.execute(statement.on_conflict_do_update(index_elements=["key"], set_=values))


def lock(session: Session, key: str, expires: datetime) -> None:
    """Keep a value to this transaction until it ends. A new one starts empty."""
    statement = upsert(session, ValueRow).values(key=key, value={}, expires=expires)
    session.execute(statement.on_conflict_do_update(index_elements=["key"], set_={"expires": expires}))


def drop(session: Session, key: str) -> None:
    session.connection().execute(delete(ValueRow).where(col(ValueRow.key) == key))


def prune(session: Session, now: datetime) -> None:
    connection = session.connection()
    connection.execute(delete(ValueRow).where(col(ValueRow.expires) < now))
    connection.execute(delete(RateRow).where(col(RateRow.expires) < now))
    connection.execute(delete(LeaseRow).where(col(LeaseRow.until) < now))
