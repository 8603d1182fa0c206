"""The limits, and the error of a call that one of them stops."""

from pydantic import Field

from bot.app import App
from bot.model import Failure, ModelError
from bot.settings import BaseConfig

SAMPLE = """\
# daily_tokens = 2000000    # for each group that sets no budget of its own; after that the rules take over
# model_calls = 64          # at once, over all processes; a quarter of them are kept for answers
"""


class Limits(BaseConfig):
    daily_tokens: int = Field(default=2_000_000, ge=0)
    model_calls: int = Field(default=64, ge=2, le=10_000)
    """At least two, since one is always kept for somebody who is waiting."""


class LimitError(ModelError):
    """The call was not made. Callers fall back as for a provider's limit, but the model is not to blame."""

    def __init__(self, text: str) -> None:
        super().__init__(Failure.RATE_LIMITED)
        self.args = (text,)


def limits(app: App) -> Limits:
    return app.once(_load)


def _load(_: App) -> Limits:
    return Limits.load()
