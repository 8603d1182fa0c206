"""What delivery adds to the service."""

from bot.delivery import outbox
from bot.service.features import Feature

FEATURE = Feature(jobs={outbox.SEND_JOB: outbox.send})
