"""What private messages and the watch on silent sources add to the service."""

from bot import intake, watch
from bot.private.handler import answer_private
from bot.service.features import Feature

FEATURE = Feature(jobs={intake.PRIVATE_JOB: answer_private, watch.WATCH_JOB: watch.watch}, ticks=[watch.tick])
