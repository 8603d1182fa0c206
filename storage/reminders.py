"""Stored reminders. Writers hold the group's lock."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlmodel import col

from storage.database import Session
from storage.scope import Scope
from storage.tables.groups import GroupRow
from storage.tables.reminders import ReminderRow


def of_group(session: Session, scope: Scope) -> Sequence[ReminderRow]:
    """The soonest first."""
    query = select(ReminderRow).where(col(ReminderRow.group_id) == scope.id)
    return session.scalars(query.order_by(col(ReminderRow.next_at), col(ReminderRow.number))).all()


def add(session: Session, scope: Scope, row: ReminderRow) -> None:
    """It keeps its number if it has one that is free."""
    taken = {other.number for other in of_group(session, scope)}
    if not row.number or row.number in taken:
        row.number = max(taken, default=0) + 1
    session.add(row)
    session.flush()


def remove(session: Session, row: ReminderRow) -> None:
    session.delete(row)
    session.flush()


def repeating_after(session: Session, moment: datetime) -> list[ReminderRow]:
    return [row for row in session.scalars(select(ReminderRow).where(col(ReminderRow.next_at) > moment)) if row.repeat]


def groups_due(session: Session, now: datetime, limit: int) -> Sequence[str]:
    """The groups, other than paused ones, that have a reminder whose time has come."""
    query = select(col(ReminderRow.group_id)).join(GroupRow).where(col(ReminderRow.next_at) <= now)
    return session.scalars(query.where(~col(GroupRow.paused)).distinct().limit(limit)).all()
