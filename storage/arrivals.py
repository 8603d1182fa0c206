"""Storing messages once, however often and by however many sources they arrive."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import blake2b
from itertools import chain
from typing import Any

from sqlalchemy import Text, bindparam, case, insert, select, union_all, update
from sqlmodel import col

from rules.messages import Incoming, Quote
from storage import hiding, search, senders
from storage.database import Session
from storage.members import People
from storage.scope import Scope
from storage.senders import Claim, Sender
from storage.tables.groups import MemberRow
from storage.tables.messages import Hidden, MessageLinkRow, MessageRow, Reader, Role

TWIN_WINDOW = timedelta(seconds=90)
"""How far two sources may disagree on a message's time: a paste has no seconds, and a bot callback no time."""
FEW = 50
"""Up to so many messages of a group are looked up one by one more cheaply than its roster is loaded."""

# Building these statements costs more than running them.
_GROUP, _SOURCE = bindparam("group", type_=Text()), bindparam("source", type_=Text())
_IDS = bindparam("ids", type_=Text(), expanding=True)
_SAID_AT = case((col(MessageRow.author) != 0, col(MessageRow.time)))
_KNOWN = union_all(
    select(col(MessageRow.external_id), col(MessageRow.seq), _SAID_AT).where(
        col(MessageRow.group_id) == _GROUP, col(MessageRow.external_id).in_(_IDS), col(MessageRow.source) == _SOURCE
    ),
    select(col(MessageLinkRow.external_id), col(MessageRow.seq), _SAID_AT)
    .join(MessageRow, col(MessageRow.seq) == MessageLinkRow.seq)
    .where(col(MessageLinkRow.group_id) == _GROUP, col(MessageLinkRow.external_id).in_(_IDS))
    .where(col(MessageLinkRow.source) == _SOURCE),
)
_CLAIMED = select(col(MessageLinkRow.seq)).where(
    col(MessageLinkRow.seq) == MessageRow.seq, col(MessageLinkRow.source) == _SOURCE
)
_ALIKE = select(col(MessageRow.seq), col(MessageRow.author), col(MessageRow.digest), col(MessageRow.time)).where(
    col(MessageRow.group_id) == _GROUP,
    col(MessageRow.digest).in_(bindparam("digests", expanding=True)),
    col(MessageRow.time).between(bindparam("start"), bindparam("end")),
    col(MessageRow.source) != _SOURCE,
    ~_CLAIMED.exists(),
)
_INSERT = insert(MessageRow).returning(col(MessageRow.group_id), col(MessageRow.external_id), col(MessageRow.seq))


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
class Lot:
    """Up to a few thousand entries that one source brought for one group."""

    scope: Scope
    source: Source
    entries: list[Entry]


@dataclass(frozen=True)
class Stored:
    seq: int
    new: bool
    first_from_source: bool = False
    """No redelivery, though another source may have brought the message first."""


def digest(text: str) -> str:
    return blake2b("".join(text.split()).encode(), digest_size=8).hexdigest()


def store(session: Session, lots: Sequence[Lot], now: datetime) -> list[dict[str, Stored]]:
    """Store the lots as if in turn, and carry out the recalls in them. The caller holds their groups' locks."""
    firsts = {lot.scope.id: lot for lot in reversed(lots) if lot.entries}
    usual = _store_usual(session, [lot for lot in firsts.values() if _is_simple(lot.entries)], now)
    return [
        (firsts.get(lot.scope.id) is lot and usual.get(lot.scope.id)) or _store_lot(session, lot, now) for lot in lots
    ]


def _is_simple(entries: Sequence[Entry]) -> bool:
    if len(entries) > FEW or len({entry.id for entry in entries}) < len(entries):
        return False
    return not any(entry.message.mentions or entry.message.recalls is not None for entry in entries)


def _store_usual(session: Session, lots: Sequence[Lot], now: datetime) -> dict[str, dict[str, Stored]]:
    """Of lots of different groups, store those that hold only new messages from regular senders, all at once."""
    if not lots:
        return {}
    claims = [[_claim(lot, entry) for entry in lot.entries] for lot in lots]
    times = [lot.scope.instant(entry.message.time) for lot in lots for entry in lot.entries]
    authors = senders.of_new(session, list(chain(*claims)), min(times) - TWIN_WINDOW, max(times) + TWIN_WINDOW)
    rows = [
        (lot.scope, [_row(lot, entry, now, authors[claim]) for entry, claim in zip(lot.entries, theirs, strict=True)])
        for lot, theirs in zip(lots, claims, strict=True)
        if all(claim in authors for claim in theirs)
    ]
    return _insert(session, rows)


def _claim(lot: Lot, entry: Entry) -> Claim:
    said, source = entry.message, lot.source
    return Claim(
        lot.scope.id, source.name, entry.id, digest(said.text), source.platform, said.sender, said.sender_id or None
    )


def _store_lot(session: Session, lot: Lot, now: datetime) -> dict[str, Stored]:
    scope, source, entries = lot.scope, lot.source, lot.entries
    said: dict[str, Entry] = {}
    for entry in entries:
        if entry.message.recalls is None:
            said.setdefault(entry.id, entry)
    results = {key: Stored(seq, new=False) for key, (seq, _) in known(session, scope, source, list(said)).items()}
    if fresh := [entry for entry in said.values() if entry.id not in results]:
        people, rows = People(session, scope, source.platform), []
        for entry in fresh:
            author = people.identify(entry.message.sender, entry.message.sender_id)
            mentioned = [row.id for other in entry.message.mentions if (row := people.find(other))]
            rows.append(_row(lot, entry, now, author, mentioned))
        results |= _link_twins(session, scope, source, rows)
        results |= _insert(session, [(scope, [row for row in rows if row["external_id"] not in results])])[scope.id]
    for entry in entries:
        if entry.message.recalls is not None:
            _recall(session, scope, source, entry.message.recalls, entry.message.time, now)
    return results


def known(session: Session, scope: Scope, source: Source, ids: Sequence[str]) -> dict[str, tuple[int, datetime | None]]:
    """The seq and local time of those of the source's ids that are stored already. A mere recall has no time."""
    if not ids:
        return {}
    rows = session.connection().execute(_KNOWN, {"group": scope.id, "source": source.name, "ids": ids})
    return {key: (seq, at and scope.local(at)) for key, seq, at in rows}


def stored_at(session: Session, scope: Scope, seq: int) -> datetime | None:
    """The local time at which a message reached us."""
    query = select(col(MessageRow.stored_at)).where(col(MessageRow.group_id) == scope.id, col(MessageRow.seq) == seq)
    moment = session.scalar(query)
    return scope.local(moment) if moment else None


def _row(
    lot: Lot, entry: Entry, now: datetime, author: Sender | MemberRow, mentioned: list[int] | None = None
) -> dict[str, Any]:
    scope, source, message = lot.scope, lot.source, entry.message
    return {
        "group_id": scope.id,
        "source": source.name,
        "external_id": entry.id,
        "time": scope.instant(message.time),
        "stored_at": now,
        "author": author.id,
        "sender": author.name if message.sender == message.sender_id else message.sender,
        "sender_id": message.sender_id,
        "mentions": mentioned or None,
        "text": message.text,
        "digest": digest(message.text),
        "reply_to": message.reply_to,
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
    times = [row["time"] for row in rows]
    wanted: dict[str, Any] = {
        "group": scope.id,
        "source": source.name,
        "digests": list({row["digest"] for row in rows}),
    }
    wanted |= {"start": min(times) - TWIN_WINDOW, "end": max(times) + TWIN_WINDOW}
    candidates: dict[tuple[int, str], list[Any]] = defaultdict(list)
    for other in session.connection().execute(_ALIKE, wanted):
        candidates[other.author, other.digest].append(other)
    twins = {}
    for row in rows:
        alike = candidates.get((row["author"], row["digest"]), [])
        twin = min(alike, key=lambda other: abs(other.time - row["time"]), default=None)
        if twin and abs(twin.time - row["time"]) <= TWIN_WINDOW:
            alike.remove(twin)
            twins[row["external_id"]] = Stored(twin.seq, new=False, first_from_source=True)
    if twins:
        _link(session, scope, source, {key: twin.seq for key, twin in twins.items()})
    return twins


def _link(session: Session, scope: Scope, source: Source, seqs: dict[str, int]) -> None:
    links = [{"group_id": scope.id, "external_id": key, "source": source.name, "seq": seq} for key, seq in seqs.items()]
    session.connection().execute(insert(MessageLinkRow), links)
    if not source.partial:
        seen = col(MessageRow.seq).in_(seqs.values()) & col(MessageRow.partial)
        session.connection().execute(update(MessageRow).where(seen).values(partial=False))


def _insert(session: Session, rows: list[tuple[Scope, list[dict[str, Any]]]]) -> dict[str, dict[str, Stored]]:
    """The results are by group id."""
    stored: dict[str, dict[str, Stored]] = {scope.id: {} for scope, _ in rows}
    every = [row for _, theirs in rows for row in theirs]
    for group_id, key, seq in session.connection().execute(_INSERT, every).all() if every else ():
        stored[group_id][key] = Stored(seq, new=True, first_from_source=True)
    for scope, theirs in rows:
        searchable = [
            (stored[scope.id][row["external_id"]].seq, search.message_text(row["text"], row["quote"]))
            for row in theirs
            if row["role"] == Role.TALK
        ]
        search.MESSAGES.add(session, scope, searchable)
    return stored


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
    session.flush()
