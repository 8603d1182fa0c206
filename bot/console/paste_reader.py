"""The job that makes minutes of a paste in a database of its own, or stores it in the group that the user chose."""

import heapq
import io
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from threading import Event, Thread

from bot import groups
from bot.app import App
from bot.console import pastes
from bot.console.excerpts import excerpt
from bot.console.pastes import Paste, Result
from bot.groups import Group
from bot.groups.config import GroupConfig
from bot.importers import Chat, UnreadableChat, read_chat, read_text
from bot.intake import import_messages
from bot.minutes.digest import Digest, digest
from bot.minutes.reader import HORIZON
from bot.minutes.scratch import hosted
from bot.minutes.view import Period
from bot.service.jobs import Job
from rules.messages import Incoming
from storage import messages
from storage.tables.messages import Reader

MAX_MESSAGES = 5000
"""Minutes of a longer chat cover its last messages. Keeping it in a group stores them all."""
MAX_PROBLEMS = 200
REPORT_EVERY = 1000
REPORT_SECONDS = 0.5


def read_paste(app: App, job: Job) -> None:
    with app.db.read() as session:
        paste = pastes.find(app, session, job.payload["id"])
        if paste is None or paste.round != job.payload["round"] or not paste.busy:
            return
        data = pastes.data(app, session, paste)
    result = None
    try:
        if paste.group_id:
            _keep(app, paste, groups.load(app, paste.group_id), data)
        else:
            result = _preview(app, paste, data)
        paste.stage = "done"
    except UnreadableChat as error:
        paste.stage, paste.failure = "failed", error.chinese
    pastes.report(app, paste, result)


def _preview(app: App, paste: Paste, data: bytes) -> Result:
    with hosted(app) as place:
        chat, group = _open(paste, place.group, data), place.group
        numbered = enumerate(_counted(app, paste, chat))
        latest = heapq.nlargest(MAX_MESSAGES, numbered, key=lambda entry: (entry[1].time, entry[0]))
        count, said = paste.count, [message for _, message in sorted(latest)]
        if all(message.recalls for message in said):
            raise UnreadableChat("The chat holds no messages", "没有读到任何消息。")
        place.add(said)
        if chat.title:
            group = groups.configure(place.app, group.id, GroupConfig(name=chat.title[:128]))
        period = Period(min(message.time for message in said), max(message.time for message in said))
        post = _digest(app, paste, place.app, group, period, period.start).post
        with place.app.db.read() as session:
            sources = [[excerpt(session, group, line.evidence) for line in section.lines] for section in post.sections]
    return Result(
        post=post,
        sources=sources,
        title=chat.title,
        messages=count,
        minuted=len(said),
        assumptions=[made.chinese for made in chat.assumptions],
        # An assumption that can be overridden names the command line's option for it.
        guessed=[part for part in ("year", "date") if any(f"--{part}" in made.english for made in chat.assumptions)],
        problems=[problem.chinese for problem in chat.problems[:MAX_PROBLEMS]],
        more_problems=max(0, len(chat.problems) - MAX_PROBLEMS),
    )


def _keep(app: App, paste: Paste, group: Group, data: bytes) -> None:
    tally = import_messages(app, group, _counted(app, paste, _open(paste, group, data)))
    now = group.now(app)
    paste.stored, paste.last_day = (tally.new, tally.known), min(paste.last_day or now.date(), now.date())
    period = Period.of_days(paste.last_day, paste.last_day, now)
    _digest(app, paste, app, group, period, period.end - HORIZON)


def _open(paste: Paste, group: Group, data: bytes) -> Chat:
    read = partial(read_text, data.decode()) if paste.file_name is None else partial(read_chat, io.BytesIO(data))
    return read(now=group.local(paste.made), zone=group.zone, year=paste.year, day=paste.day)


def _counted(app: App, paste: Paste, chat: Chat) -> Iterator[Incoming]:
    paste.stage, paste.count, paste.total = "loading", 0, None
    for message in chat:
        if paste.count % REPORT_EVERY == 0:
            pastes.report(app, paste)
        paste.count += 1
        paste.last_day = max(paste.last_day or message.time.date(), message.time.date())
        yield message


def _digest(app: App, paste: Paste, home: App, group: Group, period: Period, since: datetime) -> Digest:
    """The minutes, made in `home`, while a second thread reports how many messages have been read."""
    finished = Event()

    def watch() -> None:
        while True:
            with home.db.read() as session:
                readers = messages.readers(session, group, since, period.end)
            paste.stage, paste.total = "reading", sum(readers.values())
            paste.count = paste.total - readers.get(Reader.NOBODY, 0)
            pastes.report(app, paste)
            if finished.wait(REPORT_SECONDS):
                return

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        return digest(home, group, period, since)
    finally:
        finished.set()
        watcher.join()
