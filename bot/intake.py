"""The one way in for messages, from a channel, the API or a file."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import partial
from itertools import chain, islice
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
from storage.arrivals import Entry, Source, Stored
from storage.database import Session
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
    # SQLite has one writer anyway. On PostgreSQL a group that is locked must not hold up the others.
    line = group_id if app.db.postgres else None
    return app.once(_batcher).do(_Call(group_id, source, make), line)


def _batcher(app: App) -> Batcher[_Call, list[Stored | None]]:
    return Batcher(partial(_receive_together, app))


def _receive_together(app: App, calls: Sequence[_Call]) -> list[list[Stored | None]]:
    places: dict[tuple[str, Source], list[int]] = defaultdict(list)
    for place, call in enumerate(calls):
        places[call.group_id, call.source].append(place)
    results: dict[int, list[Stored | None]] = {}
    everything: list[Arrival] = []
    with app.db.write() as session:
        for (group_id, source), theirs in places.items():
            group = groups.ensure(app, session, group_id)
            batches = [calls[place].make(group) for place in theirs]
            results.update(zip(theirs, _receive_batches(app, session, group, source, batches), strict=True))
            everything.extend(chain(*batches))
    wake_answers(app, everything)
    return [results[place] for place in range(len(calls))]


def receive_private(app: App, request: PrivateRequest) -> None:
    """Commit the job that answers a private message. The text lives only in that job, until it is done."""
    payload = vars(request) | {"reply": [destination.model_dump(exclude_none=True) for destination in request.reply]}
    queue = f"{PRIVATE_JOB}:{request.platform}:{request.sender_id}"
    with app.db.write() as session:
        jobs.add(session, jobs.NewJob(f"{queue}:{request.id}", PRIVATE_JOB, ANSWERS, payload, queue=queue), app.clock())
    app.bells[ANSWERS].set()


def wake_answers(app: App, batch: Sequence[Arrival]) -> None:
    if any(arrival.reply is not None for arrival in batch):
        app.bells[ANSWERS].set()


def receive_in(
    app: App, session: Session, group: Group, source: Source, batch: Sequence[Arrival]
) -> list[Stored | None]:
    """As `receive`, in a transaction that has locked the group with `groups.ensure`."""
    return _receive_batches(app, session, group, source, [batch])[0]


def _receive_batches(
    app: App, session: Session, group: Group, source: Source, batches: Sequence[Sequence[Arrival]]
) -> list[list[Stored | None]]:
    """Store the batches at once, with the results that they would have had one after another."""
    parts = [_entries(app, group, batch) for batch in batches]
    stored = _store(app, session, group, source, list(chain(*parts)))
    answers = []
    for batch, entries in zip(batches, parts, strict=True):
        results = [stored.get(entry.id) if entry.message.recalls is None else None for entry in entries]
        for arrival, entry, result in zip(batch, entries, results, strict=True):
            if result and entry.role is Role.REQUEST and arrival.reply is not None and result.first_from_source:
                jobs.add(session, _answer_job(group, source, arrival, result.seq), app.clock())
        if group.paused:
            _omit_talk(session, group, entries, stored)
        pairs = zip(entries, results, strict=True)
        stored |= {entry.id: Stored(result.seq, new=False) for entry, result in pairs if result}
        answers.append(results)
    return answers


def _entries(app: App, group: Group, batch: Sequence[Arrival]) -> list[Entry]:
    names = _Names(group)
    return [
        Entry(names.of(arrival.message), arrival.message, _role(app, arrival.message, request=arrival.request))
        for arrival in batch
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
            stored = _store(app, session, group, source, entries)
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


def _store(app: App, session: Session, group: Group, source: Source, entries: Sequence[Entry]) -> dict[str, Stored]:
    """Lines without ids count as a source of their own, so that they are matched with the same words that have one."""
    numbered = [entry for entry in entries if entry.message.id is not None or entry.message.recalls is not None]
    bare = [entry for entry in entries if entry.message.id is None and entry.message.recalls is None]
    stored = arrivals.store(session, group, source, numbered, app.clock())
    return stored | arrivals.store(session, group, replace(source, name=UNNUMBERED), bare, app.clock())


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
