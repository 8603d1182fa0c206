"""A chat message, as it arrives and as the rules see it once it is stored."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Quote:
    """Text that a message quotes. Most platforms give neither its author nor its time."""

    text: str
    sender: str | None = None
    time: datetime | None = None


@dataclass(frozen=True, slots=True)
class Incoming:
    """A message in its source's own terms. A time without an offset is in the group's zone."""

    time: datetime
    sender: str
    """The display name. Where the source has only an id, that id, given in `sender_id` too."""
    text: str
    id: str | None = None
    sender_id: str | None = None
    reply_to: str | None = None
    mentions: tuple[str, ...] = ()
    """Names or platform ids."""
    quote: Quote | None = None
    recalls: str | None = None
    """The id of a message that this record withdraws. Such a record is not itself a message."""


@dataclass(frozen=True, slots=True)
class Message:
    """A stored message. `time` is the group's wall-clock time, without an offset."""

    seq: int
    """Our own key for the message, which evidence refers to. It does not follow time order."""
    id: str
    """The source's own id, which is what output shows."""
    time: datetime
    author: int
    """The sender's member id."""
    sender: str
    """The sender's display name when the message was sent."""
    text: str
    reply_to: int | None = None
    """The `seq` of the message replied to."""
    mentions: tuple[int, ...] = ()
    """Members that the platform says were mentioned. Many sources only have `@name` in the text."""
    quote: Quote | None = None


def in_order(message: Message) -> tuple[datetime, int]:
    """Sort key: by time, then by arrival."""
    return message.time, message.seq
