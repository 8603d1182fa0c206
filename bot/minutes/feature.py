"""What minutes add to the service."""

from bot.minutes import schedule
from bot.service.features import Feature

FEATURE = Feature(jobs={schedule.MINUTES_JOB: schedule.post_minutes}, ticks=[schedule.tick])
