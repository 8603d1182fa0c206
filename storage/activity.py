"""When each group was last heard from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from sqlalchemy import ColumnElement, ScalarSelect, select
from sqlmodel import col

from storage.database import Session
from storage.scope import Scope
from storage.tables.groups import GroupRow
from storage.tables.messages import MessageRow

_TIME = col(MessageRow.time)


@dataclass(frozen=True)
class Heard:
    """Aware times."""

    full: datetime
    """The last message from a source that sees the whole group."""
    last: datetime
    """The last message from any source."""


def last_heard(session: Session, start: datetime, end: datetime, files: Collection[str]) -> dict[str, Heard]:
    """By id, the groups with a message from a full source in this period: two index probes a group.

    `files` are the sources that history is imported by. What they hold from before a group was set up does not count.
    """
    live = col(MessageRow.source).not_in(files) | (col(GroupRow.scheduled_since) <= _TIME)

    def latest(*conditions: ColumnElement[bool]) -> ScalarSelect[datetime]:
        query = select(_TIME).where(col(MessageRow.group_id) == GroupRow.id, _TIME.between(start, end), *conditions)
        return query.order_by(_TIME.desc()).limit(1).scalar_subquery()

    rows = session.execute(select(col(GroupRow.id), latest(~col(MessageRow.partial), live), latest()))
    return {group_id: Heard(full, last) for group_id, full, last in rows if full}


def active_on(session: Session, scope: Scope, days: Sequence[date]) -> list[bool]:
    """For each day, whether a full source delivered anything."""
    full = select(col(MessageRow.seq)).where(col(MessageRow.group_id) == scope.id, ~col(MessageRow.partial))
    bounds = [[scope.instant(datetime.combine(day, clock)) for clock in (time.min, time.max)] for day in days]
    row = session.execute(select(*(full.where(_TIME.between(start, end)).exists() for start, end in bounds))).one()
    return [bool(active) for active in row]
