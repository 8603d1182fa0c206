"""What the API adds to the service."""

from bot.api import messages, minutes
from bot.service.features import Feature

FEATURE = Feature(routers=[messages.router, minutes.router])
