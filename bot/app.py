"""What every part of the application is handed: settings, database, model and clock."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, TypeVar

from bot.model import ModelClient, ModelSettings
from bot.settings import Settings
from prompts import templates
from storage.database import Database, Session, after_commit

T = TypeVar("T")
Clock = Callable[[], datetime]
"""Returns an aware time."""


def system_clock() -> datetime:
    return datetime.now(UTC)


@dataclass
class App:
    settings: Settings
    model_settings: ModelSettings
    db: Database
    clock: Clock = system_clock
    host: "App | None" = None
    """For an application in memory, the service that it works for, whose limits on the model it is under."""
    bells: dict[str, threading.Event] = field(default_factory=lambda: defaultdict(threading.Event), init=False)
    """By lane. Setting one after a commit spares this process's workers their wait; they would find the job anyway."""
    _made: dict[object, Any] = field(default_factory=dict, init=False)
    _making: "threading.RLock" = field(default_factory=threading.RLock, init=False)

    @classmethod
    def open(cls, database_url: str | None = None) -> "App":
        """The application as the environment configures it, perhaps on another database."""
        settings, model_settings = Settings.load(), ModelSettings.load()
        return cls(settings, model_settings, Database.open(database_url or settings.database_url.get_secret_value()))

    @cached_property
    def model(self) -> ModelClient | None:
        """None unless the administrator has named a model."""
        return ModelClient(self.model_settings) if self.model_settings.model else None

    def template(self, name: str) -> templates.Template:
        return templates.load(name, self.settings.prompt_folder)

    def ring(self, session: Session, lane: str) -> None:
        """Set the lane's bell once this transaction has committed."""
        after_commit(session, self.bells[lane].set)

    def once(self, make: Callable[["App"], T]) -> T:
        """`make(app)`, made on first use and then kept: a subject's settings, a client with its token."""
        with self._making:
            if make not in self._made:
                self._made[make] = make(self)
            made: T = self._made[make]
            return made
