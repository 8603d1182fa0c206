"""The shapes in which Feishu gives a message. Events and history differ, and both become a `Said`."""

import json
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Any

from pydantic import AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from bot.channels.text import as_name


def _name(value: object) -> object:
    return as_name(value) if isinstance(value, str) else value or ""


def _either(*paths: str) -> AliasChoices:
    return AliasChoices(*(AliasPath(*path.split(".")) for path in paths))


Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,128}$")]
"""Safe in a URL's path, and as a group's id."""
OptionalId = Annotated[Id | None, BeforeValidator(lambda value: value or None)]
Name = Annotated[str, BeforeValidator(_name)]


class Mention(BaseModel):
    key: str
    """Its placeholder in the text."""
    id: OptionalId = Field(default=None, validation_alias=_either("id.open_id", "id"))
    name: Name = ""


class Sender(BaseModel):
    id: OptionalId = Field(default=None, validation_alias=_either("sender_id.open_id", "id"))
    sender_type: str = "user"


class Said(BaseModel):
    id: Id = Field(validation_alias="message_id")
    chat_id: Id
    chat_type: str = "group"
    sender: Sender
    create_time: int = Field(ge=0, lt=10**13)
    """In milliseconds."""
    kind: str = Field(validation_alias=_either("message_type", "msg_type"))
    raw: str = Field(default="", validation_alias=_either("content", "body.content"))
    parent_id: OptionalId = None
    thread_id: OptionalId = None
    mentions: Annotated[list[Mention], BeforeValidator(lambda value: value or [])] = []
    deleted: bool = False

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.create_time / 1000, UTC)

    @property
    def speaker(self) -> str | None:
        """The member who said it. None for a bot, ourselves included, and for the system's notices."""
        return self.sender.id if self.sender.sender_type == "user" and self.kind != "system" else None

    @cached_property
    def content(self) -> dict[str, Any]:
        """Empty for a message that has been recalled, whose content is no JSON."""
        try:
            content = json.loads(self.raw)
        except (ValueError, RecursionError):
            return {}
        return content if isinstance(content, dict) else {}
