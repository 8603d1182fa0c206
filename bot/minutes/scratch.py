"""A chat in a database that lives only in memory: for minutes of a file, the demo and evaluation."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime

from bot import groups
from bot.app import App, Clock, system_clock
from bot.errors import UserError
from bot.groups import Group
from bot.groups.config import GroupConfig
from bot.intake import import_messages
from bot.minutes.view import Period
from bot.model import ModelSettings
from bot.settings import Settings
from rules.messages import Incoming
from storage import messages
from storage.database import IN_MEMORY, Database


@dataclass(frozen=True)
class Scratch:
    app: App
    group: Group

    def add(self, chat: Iterable[Incoming]) -> None:
        import_messages(self.app, self.group, chat)

    def whole(self, now: datetime | None = None) -> Period:
        """From the first message to the last, or to `now`."""
        with self.app.db.read() as session:
            span = messages.span(session, self.group)
        if span is None:
            raise UserError("The chat holds no messages")
        return Period(min(span[0], now or span[0]), now or span[1])


@contextmanager
def scratch(
    settings: Settings,
    model_settings: ModelSettings,
    config: GroupConfig,
    clock: Clock = system_clock,
    host: App | None = None,
) -> Iterator[Scratch]:
    """An empty group that can send nothing anywhere."""
    app = App(settings.model_copy(update={"alerts": []}), model_settings, Database.open(IN_MEMORY), clock, host)
    silent = config.model_copy(update={"name": config.name or "群聊", "destinations": [], "alerts": [], "review": None})
    try:
        yield Scratch(app, groups.configure(app, "chat", silent))
    finally:
        app.db.close()


def hosted(app: App) -> AbstractContextManager[Scratch]:
    """A scratch group for what the service reads outside any group: private messages and the console's previews."""
    return scratch(app.settings, app.model_settings, GroupConfig(), app.clock, app)
