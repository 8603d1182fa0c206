"""A period's minutes as the console shows them, and reading the messages that they still lack."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from uuid import uuid4

from bot import groups
from bot.app import App
from bot.delivery.post import Post
from bot.groups import Group
from bot.minutes.compose import compose
from bot.minutes.digest import digest
from bot.minutes.reader import HORIZON
from bot.minutes.view import Minutes, Period, view
from bot.service.jobs import DIGESTS, Job, digest_queue
from rules.ledger import Action, Item, Origin, Status
from storage import jobs, ledger, messages
from storage.database import Session
from storage.tables.messages import Reader
from storage.tables.work import State

READ_JOB = "console-read"


@dataclass(frozen=True)
class Backlog:
    day: date
    """The day whose minutes would read it."""
    unread: int
    busy: bool


def corrected(app: App, session: Session, group: Group, period: Period) -> tuple[Minutes, Post]:
    """As the period ended, but for what members have since rejected or reworded. It reads nothing new."""
    minutes = view(session, group, period, model_named=app.model is not None)
    present = ledger.items(session, group, [item.key for item in minutes.items])
    pairs = [(item, present.get(item.key, item)) for item in minutes.items]
    kept = [_reworded(item, latest) for item, latest in pairs if latest.status is not Status.WITHDRAWN]
    minutes = replace(minutes, items=kept)
    return minutes, compose(minutes)


def _reworded(item: Item, present: Item) -> Item:
    step = present.last(Action.REWORDED)
    return replace(item, text=present.text) if step and step.origin is Origin.MEMBER else item


def talk(session: Session, group: Group, first: date, last: date) -> int:
    """The number of messages on these days."""
    start, end = datetime.combine(first, time.min), datetime.combine(last, time.max)
    return sum(messages.readers(session, group, start, end).values())


def neighbours(session: Session, group: Group, period: Period, now: datetime) -> tuple[date | None, date | None]:
    """The nearest days with messages before and after."""
    instant = timedelta(microseconds=1)
    before = messages.latest(session, group, period.start - instant, 1)
    after = messages.between(session, group, period.end + instant, now, 1)
    return before[0].time.date() if before else None, after[0].time.date() if after else None


def backlog(session: Session, group: Group, until: datetime) -> Backlog:
    unread = messages.readers(session, group, until - HORIZON, until).get(Reader.NOBODY, 0)
    return Backlog(until.date(), unread, bool(unread) and _being_read(session, group, until.date()))


def _being_read(session: Session, group: Group, day: date) -> bool:
    live = (jobs.listed(session, state, kind=READ_JOB, group_id=group.id) for state in (State.WAITING, State.RUNNING))
    return any(job.payload.get("day") == day.isoformat() for found in live for job in found)


def ask_to_read(app: App, group: Group, day: date) -> None:
    key, payload = f"{READ_JOB}:{uuid4().hex}", {"day": day.isoformat()}
    with app.db.write() as session:
        if not _being_read(session, group, day):
            jobs.add(
                session, jobs.NewJob(key, READ_JOB, DIGESTS, payload, group.id, digest_queue(group.id)), app.clock()
            )
    app.bells[DIGESTS].set()


def read(app: App, job: Job) -> None:
    group, day = groups.load(app, job.group_id or ""), date.fromisoformat(job.payload["day"])
    digest(app, group, Period.of_days(day, day, group.now(app)))
