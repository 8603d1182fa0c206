"""Messages."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Index, column, false
from sqlmodel import Field, SQLModel

from storage.tables.columns import document, instant, owned_by, serial

_UNCOVERED = column("covered") == false()
_HIDDEN = column("hidden").is_not(None)


class Role(StrEnum):
    TALK = "talk"
    REQUEST = "request"
    """Said to the bot. It can be evidence of a command, but is neither minuted nor searched."""
    OWN = "own"
    """One of our posts, come back."""


class Reader(StrEnum):
    NOBODY = "nobody"
    RULES = "rules"
    MODEL = "model"
    REFUSED = "refused"
    """The model's provider refused it, so the rules' reading stands and no prompt holds it again."""


class Hidden(StrEnum):
    RECALLED = "recalled"
    OMITTED = "omitted"
    """Left out at a member's wish. Unlike a recall, this keeps the text and can be undone."""


class MessageRow(SQLModel, table=True):
    __tablename__ = "messages"
    __table_args__ = (
        Index("messages_by_id", "group_id", "external_id", "source", unique=True),
        Index("messages_by_time", "group_id", "time"),
        Index("messages_by_digest", "group_id", "digest", "time"),
        Index("messages_by_reader", "group_id", "reader", "time"),
        Index("messages_uncovered", "group_id", "time", sqlite_where=_UNCOVERED, postgresql_where=_UNCOVERED),
        Index("messages_hidden", "group_id", "hidden", sqlite_where=_HIDDEN, postgresql_where=_HIDDEN),
        {"sqlite_autoincrement": True},
    )

    seq: int = serial()
    group_id: str = owned_by("groups.id")
    source: str
    external_id: str
    time: datetime = instant()
    stored_at: datetime = instant()
    """Long after `time` for imported history."""
    author: int
    """A member id. 0 where a recall arrived ahead of its message."""
    sender: str
    sender_id: str | None = None
    text: str
    digest: str
    """A hash of the text, for knowing the same words when they arrive by another source."""
    reply_to: str | None = None
    """The source's id. It is resolved on loading, as a reply can arrive before its parent."""
    mentions: list[int] | None = document(nullable=True)
    quote: dict[str, Any] | None = document(nullable=True)
    role: str = Role.TALK
    reader: str = Reader.NOBODY
    hidden: str | None = None
    covered: bool = False
    """A scheduled post has dealt with it."""
    partial: bool = False
    """Its source sees only what is said to the bot."""


class MessageLinkRow(SQLModel, table=True):
    """A further id of a message that arrived by several sources."""

    __tablename__ = "message_links"
    __table_args__ = (Index("message_links_by_seq", "seq"),)

    group_id: str = owned_by("groups.id", primary_key=True)
    external_id: str = Field(primary_key=True)
    source: str = Field(primary_key=True)
    seq: int = owned_by("messages.seq")
