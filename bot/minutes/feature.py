"""What minutes add to the service."""

from bot.minutes import release, schedule
from bot.service.features import Feature

FEATURE = Feature(
    jobs={schedule.MINUTES_JOB: schedule.post_minutes, release.RELEASE_JOB: release.release_when_due},
    ticks=[schedule.tick],
)
