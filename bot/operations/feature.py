"""What operations add to the service."""

from bot.service.features import Feature

FEATURE = Feature()
