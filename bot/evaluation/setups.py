"""A configuration to evaluate, written as changes to the one in the environment."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bot.errors import UserError
from bot.groups.config import GroupConfig
from bot.minutes.scratch import Scratch, scratch
from bot.model import ModelSettings
from bot.settings import Settings

_NO_BUDGET = 10**12
_migrating = threading.Lock()  # Alembic keeps its state in globals


@dataclass(frozen=True)
class Setup:
    name: str
    settings: Settings
    model_settings: ModelSettings
    plain: bool = False
    """The whole chat goes into one unchecked prompt, in place of our pipeline."""

    @classmethod
    def parse(cls, name: str = "current") -> "Setup":
        """`name` joins with commas any of: current, rules, plain, model=NAME, prompts=FOLDER."""
        setup = cls(name, Settings.load(), ModelSettings.load())
        for change in name.replace("，", ",").split(","):
            setup = setup._changed(*(part.strip() for part in change.split("=", 1)))
        if (setup.plain or "prompts=" in name) and not setup.model:
            raise UserError(f"{name} needs a model: set GUANJIA_MODEL, or write {name},model=NAME")
        return setup

    @property
    def model(self) -> str | None:
        return self.model_settings.model

    def _changed(self, word: str, value: str | None = None) -> "Setup":
        match word, value:
            case "current", None:
                return self
            case "plain", None:
                return replace(self, plain=True)
            case ("rules", None) | ("model", str()) if value != "":
                models = {"model": value, "answer_model": None}
                return replace(self, model_settings=self.model_settings.model_copy(update=models))
            case "prompts", str(folder) if folder:
                if not any(Path(folder).expanduser().glob("*.txt")):
                    raise UserError(f"{folder} is not a folder that holds a prompt, such as minutes.txt")
                prompts = {"prompt_folder": Path(folder).expanduser()}
                return replace(self, settings=self.settings.model_copy(update=prompts))
        raise UserError(f"{self.name!r} is no configuration: use current, rules, plain, model=NAME or prompts=FOLDER")

    @contextmanager
    def place(self, config: GroupConfig) -> Iterator[Scratch]:
        """An empty group in memory, with no token budget to end the model's turn."""
        unlimited = config.model_copy(update={"daily_tokens": _NO_BUDGET})
        with ExitStack() as stack:
            with _migrating:
                place = stack.enter_context(scratch(self.settings, self.model_settings, unlimited))
            yield place
