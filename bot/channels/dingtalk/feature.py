"""What DingTalk adds to the service."""

from bot.service.features import Feature

FEATURE = Feature()
