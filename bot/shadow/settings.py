"""Which candidate runs in shadow."""

from pathlib import Path

from bot.app import App
from bot.settings import BaseConfig

SAMPLE = """\
# shadow_model = "another-model"       # also reads each day's messages; see `guanjia runs shadow`
# shadow_prompt_folder = "candidate"   # the same, with this folder's minutes.txt
"""


class Candidate(BaseConfig):
    shadow_model: str | None = None
    """At the same endpoint as the live model."""
    shadow_prompt_folder: Path | None = None

    @property
    def named(self) -> bool:
        return bool(self.shadow_model or self.shadow_prompt_folder)


def candidate(app: App) -> Candidate:
    return app.once(_load)


def _load(_: App) -> Candidate:
    return Candidate.load()
