"""The settings of answers."""

from pydantic import Field

from bot.app import App
from bot.settings import BaseConfig

SAMPLE = """\
# answer_timeout = 20       # seconds that an asker waits for the model, before the rules answer
# requests_per_hour = 120   # for each member of a group
"""


class AnswerSettings(BaseConfig):
    answer_timeout: float = Field(default=20, gt=0, allow_inf_nan=False)
    requests_per_hour: int = Field(default=120, ge=1)


def settings(app: App) -> AnswerSettings:
    return app.once(_load)


def _load(_: App) -> AnswerSettings:
    return AnswerSettings.load()
