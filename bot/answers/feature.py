"""What answers add to the service."""

from bot import intake
from bot.answers import settings
from bot.answers.mentions import answer_mention
from bot.api import ask
from bot.app import App
from bot.service.features import Feature


def _check_settings(app: App) -> None:
    settings.settings(app)


FEATURE = Feature(
    routers=[ask.router],
    jobs={intake.ANSWER_JOB: answer_mention},
    startups=[_check_settings],
    settings_sample=settings.SAMPLE,
)
