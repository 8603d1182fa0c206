"""Our own form of a message, as JSON lines and the HTTP API carry it. Every other layout is checked through it."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator
from pydantic_core import PydanticCustomError

from bot.importers.notes import BadRecordError, shown
from bot.importers.stamps import full_time
from bot.text import storable
from rules.messages import Incoming, Quote

MAX_TEXT = 100_000
MAX_NAME = 200
MAX_MENTIONS = 2000


def _text(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) in (int, float):
        return str(value)
    return storable(value).replace("\r\n", "\n") if isinstance(value, str) else value


def _name(value: object) -> object:
    value = _text(value)
    return " ".join(value.split()) if isinstance(value, str) else value


def _optional(value: object) -> object:
    value = _name(value)
    return None if value == "" else value


def _time(value: object) -> datetime:
    try:
        return full_time(value)
    except BadRecordError as error:
        raise PydanticCustomError("time", "{english}", {"english": error.english, "chinese": error.chinese}) from None


_Text = Annotated[str, Field(max_length=MAX_TEXT), BeforeValidator(_text)]
_Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME), BeforeValidator(_name)]
_Optional = Annotated[Annotated[str, Field(max_length=MAX_NAME)] | None, BeforeValidator(_optional)]
_Time = Annotated[datetime, BeforeValidator(_time)]


class QuoteIn(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    text: _Text
    sender: _Optional = None
    time: _Time | None = None


class MessageIn(BaseModel):
    """One chat message, or with `recalls` the withdrawal of one."""

    id: _Optional = Field(None, description="The source's own id. A known id is not stored again.")
    time: _Time = Field(description="ISO 8601 or an epoch. Without an offset, it is in the group's zone.")
    sender: _Name = Field(description="The display name.")
    text: _Text
    sender_id: _Optional = Field(None, description="The sender's platform id, which outlasts a change of name.")
    reply_to: _Optional = Field(None, description="The id of the message replied to.")
    mentions: list[_Name] = Field([], max_length=MAX_MENTIONS, description="Names or platform ids.")
    quote: QuoteIn | None = None
    recalls: _Optional = Field(None, description="The id of a message to withdraw. Such a record needs no text.")

    @model_validator(mode="before")
    @classmethod
    def _recall_needs_no_text(cls, record: Any) -> Any:
        if isinstance(record, dict) and record.get("recalls") and record.get("text") is None:
            return record | {"text": ""}
        return record

    @field_validator("mentions", mode="before")
    @classmethod
    def _one_or_no_mention(cls, value: object) -> object:
        return [] if value in (None, "") else [value] if isinstance(value, str) else value

    @field_validator("quote", mode="before")
    @classmethod
    def _bare_quote(cls, value: object) -> object:
        return None if value == "" else {"text": value} if isinstance(value, str) else value

    def incoming(self) -> Incoming:
        quote = Quote(self.quote.text, self.quote.sender, self.quote.time) if self.quote else None
        return Incoming(
            time=self.time,
            sender=self.sender,
            text=self.text,
            id=self.id,
            sender_id=self.sender_id,
            reply_to=self.reply_to,
            mentions=tuple(self.mentions),
            quote=quote,
            recalls=self.recalls,
        )


_FIELDS = {"id": "消息ID", "time": "时间", "sender": "发送人", "text": "内容", "quote": "引用"}
_FAULTS = {"missing": "缺少{}", "string_too_short": "{}是空的", "string_too_long": "{}太长", "too_long": "{}太多"}


def checked(fields: dict[str, Any]) -> Incoming:
    """The message with these fields, or a BadRecordError that names the first wrong one."""
    try:
        return MessageIn.model_validate(fields).incoming()
    except ValidationError as error:
        fault = error.errors()[0]
        name = shown(".".join(map(str, fault["loc"])))
        chinese = _FAULTS.get(fault["type"], "{}的格式不对").format(_FIELDS.get(name, name))
        raise BadRecordError(f"{name}: {fault['msg']}", fault.get("ctx", {}).get("chinese", chinese)) from None
