"""Storing messages once, however often and by however many sources they arrive."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import blake2b
from typing import Any

from sqlalchemy import case, insert, select, union_all
from sqlmodel import col

from rules.messages import Incoming, Quote
from storage import hiding, search
from storage.database import Session
from storage.members import People
from storage.scope import Scope
from storage.tables.messages import Hidden, MessageLinkRow, MessageRow, Reader, Role

TWIN_WINDOW = timedelta(seconds=90)
"""How far two sources may disagree on a message's time: a paste has no seconds, and a bot callback no time."""


@dataclass(frozen=True)
class Source:
    """A way by which messages arrive."""

    name: str
    """The namespace of its message ids and chat ids."""
    platform: str
    """The namespace of its member ids, which several sources can share."""
    partial: bool = False
    """It sees only what is said to the bot."""


@dataclass(frozen=True)
class Entry:
    """A message to store, under the id that its source knows it by."""

    id: str
    message: Incoming
    role: Role = Role.TALK
    covered: bool = False


@dataclass(frozen=True)
class Stored:
    seq: int
    new: bool
    first_from_source: bool = False
    """No redelivery, though another source may have brought the message first."""


def digest(text: str) -> str:
    return blake2b("".join(text.split()).encode(), digest_size=8).hexdigest()


def store(session: Session, scope: Scope, source: Source, entries: Sequence[Entry], now: datetime) -> dict[str, Stored]:
    """Store up to a few thousand entries and carry out the recalls among them. The caller holds the group's lock."""
    said: dict[str, Entry] = {}
    for entry in entries:
        if entry.message.recalls is None:
            said.setdefault(entry.id, entry)
    results = {key: Stored(seq, new=False) for key, (seq, _) in known(session, scope, source, list(said)).items()}
    if fresh := [entry for entry in said.values() if entry.id not in results]:
        people = People(session, scope, source.platform)
        rows = [_row(scope, source, people, entry, now) for entry in fresh]
        results |= _link_twins(session, scope, source, rows)
        results |= _insert(session, scope, [row for row in rows if row["external_id"] not in results])
    for entry in entries:
        if entry.message.recalls is not None:
            _recall(session, scope, source, entry.message.recalls, entry.message.time, now)
    return results


def known(session: Session, scope: Scope, source: Source, ids: Sequence[str]) -> dict[str, tuple[int, datetime | None]]:
    """The seq and local time of those of the source's ids that are stored already. A mere recall has no time."""
    if not ids:
        return {}
    time = case((col(MessageRow.author) != 0, col(MessageRow.time)))
    own = select(col(MessageRow.external_id), col(MessageRow.seq), time).where(
        col(MessageRow.group_id) == scope.id,
        col(MessageRow.external_id).in_(ids),
        col(MessageRow.source) == source.name,
    )
    further = (
        select(col(MessageLinkRow.external_id), col(MessageRow.seq), time)
        .join(MessageRow, col(MessageRow.seq) == MessageLinkRow.seq)
        .where(col(MessageLinkRow.group_id) == scope.id, col(MessageLinkRow.external_id).in_(ids))
        .where(col(MessageLinkRow.source) == source.name)
    )
    return {key: (seq, at and scope.local(at)) for key, seq, at in session.execute(union_all(own, further))}


def stored_at(session: Session, scope: Scope, seq: int) -> datetime | None:
    """The local time at which a message reached us."""
    query = select(col(MessageRow.stored_at)).where(col(MessageRow.group_id) == scope.id, col(MessageRow.seq) == seq)
    moment = session.scalar(query)
    return scope.local(moment) if moment else None


def _row(scope: Scope, source: Source, people: People, entry: Entry, now: datetime) -> dict[str, Any]:
    message = entry.message
    author = people.identify(message.sender, message.sender_id)
    mentioned = [row.id for name in message.mentions if (row := people.find(name))]
    return {
        "group_id": scope.id,
        "source": source.name,
        "external_id": entry.id,
        "time": scope.instant(message.time),
        "stored_at": now,
        "author": author.id,
        "sender": author.name if message.sender == message.sender_id else message.sender,
        "sender_id": message.sender_id,
        "text": message.text,
        "digest": digest(message.text),
        "reply_to": message.reply_to,
        "mentions": mentioned or None,
        "quote": _quote(scope, message.quote) if message.quote else None,
        "role": entry.role,
        "reader": Reader.NOBODY,
        "covered": entry.covered,
        "partial": source.partial,
    }


def _quote(scope: Scope, quote: Quote) -> dict[str, str | None]:
    time = scope.instant(quote.time).isoformat() if quote.time else None
    return {"text": quote.text, "sender": quote.sender, "time": time}


def _link_twins(session: Session, scope: Scope, source: Source, rows: list[dict[str, Any]]) -> dict[str, Stored]:
    """Match rows one to one with the same author's same words, stored from another source at about the same time."""
    claimed = select(col(MessageLinkRow.seq)).where(
        col(MessageLinkRow.seq) == MessageRow.seq, col(MessageLinkRow.source) == source.name
    )
    times = [row["time"] for row in rows]
    query = select(MessageRow).where(
        col(MessageRow.group_id) == scope.id,
        col(MessageRow.digest).in_({row["digest"] for row in rows}),
        col(MessageRow.time).between(min(times) - TWIN_WINDOW, max(times) + TWIN_WINDOW),
        col(MessageRow.source) != source.name,
        ~claimed.exists(),
    )
    candidates: dict[tuple[int, str], list[MessageRow]] = defaultdict(list)
    for other in session.scalars(query):
        candidates[other.author, other.digest].append(other)
    twins = {}
    for row in rows:
        alike = candidates.get((row["author"], row["digest"]), [])
        twin = min(alike, key=lambda other: abs(other.time - row["time"]), default=None)
        if twin and abs(twin.time - row["time"]) <= TWIN_WINDOW:
            alike.remove(twin)
            twin.partial &= source.partial
            key = row["external_id"]
            session.add(MessageLinkRow(group_id=scope.id, external_id=key, source=source.name, seq=twin.seq))
            twins[key] = Stored(twin.seq, new=False, first_from_source=True)
    return twins


def _insert(session: Session, scope: Scope, rows: list[dict[str, Any]]) -> dict[str, Stored]:
    if not rows:
        return {}
    statement = insert(MessageRow).returning(col(MessageRow.external_id), col(MessageRow.seq))
    seqs = dict(session.connection().execute(statement, rows).all())
    searchable = [
        (seqs[row["external_id"]], search.message_text(row["text"], row["quote"]))
        for row in rows
        if row["role"] == Role.TALK
    ]
    search.MESSAGES.add(session, scope, searchable)
    return {key: Stored(seq, new=True, first_from_source=True) for key, seq in seqs.items()}


def _recall(session: Session, scope: Scope, source: Source, external_id: str, time: datetime, now: datetime) -> None:
    if found := known(session, scope, source, [external_id]):
        hiding.hide(session, scope, found[external_id][0], Hidden.RECALLED)
        return
    # The message may yet arrive. This row makes its id a known one.
    session.add(
        MessageRow(
            group_id=scope.id,
            source=source.name,
            external_id=external_id,
            time=scope.instant(time),
            stored_at=now,
            author=0,
            sender="",
            text="",
            digest="",
            hidden=Hidden.RECALLED,
            covered=True,
        )
    )
