"""What reminders add to the service."""

from bot import groups
from bot.app import App
from bot.reminders import deadlines, personal, weekly
from bot.service.features import Feature
from bot.service.jobs import add_missing


def tick(app: App) -> None:
    wanted = (subject.wanted(group, group.now(app)) for group in groups.every(app) for subject in (deadlines, weekly))
    add_missing(app, [job for job in wanted if job])


FEATURE = Feature(
    jobs={deadlines.DEADLINES_JOB: deadlines.remind, weekly.WEEKLY_JOB: weekly.post_weekly},
    ticks=[personal.tick, tick],
)
