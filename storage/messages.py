"""Loading a group's messages. Recalled and omitted ones never come back from here."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, false, func, select, tuple_, update
from sqlmodel import col

from rules.messages import Message, Quote, in_order
from storage.database import Session, chunks
from storage.scope import Scope
from storage.tables.messages import MessageLinkRow, MessageRow, Reader, Role

_SEQ, _TIME = col(MessageRow.seq), col(MessageRow.time)
_COLUMNS = [
    getattr(MessageRow, name)
    for name in ("seq", "external_id", "time", "author", "sender", "text", "reply_to", "mentions", "quote")
]


def between(session: Session, scope: Scope, start: datetime, end: datetime, limit: int | None = None) -> list[Message]:
    """The talk from `start` to `end`, both included."""
    return _load(session, scope, _talk(scope).where(_within(scope, start, end)).order_by(_TIME, _SEQ).limit(limit))


def latest(session: Session, scope: Scope, until: datetime, limit: int) -> list[Message]:
    """The last talk up to a time, in time order."""
    query = _talk(scope).where(scope.instant(until) >= _TIME)
    return _load(session, scope, query.order_by(_TIME.desc(), _SEQ.desc()).limit(limit))


def before(session: Session, scope: Scope, message: Message, limit: int) -> list[Message]:
    time = scope.instant(message.time)
    query = _talk(scope).where(time >= _TIME, (time > _TIME) | (message.seq > _SEQ))
    return _load(session, scope, query.order_by(_TIME.desc(), _SEQ.desc()).limit(limit))


def after(session: Session, scope: Scope, message: Message, limit: int) -> list[Message]:
    time = scope.instant(message.time)
    query = _talk(scope).where(time <= _TIME, (time < _TIME) | (message.seq < _SEQ))
    return _load(session, scope, query.order_by(_TIME, _SEQ).limit(limit))


def by_seq(session: Session, scope: Scope, seqs: Collection[int]) -> dict[int, Message]:
    """Those of these messages that are the group's, requests to the bot included."""
    query = select(*_COLUMNS).where(_owned(scope), col(MessageRow.hidden).is_(None))
    found = (_load(session, scope, query.where(_SEQ.in_(chunk))) for chunk in chunks(list(seqs)))
    return {message.seq: message for part in found for message in part}


def read_by(
    session: Session, scope: Scope, reader: Reader, start: datetime, end: datetime, limit: int | None = None
) -> list[Message]:
    """The earliest talk of a period that this reader was the last to read."""
    query = _talk(scope).where(col(MessageRow.reader) == reader, _within(scope, start, end))
    return _load(session, scope, query.order_by(_TIME, _SEQ).limit(limit))


def refused(session: Session, scope: Scope) -> set[int]:
    """The messages that no prompt may hold."""
    mine = col(MessageRow.group_id) == scope.id
    return set(session.scalars(select(_SEQ).where(mine, col(MessageRow.reader) == Reader.REFUSED)))


def readers(session: Session, scope: Scope, start: datetime, end: datetime) -> dict[Reader, int]:
    """How many of a period's messages each reader has read."""
    reader = col(MessageRow.reader)
    query = _talk(scope).with_only_columns(reader, func.count()).where(_within(scope, start, end)).group_by(reader)
    return {Reader(name): count for name, count in session.execute(query)}


def mark_read(session: Session, scope: Scope, seqs: Sequence[int], reader: Reader) -> None:
    _set(session, scope, seqs, reader=reader)


def uncovered(session: Session, scope: Scope, until: datetime) -> dict[int, datetime]:
    """By seq, the times of the messages that no scheduled post has dealt with."""
    query = select(_SEQ, _TIME).where(
        col(MessageRow.group_id) == scope.id, col(MessageRow.covered) == false(), scope.instant(until) >= _TIME
    )
    return {seq: scope.local(time) for seq, time in session.execute(query)}


def mark_covered(session: Session, scope: Scope, seqs: Sequence[int]) -> None:
    _set(session, scope, seqs, covered=True)


def partial_view(session: Session, scope: Scope, until: datetime, sample: int = 5) -> bool:
    """Whether the last messages all came from sources that see only what is said to the bot."""
    query = select(col(MessageRow.partial)).where(_visible(scope), scope.instant(until) >= _TIME)
    flags = session.scalars(query.order_by(_TIME.desc()).limit(sample)).all()
    return bool(flags) and all(flags)


def span(session: Session, scope: Scope) -> tuple[datetime, datetime] | None:
    """The times of the first and the last message."""
    query = select(_TIME).where(_visible(scope)).limit(1)
    first, last = session.scalar(query.order_by(_TIME)), session.scalar(query.order_by(_TIME.desc()))
    return (scope.local(first), scope.local(last)) if first and last else None


def everything(session: Session, scope: Scope, page: int = 2000) -> Iterator[MessageRow]:
    """Every row that is not hidden, in time order, a page at a time."""
    query = select(MessageRow).where(_visible(scope)).order_by(_TIME, _SEQ).limit(page)
    rows = session.scalars(query).all()
    while rows:
        yield from rows
        last = rows[-1]
        rows = session.scalars(query.where(last.time <= _TIME, tuple_(_TIME, _SEQ) > (last.time, last.seq))).all()


def _owned(scope: Scope) -> ColumnElement[bool]:
    """For rows named by seq. Given the bare column, SQLite prefers walking the group's whole index to the key."""
    return col(MessageRow.group_id).concat("") == scope.id


def _visible(scope: Scope) -> ColumnElement[bool]:
    return (col(MessageRow.group_id) == scope.id) & col(MessageRow.hidden).is_(None)


def _talk(scope: Scope) -> Select[Any]:
    return select(*_COLUMNS).where(_visible(scope), col(MessageRow.role) == Role.TALK)


def _within(scope: Scope, start: datetime, end: datetime) -> ColumnElement[bool]:
    return _TIME.between(scope.instant(start), scope.instant(end))


def _set(session: Session, scope: Scope, seqs: Sequence[int], **columns: Any) -> None:
    for chunk in chunks(seqs):
        statement = update(MessageRow).where(_owned(scope), _SEQ.in_(chunk))
        session.connection().execute(statement.values(columns))


def _load(session: Session, scope: Scope, query: Select[Any]) -> list[Message]:
    rows: Sequence[Any] = session.execute(query).all()
    parents = _parents(session, scope, {row.reply_to for row in rows if row.reply_to})
    messages = [
        Message(
            seq=seq,
            id=source_id(external_id),
            time=scope.local(time),
            author=author,
            sender=sender,
            text=text,
            reply_to=parents.get(reply_to),
            mentions=tuple(mentions or ()),
            quote=quote_of(scope, quote),
        )
        for seq, external_id, time, author, sender, text, reply_to, mentions, quote in rows
    ]
    return sorted(messages, key=in_order)


def source_id(external_id: str) -> str:
    """The id as its source wrote it. An import that reuses ids stores them with a suffix after a tab."""
    return external_id.partition("\t")[0]


def quote_of(scope: Scope, stored: dict[str, Any] | None) -> Quote | None:
    if not stored:
        return None
    time = scope.local(datetime.fromisoformat(stored["time"])) if stored["time"] else None
    return Quote(stored["text"], stored["sender"], time)


def _parents(session: Session, scope: Scope, ids: set[str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for chunk in chunks(list(ids)):
        for table in (MessageLinkRow, MessageRow):
            named = (col(table.group_id) == scope.id) & col(table.external_id).in_(chunk)
            found.update(session.execute(select(col(table.external_id), col(table.seq)).where(named)).all())
    return found
