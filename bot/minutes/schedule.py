"""The scheduled post. The clock only wakes us: the group's row says what is due."""

from datetime import datetime, time, timedelta

from bot import groups
from bot.app import App
from bot.groups import Group
from bot.minutes.digest import digest
from bot.minutes.reader import HORIZON
from bot.minutes.release import release
from bot.minutes.view import Period
from bot.service.jobs import DIGESTS, Job, add_missing, digest_queue
from rules.workdays import is_workday
from storage import groups as stored_groups
from storage import jobs, messages

MINUTES_JOB = "minutes"
_LONGEST_BREAK = 15


def due_slot(group: Group, now: datetime) -> datetime | None:
    """The latest scheduled time up to now, if its post is still owed. Of several missed ones only that is made up."""
    schedule = group.config.schedule
    if not schedule.enabled or group.paused or not group.destinations:
        return None
    slots = (datetime.combine(now.date() - timedelta(days=back), schedule.time) for back in range(_LONGEST_BREAK))
    slot = next((slot for slot in slots if slot <= now and (schedule.days == "daily" or is_workday(slot.date()))), None)
    if slot is None or slot < group.scheduled_since:
        return None
    # A post dated ahead of the clock was made while the clock was wrong, and must not silence the days until then.
    posted = group.posted_day
    return None if posted and slot.date() <= posted <= now.date() + timedelta(days=1) else slot


def tick(app: App) -> None:
    due = [(group, slot) for group in groups.every(app) if (slot := due_slot(group, group.now(app)))]
    add_missing(app, [_job(group, slot) for group, slot in due])


def _job(group: Group, slot: datetime) -> jobs.NewJob:
    key = f"{MINUTES_JOB}:{group.id}:{slot:%Y-%m-%dT%H:%M}"
    return jobs.NewJob(key, MINUTES_JOB, DIGESTS, group_id=group.id, queue=digest_queue(group.id))


def post_minutes(app: App, job: Job) -> None:
    """Cover everything since the last post. A period in which nothing happened is closed without a post."""
    group = groups.load(app, job.group_id or "")
    now = group.now(app)
    slot = due_slot(group, now)  # the schedule may have changed since the job was added
    if slot is None:
        return
    with app.db.read() as session:
        uncovered = messages.uncovered(session, group, now)
    result = digest(app, group, _period(group, slot, now, uncovered), post_only=True) if uncovered else None
    with app.db.write() as session:
        if due_slot(groups.ensure(app, session, group.id), now) != slot:
            return
        if result and result.minutes.eventful:
            release(app, session, group, f"{MINUTES_JOB}:{group.id}:{slot.date()}", result.post, result.minutes.period)
        messages.mark_covered(session, group, list(uncovered))
        stored_groups.change(session, group.id, posted_day=slot.date(), posted_until=group.instant(now))


def _period(group: Group, slot: datetime, now: datetime, uncovered: dict[int, datetime]) -> Period:
    recent = {seq: moment for seq, moment in uncovered.items() if moment >= now - HORIZON}
    if group.posted_until and group.posted_until < now:
        start = max(group.posted_until + timedelta(microseconds=1), now - HORIZON)
    else:
        start = min([datetime.combine(slot.date(), time.min), *recent.values()])
    return Period(start, now, {seq: moment for seq, moment in recent.items() if moment < start}, slot.date())
