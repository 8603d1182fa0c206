"""Backfill: reading what a group said before the bot joined, or while nobody was listening."""

from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel

from bot import groups, intake
from bot.app import App
from bot.channels.feishu import chats, files, roster
from bot.channels.feishu.api import Page, api
from bot.channels.feishu.errors import CONFIDENTIAL, HIDDEN_THREAD, FeishuError
from bot.channels.feishu.identity import Identity
from bot.channels.feishu.messages import FRESH, hear
from bot.channels.feishu.settings import PLATFORM, SOURCE, settings
from bot.channels.feishu.wire import Said
from bot.delivery.alerts import alert
from bot.groups import Group
from bot.service.jobs import DIGESTS, NotYet
from rules.messages import Incoming
from storage import arrivals, jobs, naming, shared
from storage.database import Session

HISTORY_JOB = "feishu-history"
PAGE_SIZE = 50
_CURSOR_KEPT = timedelta(days=30)


class Span(BaseModel):
    """A stretch of a group's history, in seconds as Feishu counts them."""

    start: int
    end: int
    missed: bool
    """It should have been heard live, so it belongs in the next post however long ago it was."""


class Cursor(BaseModel):
    """How far a span has been read. It is stored after each page."""

    chat_read: bool = False
    threads: list[str] = []
    """Those still to read. Their replies are not among the chat's own pages."""
    page_token: str | None = None


def ask_for(app: App, session: Session, group: Group, missed_since: datetime | None = None) -> None:
    """Have the history read up to now: from the start of an outage, or else as far back as the settings allow."""
    now, days = app.clock(), settings(app).feishu_backfill_days
    if days:
        earliest = now - timedelta(days=days)
        start = max(missed_since or earliest, earliest)
        span = Span(start=int(start.timestamp()), end=int(now.timestamp()), missed=missed_since is not None)
        occasion = f"missed:{missed_since.timestamp():.0f}" if missed_since else f"joined:{span.end}"
        chats.add_job(app, session, group, HISTORY_JOB, occasion, span.model_dump())


def backfill(app: App, group: Group, payload: dict[str, Any]) -> None:
    if group.paused:  # its members have asked not to be recorded
        return
    span = Span.model_validate(payload)
    key = f"feishu:cursor:{group.id}:{span.start}:{span.end}"
    with app.db.read() as session:
        cursor = Cursor.model_validate(shared.get(session, key, app.clock()) or {})
    while not cursor.chat_read or cursor.threads:
        page = _next_page(app, group, span, cursor)
        _store(app, group, span, [said for said in page.items or () if said.chat_id == group.id])
        cursor = _after(cursor, page)
        with app.db.write() as session:
            shared.put(session, key, cursor.model_dump(), group_id=group.id, expires=app.clock() + _CURSOR_KEPT)


def _next_page(app: App, group: Group, span: Span, cursor: Cursor) -> Page[Said]:
    allowance = settings(app).feishu_history_calls_per_day
    with app.db.write() as session:
        wait = shared.spend(session, HISTORY_JOB, app.clock(), allowance, timedelta(days=1))
    if wait:
        raise NotYet(wait)
    where: dict[str, Any] = (
        {"container_id_type": "thread", "container_id": cursor.threads[0]}
        if cursor.chat_read
        else {"container_id_type": "chat", "container_id": group.id, "start_time": span.start, "end_time": span.end}
    )
    try:
        return api(app).get(Page[Said], "im/v1/messages", page_size=PAGE_SIZE, page_token=cursor.page_token, **where)
    except FeishuError as error:
        if error.code == CONFIDENTIAL:
            alert(app, group, HISTORY_JOB, "这个群开启了保密模式，读不到历史消息。机器人在线时收到的消息照常记录。")
        elif error.code != HIDDEN_THREAD:
            raise
        return Page[Said]()


def _after(cursor: Cursor, page: Page[Said]) -> Cursor:
    token = page.next or None
    if cursor.chat_read:
        return Cursor(chat_read=True, threads=cursor.threads if token else cursor.threads[1:], page_token=token)
    roots = [said.thread_id for said in page.items or () if said.thread_id and not said.parent_id]
    return Cursor(chat_read=token is None, threads=[*cursor.threads, *roots], page_token=token)


def _store(app: App, group: Group, span: Span, page: list[Said]) -> None:
    recalls = [Incoming(said.time, "", "", recalls=said.id) for said in page if said.deleted]
    messages = []
    with app.db.write() as session:
        group = groups.ensure(app, session, group.id)
        bot = Identity(app, session)
        known = arrivals.known(session, group, SOURCE, [said.id for said in page])
        for said in page:
            heard = None if said.deleted or said.id in known else hear(said, bot)
            if said.deleted:
                files.forget(session, group.id, said.id)
            elif heard and heard.request and heard.fresh(app):
                _leave_for_retry(app, session, group, said)
            elif heard:
                naming.learn(session, group, PLATFORM, heard.names)
                files.remember(app, session, said)
                messages.append(heard.incoming)
    covered_until = datetime.fromtimestamp(span.start, UTC) if span.missed else None
    intake.import_messages(app, group, [*messages, *recalls], SOURCE, covered_until=covered_until, backfill=True)
    with app.db.write() as session:
        for speaker in sorted({message.sender for message in messages}):
            roster.ask_about(app, session, group, speaker, live=False)


def _leave_for_retry(app: App, session: Session, group: Group, said: Said) -> None:
    """Feishu may yet deliver this request, and it would go unanswered if history had stored it first. Look later."""
    second = said.create_time // 1000
    span = Span(start=second - 1, end=second + 1, missed=True)
    key = f"{HISTORY_JOB}:{group.id}:{said.id}"
    job = jobs.NewJob(key, HISTORY_JOB, DIGESTS, span.model_dump(), group.id, run_at=said.time + FRESH)
    jobs.add(session, job, app.clock())
