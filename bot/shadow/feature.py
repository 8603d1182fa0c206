"""What the shadow run and the limits on model calls add to the service."""

from bot.guards.settings import SAMPLE as LIMITS_SAMPLE
from bot.service.features import Feature
from bot.shadow import work
from bot.shadow.settings import SAMPLE

FEATURE = Feature(loops=[work.work], startups=[work.check], settings_sample=LIMITS_SAMPLE + SAMPLE)
