"""From what Feishu calls a message to what the core does."""

from dataclasses import dataclass
from datetime import timedelta

from bot.app import App
from bot.channels.feishu.content import text_of
from bot.channels.feishu.identity import Identity
from bot.channels.feishu.settings import USER_PREFIX
from bot.channels.feishu.wire import Said
from rules.messages import Incoming
from storage.arrivals import digest

FRESH = timedelta(minutes=30)
"""Feishu's retries after 15 seconds and 5 minutes are still answered. Those after 1 and 6 hours are only stored."""


@dataclass(frozen=True)
class Heard:
    """A member's message."""

    said: Said
    speaker: str
    text: str
    names: dict[str, str]
    """By open id, the members that it mentions. A mention is the only place where a message gives a name."""
    request: bool

    @property
    def incoming(self) -> Incoming:
        said = self.said
        return Incoming(said.time, self.speaker, self.text, said.id, self.speaker, said.parent_id, tuple(self.names))

    @property
    def fingerprint(self) -> str:
        """The same for a message that Feishu repeats under a new id."""
        return digest(f"{self.said.chat_id}|{self.speaker}|{self.said.create_time}|{self.text}")

    def fresh(self, app: App) -> bool:
        return app.clock() - self.said.time < FRESH


def hear(said: Said, bot: Identity) -> Heard | None:
    """None for what no member said, and for a message that was recalled before it reached us."""
    shown = {mention.key: bot.name if bot.is_called(mention) else mention.name for mention in said.mentions}
    text = text_of(said, {key: name for key, name in shown.items() if name})
    if not (said.speaker and text):
        return None
    names = {
        mention.id: mention.name
        for mention in said.mentions
        if mention.id and mention.id.startswith(USER_PREFIX) and mention.name and not bot.is_called(mention)
    }
    return Heard(said, said.speaker, text, names, request=any(map(bot.is_called, said.mentions)))
