"""What operations add to the service."""

from bot.operations import housekeeping, metrics, settings
from bot.service.features import Feature

FEATURE = Feature(
    routers=[metrics.router],
    jobs={housekeeping.HOUSEKEEPING_JOB: housekeeping.keep_house},
    ticks=[housekeeping.tick],
    settings_sample=settings.SAMPLE,
)
