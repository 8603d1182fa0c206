"""Groups, and their ids at each source."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import Executable, Text, bindparam, cast, select, update
from sqlmodel import col

from storage.database import Session, upsert
from storage.tables.groups import GroupLinkRow, GroupRow


class Record(NamedTuple):
    """A group's row. Every message and every tick reads these, so they are plain, and `config` is still JSON."""

    id: str
    config: str
    title: str | None
    home: dict[str, Any] | None
    paused: bool
    scheduled_since: datetime
    posted_day: date | None
    posted_until: datetime | None


_ALL = select(
    *(cast(GroupRow.config, Text) if name == "config" else getattr(GroupRow, name) for name in Record._fields)
)
_ONE = _ALL.where(col(GroupRow.id) == bindparam("id"))
_LOCKED = _ONE.with_for_update(key_share=True)
_FREE = _ALL.where(col(GroupRow.id).in_(bindparam("ids", expanding=True))).with_for_update(
    key_share=True, skip_locked=True
)


def get(session: Session, group_id: str, *, lock: bool = False) -> Record | None:
    """With `lock`, other writers of the group wait until this transaction ends."""
    return next(iter(_records(session, _LOCKED if lock else _ONE, id=group_id)), None)


def lock_free(session: Session, ids: Sequence[str]) -> list[Record]:
    """Lock those of the groups that exist and that nobody else has locked."""
    return _records(session, _FREE, ids=ids)


def every(session: Session) -> list[Record]:
    return _records(session, _ALL.order_by(col(GroupRow.id)))


def _records(session: Session, query: Executable, **values: Any) -> list[Record]:
    session.flush()
    return [Record(*row) for row in session.connection().execute(query, values).all()]


def ensure(session: Session, group_id: str, now: datetime) -> Record:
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
