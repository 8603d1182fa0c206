"""The hourly job that deletes what has expired."""

import logging
import time
from datetime import datetime, timedelta

from bot import groups
from bot.app import App
from bot.groups import Group
from bot.operations.settings import OperationsSettings
from bot.service.jobs import DIGESTS, Job, add_missing
from storage import groups as stored_groups
from storage import indexes, jobs, retention, shared
from storage.database import chunks

HOUSEKEEPING_JOB = "housekeeping"
PAST_THE_HOUR = timedelta(minutes=41)
"""Minutes are mostly due on the hour and the half hour."""
DONE_JOBS_KEPT = timedelta(days=16)
"""Their keys stop second posts, so this is longer than any post is made up for."""
SET_ASIDE_KEPT = timedelta(days=30)
SUSPECT_JUMP = timedelta(days=2)
PAUSE_SECONDS = 0.1
"""Between batches. SQLite has one writer, and another process only polls for its turn."""
_LOOKING_AHEAD = timedelta(minutes=15)
"""A run can read a message that is timed after the run's own start."""
_LAST_ROUND, _LAST_THOROUGH = "housekeeping:last", "housekeeping:thorough"
log = logging.getLogger(__name__)


def settings(_: App) -> OperationsSettings:
    return OperationsSettings.load()


def tick(app: App) -> None:
    hour = int((app.clock() - PAST_THE_HOUR).timestamp() // 3600)
    add_missing(app, [jobs.NewJob(f"{HOUSEKEEPING_JOB}:{hour}", HOUSEKEEPING_JOB, DIGESTS, queue=HOUSEKEEPING_JOB)])


def keep_house(app: App, _: Job) -> None:
    now = app.clock()
    if _clock_jumped(app, now):
        log.warning("The clock is days away from the last housekeeping, so nothing is deleted until the next hour")
        return
    with app.db.write() as session:
        shared.prune(session, now)
        retention.expire_sign_ins(session, now)
        retention.give_up_jobs(session, now - SET_ASIDE_KEPT)
        jobs.prune(session, now - DONE_JOBS_KEPT)
        thorough = shared.get(session, _LAST_THOROUGH, now) is None
    for group in groups.every(app):
        if group.config.retention_days:
            _expire(app, group, now - timedelta(days=group.config.retention_days))
        _clear_recalled(app, group)
        if thorough:
            _clear_prompts(app, group, end=now - timedelta(days=app.once(settings).prompt_days))
    if thorough:
        for _step in indexes.compact(app.db):
            time.sleep(PAUSE_SECONDS)
        with app.db.write() as session:
            shared.put(session, _LAST_THOROUGH, {}, expires=now + timedelta(days=1))


def _clock_jumped(app: App, now: datetime) -> bool:
    """A clock that is wrongly a year ahead would expire everything. This gives it until the next round to be set."""
    with app.db.write() as session:
        last = shared.get(session, _LAST_ROUND, now)
        shared.put(session, _LAST_ROUND, {"time": now.isoformat()})
    return last is not None and now - datetime.fromisoformat(last["time"]) > SUSPECT_JUMP


def _expire(app: App, group: Group, before: datetime) -> None:
    kinds = {
        "items": retention.expire_items,
        "topics": retention.expire_topics,
        "runs": retention.expire_runs,
        "messages": retention.expire_messages,
    }
    deleted = dict.fromkeys(kinds, 0)
    for name, expire in kinds.items():
        while True:
            with app.db.write() as session:
                count = expire(session, group, before) if stored_groups.get(session, group.id, lock=True) else 0
            deleted[name] += count
            if not count:
                break
            if deleted[name] > count:  # an ordinary hour takes one batch
                time.sleep(PAUSE_SECONDS)
    with app.db.write() as session:
        retention.give_up_jobs(session, before, group.id)
    if any(deleted.values()):
        log.info("Deleted what had passed the group's retention", extra={"fields": {"group": group.id} | deleted})


def _clear_recalled(app: App, group: Group) -> None:
    """A recalled text is gone, so it cannot be looked for. Every prompt that can have held it is cleared."""
    key = f"recalls-cleared:{group.id}"
    with app.db.read() as session:
        recalled = retention.recalled(session, group)
        cleared = set((shared.get(session, key, app.clock()) or {}).get("seqs", ()))
    if new := [moment for seq, moment in recalled.items() if seq not in cleared]:
        _clear_prompts(app, group, start=min(new) - _LOOKING_AHEAD)
        with app.db.write() as session:
            if stored_groups.get(session, group.id, lock=True):
                shared.put(session, key, {"seqs": sorted(recalled)}, group_id=group.id)


def _clear_prompts(app: App, group: Group, *, start: datetime | None = None, end: datetime | None = None) -> None:
    with app.db.read() as session:
        ids = retention.prompted(session, group, start, end)
    for chunk in chunks(ids, retention.RUNS_AT_ONCE):
        with app.db.write() as session:
            retention.clear_prompts(session, chunk)
