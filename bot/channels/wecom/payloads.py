"""What the bot is sent, which has the same form by callback and by long connection."""

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from bot.groups.group import GROUP_ID
from bot.importers.bodies import MEDIA
from bot.importers.native import MAX_NAME, MAX_TEXT
from bot.text import storable
from rules.messages import Quote


def _storable(value: object) -> object:
    return storable(value) if isinstance(value, str) else value


_Text = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(_storable)]
_Id = Annotated[str, Field(min_length=1, max_length=MAX_NAME), BeforeValidator(_storable)]


class _Model(BaseModel):
    model_config = ConfigDict(hide_input_in_errors=True, coerce_numbers_to_str=True)


class _Words(_Model):
    content: _Text = ""


class _File(_Model):
    url: _Text
    aeskey: _Text | None = None


class _Piece(_Model):
    msgtype: _Id
    text: _Words | None = None
    voice: _Words | None = None
    file: _File | None = None

    @property
    def words(self) -> str:
        """With the stand-ins that the archive's records get, so that the two texts agree."""
        said = self.text or self.voice
        return said.content if said else MEDIA.get(self.msgtype, "[其他消息]")


class _Mixed(_Model):
    msg_item: list[_Piece] = Field(default=[], max_length=200)


class _Content(_Piece):
    mixed: _Mixed | None = None

    @property
    def words(self) -> str:
        whole = "\n".join(piece.words for piece in self.mixed.msg_item) if self.mixed else super().words
        return whole.replace("\r\n", "\n").strip()[:MAX_TEXT]


class _Sender(_Model):
    userid: _Id


class Feedback(_Model):
    id: _Text
    type: int
    content: _Text = ""
    inaccurate_reason_list: list[int] = []


class _Event(_Model):
    eventtype: _Id
    feedback_event: Feedback | None = None


class _Stream(_Model):
    id: _Id


class Payload(_Content):
    """A message, an event, or a poll for a stream's text."""

    msgid: _Id | None = None
    chattype: _Text | None = None
    chatid: Annotated[str, Field(pattern=GROUP_ID)] | None = None
    sender: _Sender | None = Field(default=None, alias="from")
    response_url: _Text | None = None
    quote: _Content | None = None
    event: _Event | None = None
    stream: _Stream | None = None
    compat_info: object = None
    """There when WeCom's assistant or a channel calls the bot, which can look like a group's message."""

    @model_validator(mode="before")
    @classmethod
    def _empty_is_absent(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        return {key: value for key, value in fields.items() if value not in ("", {})}

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if self.is_message and not (self.msgid and self.sender and (self.chatid or self.chattype == "single")):
            raise ValueError("a message needs msgid, from.userid and, in a group, chatid")
        return self

    @property
    def is_message(self) -> bool:
        return self.msgtype not in ("event", "stream") and not self.compat_info

    @property
    def user(self) -> str:
        return self.sender.userid if self.sender else ""

    @property
    def group_chat(self) -> str | None:
        return None if self.chattype == "single" else self.chatid

    @property
    def event_type(self) -> str | None:
        return self.event.eventtype if self.event else None

    @property
    def quoted(self) -> Quote | None:
        return Quote(self.quote.words) if self.quote and self.quote.words else None

    @property
    def attachment(self) -> dict[str, str] | None:
        """In a group a file reaches the bot only by being quoted."""
        file = self.file or (self.quote.file if self.quote else None)
        return file.model_dump(exclude_none=True) if file else None
