"""What reminders add to the service."""

from dataclasses import dataclass
from datetime import datetime

from bot import groups
from bot.app import App
from bot.reminders import deadlines, personal, weekly
from bot.service.features import Feature
from bot.service.jobs import add_missing


@dataclass
class _Looked:
    """The minute in which this process last went through the groups."""

    app: App
    minute: datetime | None = None


def tick(app: App) -> None:
    """Loading every group is the costly part, and once a minute is often enough for a daily or weekly post."""
    looked, minute = app.once(_Looked), app.clock().replace(second=0, microsecond=0)
    if looked.minute == minute:
        return
    wanted = (subject.wanted(group, group.now(app)) for group in groups.every(app) for subject in (deadlines, weekly))
    add_missing(app, [job for job in wanted if job])
    looked.minute = minute


FEATURE = Feature(
    jobs={deadlines.DEADLINES_JOB: deadlines.remind, weekly.WEEKLY_JOB: weekly.post_weekly},
    ticks=[personal.tick, tick],
)
