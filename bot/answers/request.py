"""What is said to the bot, and what it says back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from bot.delivery.destination import Destination
from bot.delivery.post import Post
from rules.members import Member
from rules.messages import Message


@dataclass(frozen=True)
class Request:
    text: str
    """Without the mention of the bot."""
    asker: Member
    """As the platform identified them, never as the text claims."""
    now: datetime
    """The group's local time: when the message was sent, or the clock for a request that is no message."""
    message: Message | None = None
    """The stored message, with its quote and what it replies to. None from the command line, API and console."""
    partial: bool = False
    """It came by a source that sees only what is said to the bot."""
    platform: str | None = None
    attachment: Mapping[str, Any] | None = None
    """A file that came with it, for `bot.channels.files.download`."""


@dataclass(frozen=True)
class PrivateRequest:
    """Said to the bot outside any group. It is answered, and not stored."""

    id: str
    platform: str
    sender_id: str
    text: str
    reply: Sequence[Destination]
    attachment: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Reply:
    post: Post
    """Its lines carry their evidence, and the members to call."""
    route: Literal["progress", "minutes", "todos", "lookup", "command", "open"]
    status: Literal["ok", "not_found", "failed"] = "ok"
    mode: Literal["rules", "model"] = "rules"
    sources: Sequence[str] = ()
    """The names of the documents used."""
