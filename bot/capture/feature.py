"""What this subject adds to the service."""

from bot.service.features import Feature

FEATURE = Feature()
