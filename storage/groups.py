"""Groups, and their ids at each source."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, select, update
from sqlmodel import col

from storage.database import Session, upsert
from storage.tables.groups import GroupLinkRow, GroupRow

_ONE = select(GroupRow).where(col(GroupRow.id) == bindparam("id")).execution_options(populate_existing=True)
_LOCKED = _ONE.with_for_update(key_share=True)
_FREE = (
    select(GroupRow)
    .where(col(GroupRow.id).in_(bindparam("ids", expanding=True)))
    .with_for_update(key_share=True, skip_locked=True)
    .execution_options(populate_existing=True)
)


def get(session: Session, group_id: str, *, lock: bool = False) -> GroupRow | None:
    """With `lock`, other writers of the group wait until this transaction ends."""
    return session.scalar(_LOCKED if lock else _ONE, {"id": group_id})


def lock_free(session: Session, ids: Sequence[str]) -> Sequence[GroupRow]:
    """Lock those of the groups that exist and that nobody else has locked."""
    return session.scalars(_FREE, {"ids": ids}).all()


def every(session: Session) -> Sequence[GroupRow]:
    return session.scalars(select(GroupRow).order_by(col(GroupRow.id))).all()


def ensure(session: Session, group_id: str, now: datetime) -> GroupRow:
    """The group, locked, and created if it is new."""
    while (row := get(session, group_id, lock=True)) is None:
        values = {"id": group_id, "config": {}, "scheduled_since": now}
        session.execute(upsert(session, GroupRow).values(values).on_conflict_do_nothing())
    return row


def change(session: Session, group_id: str, **columns: Any) -> None:
    session.execute(update(GroupRow).where(col(GroupRow.id) == group_id).values(columns))


def link(session: Session, group_id: str, source: str, external_id: str) -> None:
    """Say that this chat is this group, whichever it was before."""
    session.merge(GroupLinkRow(source=source, external_id=external_id, group_id=group_id))
    session.flush()


def linked(session: Session, source: str, external_id: str) -> str | None:
    row = session.get(GroupLinkRow, (source, external_id))
    return row.group_id if row else None


def links(session: Session, *, group_id: str | None = None, source: str | None = None) -> Sequence[GroupLinkRow]:
    query = select(GroupLinkRow)
    if group_id is not None:
        query = query.where(col(GroupLinkRow.group_id) == group_id)
    if source is not None:
        query = query.where(col(GroupLinkRow.source) == source)
    return session.scalars(query).all()
