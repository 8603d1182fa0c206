"""Loading a group's messages. Recalled and omitted ones never come back from here."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, false, func, select, tuple_, update
from sqlmodel import col

from rules.messages import Message, Quote, in_order
from storage.database import Session, chunks
from storage.prepared import END, GROUP, LIMIT, START, fetch, listed
from storage.scope import Scope
from storage.tables.messages import MessageLinkRow, MessageRow, Reader, Role

_SEQ, _TIME = col(MessageRow.seq), col(MessageRow.time)
_FIELDS = ("seq", "external_id", "time", "author", "sender", "text", "reply_to", "mentions", "quote")
_COLUMNS = [getattr(MessageRow, name) for name in _FIELDS]
_REPLY_TO = itemgetter(_FIELDS.index("reply_to"))
_ALL = 2**31 - 1

_MINE = col(MessageRow.group_id) == GROUP
_SHOWN = col(MessageRow.hidden).is_(None)
_TALK = select(*_COLUMNS).where(_MINE, _SHOWN, col(MessageRow.role) == Role.TALK)
_BETWEEN = _TALK.where(_TIME.between(START, END))
_FIRST = _BETWEEN.order_by(_TIME, _SEQ).limit(LIMIT)
_FIRST_READ_BY = _FIRST.where(col(MessageRow.reader) == bindparam("reader"))
_LATEST = _TALK.where(_TIME <= END).order_by(_TIME.desc(), _SEQ.desc()).limit(LIMIT)
_BEFORE = _LATEST.where((_TIME < END) | (bindparam("seq") > _SEQ))
_AFTER = _TALK.where(_TIME >= START, (_TIME > START) | (bindparam("seq") < _SEQ)).order_by(_TIME, _SEQ).limit(LIMIT)
# Given the bare group column, SQLite prefers walking the group's whole index to the key.
_NAMED = (col(MessageRow.group_id).concat("") == GROUP) & _SEQ.in_(listed("seqs"))
_BY_SEQ = select(*_COLUMNS).where(_NAMED, _SHOWN)
_REFUSED = select(_SEQ).where(_MINE, col(MessageRow.reader) == Reader.REFUSED)
_READERS = _BETWEEN.with_only_columns(col(MessageRow.reader), func.count()).group_by(col(MessageRow.reader))
_PARTIAL = select(col(MessageRow.partial)).where(_MINE, _SHOWN, _TIME <= END).order_by(_TIME.desc()).limit(LIMIT)
_PARENTS = [
    select(col(table.external_id), col(table.seq)).where(
        col(table.group_id) == GROUP, col(table.external_id).in_(listed("ids"))
    )
    for table in (MessageLinkRow, MessageRow)
]


def between(session: Session, scope: Scope, start: datetime, end: datetime, limit: int | None = None) -> list[Message]:
    """The talk from `start` to `end`, both included."""
    return _load(session, scope, _FIRST, start=start, end=end, limit=_ALL if limit is None else limit)


def latest(session: Session, scope: Scope, until: datetime, limit: int) -> list[Message]:
    """The last talk up to a time, in time order."""
    return _load(session, scope, _LATEST, end=until, limit=limit)


def before(session: Session, scope: Scope, message: Message, limit: int) -> list[Message]:
    return _load(session, scope, _BEFORE, end=message.time, seq=message.seq, limit=limit)


def after(session: Session, scope: Scope, message: Message, limit: int) -> list[Message]:
    return _load(session, scope, _AFTER, start=message.time, seq=message.seq, limit=limit)


def by_seq(session: Session, scope: Scope, seqs: Collection[int]) -> dict[int, Message]:
    """Those of these messages that are the group's, requests to the bot included."""
    found = (_load(session, scope, _BY_SEQ, seqs=chunk) for chunk in chunks(list(seqs)))
    return {message.seq: message for part in found for message in part}


def read_by(
    session: Session, scope: Scope, reader: Reader, start: datetime, end: datetime, limit: int = _ALL
) -> list[Message]:
    """The earliest talk of a period that this reader was the last to read."""
    return _load(session, scope, _FIRST_READ_BY, reader=reader, start=start, end=end, limit=limit)


def refused(session: Session, scope: Scope) -> set[int]:
    """The messages that no prompt may hold."""
    return {seq for (seq,) in fetch(session, scope, _REFUSED)}


def readers(session: Session, scope: Scope, start: datetime, end: datetime) -> dict[Reader, int]:
    """How many of a period's messages each reader has read."""
    return {Reader(name): count for name, count in fetch(session, scope, _READERS, start=start, end=end)}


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
    flags = [partial for (partial,) in fetch(session, scope, _PARTIAL, end=until, limit=sample)]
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


def _visible(scope: Scope) -> ColumnElement[bool]:
    return (col(MessageRow.group_id) == scope.id) & _SHOWN


def _set(session: Session, scope: Scope, seqs: Sequence[int], **columns: Any) -> None:
    for chunk in chunks(seqs):
        statement = update(MessageRow).where(_NAMED).values(columns)
        session.connection().execute(statement, {"group": scope.id, "seqs": chunk})


def _load(session: Session, scope: Scope, query: Select[Any], **values: Any) -> list[Message]:
    rows = fetch(session, scope, query, **values)
    parents = _parents(session, scope, set(filter(None, map(_REPLY_TO, rows))))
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
    found = (fetch(session, scope, query, ids=chunk) for chunk in chunks(list(ids)) for query in _PARENTS)
    return {external_id: seq for rows in found for external_id, seq in rows}
