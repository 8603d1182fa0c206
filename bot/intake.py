"""The one way in for messages, from a channel, the API or a file."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from itertools import islice
from typing import Any

from bot import groups
from bot.answers.request import PrivateRequest
from bot.app import App
from bot.batching import Batcher
from bot.delivery.destination import Destination
from bot.groups import Group
from bot.service.jobs import ANSWERS, answer_queue
from rules.mention import without_mention
from rules.messages import Incoming
from rules.own import is_own_post
from storage import arrivals, hiding, jobs
from storage.arrivals import Entry, Lot, Source, Stored
from storage.database import LockedError, Session, be_impatient
from storage.members import NO_PLATFORM
from storage.tables.messages import Hidden, Role

NATIVE = Source("native", platform=NO_PLATFORM)
"""The API and imported files share their ids, so a message sent both ways is stored once."""
UNNUMBERED = "unnumbered"
"""The source name of lines that have no id."""
ANSWER_JOB = "answer"
PRIVATE_JOB = "private"
BATCH = 1000
_FORWARDED = "[聊天记录]"
_Results = list[Stored | None]


@dataclass(frozen=True)
class Arrival:
    """A live message."""

    message: Incoming
    request: bool = False
    """It is addressed to the bot."""
    reply: Sequence[Destination] | None = None
    """Where a request's answer goes. None means no answer by this arrival: it is stale, or another source answers."""
    extras: dict[str, Any] = field(default_factory=dict)
    """Added to the answer job's payload: `attachment`, for a file that came with the request."""


@dataclass(frozen=True)
class _Call:
    group_id: str
    source: Source
    make: Callable[[Group], Sequence[Arrival]]


@dataclass(frozen=True)
class _Batch:
    group: Group
    source: Source
    arrivals: Sequence[Arrival]


@dataclass
class Tally:
    new: int = 0
    known: int = 0


def receive(app: App, group_id: str, source: Source, batch: Sequence[Arrival]) -> list[Stored | None]:
    """Commit live messages with the jobs that answer them, creating the group. A recall's result is None."""
    return receive_made(app, group_id, source, lambda _: batch)


def receive_made(
    app: App, group_id: str, source: Source, make: Callable[[Group], Sequence[Arrival]]
) -> list[Stored | None]:
    """As `receive`, for arrivals that depend on the group. Calls that come together share one commit."""
    call = _Call(group_id, source, make)
    if app.db.postgres and (results := app.once(_passing).do(call)) is not None:
        return results
    # SQLite has one writer anyway. On PostgreSQL a group that is locked must not hold up the others.
    return app.once(_waiting).do(call, group_id if app.db.postgres else None)


def _passing(app: App) -> Batcher[_Call, _Results | None]:
    """For all groups together. A call that would have to wait for a lock is passed over, and its result is None."""

    def receive_free(calls: Sequence[_Call]) -> list[_Results | None]:
        try:
            with app.db.write() as session:
                be_impatient(session)
                locked = groups.lock_free(app, session, {call.group_id for call in calls})
                results = iter(_receive_calls(app, session, locked, [c for c in calls if c.group_id in locked]))
        except LockedError:
            return [None] * len(calls)
        return [next(results) if call.group_id in locked else None for call in calls]

    return Batcher(receive_free)


def _waiting(app: App) -> Batcher[_Call, _Results]:
    def receive_all(calls: Sequence[_Call]) -> list[_Results]:
        with app.db.write() as session:
            ids = {call.group_id for call in calls}
            locked = groups.lock_free(app, session, ids)
            locked |= {group_id: groups.ensure(app, session, group_id) for group_id in ids - locked.keys()}
            return _receive_calls(app, session, locked, calls)

    return Batcher(receive_all)


def _receive_calls(app: App, session: Session, locked: dict[str, Group], calls: Sequence[_Call]) -> list[_Results]:
    batches = [_Batch(locked[call.group_id], call.source, call.make(locked[call.group_id])) for call in calls]
    return _receive_batches(app, session, batches)


def receive_private(app: App, request: PrivateRequest) -> None:
    """Commit the job that answers a private message. The text lives only in that job, until it is done."""
    payload = vars(request) | {"reply": [destination.model_dump(exclude_none=True) for destination in request.reply]}
    queue = f"{PRIVATE_JOB}:{request.platform}:{request.sender_id}"
    with app.db.write() as session:
        jobs.add(session, jobs.NewJob(f"{queue}:{request.id}", PRIVATE_JOB, ANSWERS, payload, queue=queue), app.clock())
        app.ring(session, ANSWERS)


def receive_in(
    app: App, session: Session, group: Group, source: Source, batch: Sequence[Arrival]
) -> list[Stored | None]:
    """As `receive`, in a transaction that has locked the group with `groups.ensure`."""
    return _receive_batches(app, session, [_Batch(group, source, batch)])[0]


def _receive_batches(app: App, session: Session, batches: Sequence[_Batch]) -> list[_Results]:
    """Store the batches at once, with the results that they would have had one after another."""
    parts = [_entries(app, batch) for batch in batches]
    lots: dict[tuple[str, Source], Lot] = {}
    for batch, entries in zip(batches, parts, strict=True):
        lots.setdefault((batch.group.id, batch.source), Lot(batch.group, batch.source, [])).entries.extend(entries)
    stored = dict(zip(lots, _store(app, session, list(lots.values())), strict=True))
    return [
        _follow_up(app, session, batch, entries, stored[batch.group.id, batch.source])
        for batch, entries in zip(batches, parts, strict=True)
    ]


def _follow_up(app: App, session: Session, batch: _Batch, entries: list[Entry], stored: dict[str, Stored]) -> _Results:
    """Do what the batch's messages call for. Later batches then find them in `stored` as known ones."""
    results = [stored.get(entry.id) if entry.message.recalls is None else None for entry in entries]
    for arrival, entry, result in zip(batch.arrivals, entries, results, strict=True):
        if result and entry.role is Role.REQUEST and arrival.reply is not None and result.first_from_source:
            jobs.add(session, _answer_job(batch.group, batch.source, arrival, result.seq), app.clock())
            app.ring(session, ANSWERS)
    if batch.group.paused:
        _omit_talk(session, batch.group, entries, stored)
    pairs = zip(entries, results, strict=True)
    stored |= {entry.id: Stored(result.seq, new=False) for entry, result in pairs if result}
    return results


def _entries(app: App, batch: _Batch) -> list[Entry]:
    names = _Names(batch.group)
    return [
        Entry(names.of(arrival.message), arrival.message, _role(app, arrival.message, request=arrival.request))
        for arrival in batch.arrivals
    ]


def import_messages(
    app: App,
    group: Group,
    messages: Iterable[Incoming],
    source: Source = NATIVE,
    *,
    covered_until: datetime | None = None,
    backfill: bool = False,
) -> Tally:
    """Store history, a batch at a time. It triggers nothing.

    What precedes `covered_until` is left out of the next post: by default, what precedes both today and the last post.
    A `backfill` is history that nobody handed over, so a paused group leaves it out as it does live talk.
    """
    tally, names, pending = Tally(), _Names(group), iter(messages)
    today = datetime.combine(group.now(app).date(), time.min)
    history_until = group.local(covered_until) if covered_until else min(today, group.posted_until or today)
    reused: dict[str, str] = {}
    while batch := list(islice(pending, BATCH)):
        entries = [
            Entry(names.of(message), message, _role(app, message), covered=group.local(message.time) < history_until)
            for message in batch
        ]
        with app.db.write() as session:
            paused = groups.ensure(app, session, group.id).paused
            entries = _tell_reused_ids_apart(session, group, source, entries, reused)
            (stored,) = _store(app, session, [Lot(group, source, entries)])
            if backfill and paused:
                _omit_talk(session, group, entries, stored)
        new = sum(result.new for result in stored.values())
        tally.new += new
        tally.known += sum(message.recalls is None for message in batch) - new
    return tally


class _Names:
    """Gives a line with no id one, from its sender, minute, text and occurrence."""

    def __init__(self, group: Group) -> None:
        self._group = group
        self._seen: Counter[int] = Counter()

    def of(self, message: Incoming) -> str:
        if message.id is not None:
            return message.id
        minute = self._group.local(message.time).isoformat(timespec="minutes")
        digest = arrivals.digest(f"{message.sender}|{minute}|{message.text}")
        key = int(digest, 16)  # half the memory of the string, for every line of a long file
        self._seen[key] += 1
        return f"p{digest}" if self._seen[key] == 1 else f"p{digest}-{self._seen[key]}"


def _role(app: App, message: Incoming, *, request: bool = False) -> Role:
    if message.sender == app.settings.bot_name:
        return Role.OWN
    # A request may point at a line of a post, or paste talk that has one in it. A whole post is ours all the same.
    *opening, _ = message.text.strip().split("\n", 2)
    if is_own_post("\n".join(opening) if request else message.text) and (not request or len(opening) == 2):
        return Role.OWN
    return Role.REQUEST if request or _mentions(message.text, app.settings.bot_name) else Role.TALK


def _mentions(text: str, bot_name: str) -> bool:
    """In history, what was said to the bot is no more talk than it was when it was live. A forwarded chat is talk."""
    if ("@" not in text and "＠" not in text) or text.startswith(_FORWARDED):
        return False
    return without_mention(text, [bot_name]) != without_mention(text, [])


def _omit_talk(session: Session, group: Group, entries: Sequence[Entry], stored: dict[str, Stored]) -> None:
    for entry in entries:
        if entry.role is Role.TALK and (result := stored.get(entry.id)) and result.new:
            hiding.hide(session, group, result.seq, Hidden.OMITTED)


def _store(app: App, session: Session, lots: Sequence[Lot]) -> list[dict[str, Stored]]:
    """Lines without ids count as a source of their own, so that they are matched with the same words that have one."""
    halves = []
    for lot in lots:
        numbered = [entry for entry in lot.entries if entry.message.id is not None or entry.message.recalls is not None]
        bare = [entry for entry in lot.entries if entry.message.id is None and entry.message.recalls is None]
        halves += [Lot(lot.scope, lot.source, numbered), Lot(lot.scope, replace(lot.source, name=UNNUMBERED), bare)]
    stored = arrivals.store(session, halves, app.clock())
    return [first | second for first, second in zip(stored[::2], stored[1::2], strict=True)]


def _tell_reused_ids_apart(
    session: Session, group: Group, source: Source, entries: list[Entry], reused: dict[str, str]
) -> list[Entry]:
    """Two files can both count from 1. An id that is taken by a message of another time names another message."""
    ids = [entry.id for entry in entries if entry.message.id is not None]
    times = {key: moment for key, (_, moment) in arrivals.known(session, group, source, ids).items()}
    result = []
    for entry in entries:
        message, moment = entry.message, group.local(entry.message.time)
        if message.reply_to in reused:
            message = replace(message, reply_to=reused[message.reply_to])
        if message.recalls in reused:
            message = replace(message, recalls=reused[message.recalls])
        first = times.setdefault(entry.id, moment) if message.id is not None and not message.recalls else None
        if first is None or abs(first - moment) <= arrivals.TWIN_WINDOW:
            result.append(replace(entry, message=message))
        else:
            reused[entry.id] = f"{entry.id}\t{moment:%Y%m%d%H%M}"
            result.append(replace(entry, id=reused[entry.id], message=message))
    return result


def _answer_job(group: Group, source: Source, arrival: Arrival, seq: int) -> jobs.NewJob:
    reply = [destination.model_dump(exclude_none=True) for destination in arrival.reply or ()]
    asker = arrival.message.sender_id or arrival.message.sender
    return jobs.NewJob(
        key=f"answer:{seq}",
        kind=ANSWER_JOB,
        lane=ANSWERS,
        payload={"seq": seq, "reply": reply, "platform": source.platform, "partial": source.partial} | arrival.extras,
        group_id=group.id,
        queue=answer_queue(group.id, asker),
    )
