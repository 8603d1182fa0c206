"""Keeping each group's members in step with the firm's directory and with the room's member list."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from bot import groups
from bot.app import App
from bot.channels.wecom import directory
from bot.channels.wecom.archive import rooms
from bot.channels.wecom.directory import Person
from bot.channels.wecom.private import APP
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import ARCHIVE, BOT, PLATFORM, id_at
from bot.delivery.senders import senders
from bot.groups import Group
from bot.service.jobs import DIGESTS, Job, add_missing
from storage import groups as stored_groups
from storage import jobs, members, shared
from storage.database import Session

DAILY_JOB = "wecom-daily"
SYNC_JOB = "wecom-sync"
_FRESH = timedelta(hours=12)
"""Somebody who is in many groups is asked about once a day."""


def tick(app: App) -> None:
    if directory.available(app) or settings(app).wecom_archive_secret:
        day = app.clock().astimezone(ZoneInfo(app.settings.timezone)).date()
        add_missing(app, [jobs.NewJob(f"{DAILY_JOB}:{day}", DAILY_JOB, DIGESTS)])


def fan_out(app: App, job: Job) -> None:
    add_missing(app, [new_job(group_id, job.key) for group_id in group_ids(app)])


def group_ids(app: App) -> list[str]:
    with app.db.read() as session:
        links = stored_groups.links(session)
    return sorted({link.group_id for link in links if link.source in (BOT.name, ARCHIVE.name)})


def new_job(group_id: str, occasion: str) -> jobs.NewJob:
    return jobs.NewJob(f"{SYNC_JOB}:{group_id}:{occasion}", SYNC_JOB, DIGESTS, group_id=group_id, queue=rooms.QUEUE)


def run(app: App, job: Job) -> None:
    sync(app, groups.load(app, job.group_id or ""))


def sync(app: App, group: Group, max_age: timedelta = _FRESH) -> None:
    with app.db.read() as session:
        room = id_at(session, group.id, ARCHIVE)
        ids = {account.id for account in senders(app)[APP].accounts(session, group).values()}
    present = rooms.describe(app, room) if room and settings(app).wecom_archive_secret else None
    people = directory.look_up(app, sorted(ids | set(present or ())), max_age)
    with app.db.write() as session:
        group = groups.ensure(app, session, group.id)
        _name(session, group, people)
        _mark_leavers(app, session, group, people, present)


def _name(session: Session, group: Group, people: dict[str, Person]) -> None:
    """Those who have not spoken yet become members too, so that a task can be given to them by name."""
    roster = members.People(session, group, PLATFORM)
    for person in people.values():
        if person.name and (roster.find(person.id) or not person.left):
            roster.identify(person.name, person.id, person.department)


def _mark_leavers(
    app: App, session: Session, group: Group, people: dict[str, Person], present: set[str] | None
) -> None:
    """Only those whom WeCom showed as gone are brought back, so an administrator's `left = true` stands."""
    key = f"wecom:members:{group.id}"
    before = shared.get(session, key, app.clock()) or {"seen": [], "gone": []}
    seen = set(before["seen"]) | (present or set())
    absent = seen - present if present else seen & set(before["gone"])
    gone = absent | {person.id for person in people.values() if person.left}
    member_of = {known: row.id for known, row in members.by_id(session, group, PLATFORM).items()}
    for user in gone | set(before["gone"]):
        if user in member_of:
            members.set_left(session, group, member_of[user], user in gone)
    shared.put(session, key, {"seen": sorted(seen), "gone": sorted(gone & member_of.keys())}, group_id=group.id)
