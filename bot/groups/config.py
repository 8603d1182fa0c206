"""What an administrator can set for a group, as written in its TOML file."""

import datetime as dt
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from bot.delivery.destination import Destination
from bot.errors import UserError, explain
from bot.files import read_toml
from bot.settings import ZoneName
from storage.members import split_id


def _clock_time(value: object) -> object:
    """9:00 and １８：００ are times too."""
    if not isinstance(value, str | dt.time):
        raise ValueError('write a time of day, such as "18:00"')
    return re.sub(r"^(?=\d:)", "0", unicodedata.normalize("NFKC", value).strip()) if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def _member_id(written: str) -> str:
    """The platform may be typed with capitals, spaces or a full-width colon."""
    return re.sub(r"^([A-Za-z]+) ?[:：] ?", lambda prefix: f"{prefix[1].lower()}:", written)


ClockTime = Annotated[dt.time, BeforeValidator(_clock_time)]
Word = Annotated[str, Field(min_length=1, max_length=128, pattern=r"^[^\x00-\x1f]*$")]
Words = Annotated[list[Word], BeforeValidator(_listed), Field(max_length=2000)]
Ids = Annotated[Words, AfterValidator(lambda ids: [_member_id(written) for written in ids])]


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True, hide_input_in_errors=True
    )


class MemberConfig(Section):
    name: Word
    department: str | None = None
    aliases: Words = []
    id: Ids = []
    """One or several, each `platform:id` or bare for any platform. It makes mentions ring, and guards the name."""
    admin: bool = False
    left: bool = False


class Schedule(Section):
    enabled: bool = True
    time: ClockTime = dt.time(18)
    days: Literal["workdays", "daily"] = "workdays"


class Reminders(Section):
    enabled: bool = True
    private: bool = False
    """Sent to each owner alone, where a channel can do that."""
    start: ClockTime = dt.time(9, 30)
    end: ClockTime = dt.time(18)
    weekly_report: bool = True


class Review(Section):
    """Scheduled minutes go to a reviewer first."""

    destinations: list[Destination] = Field(min_length=1)
    release_after_minutes: int | None = Field(default=None, ge=1, le=1440)
    """Unset means that they wait for approval."""


class GroupConfig(Section):
    name: Word | None = None
    timezone: ZoneName | None = None
    glossary: Words = []
    members: list[MemberConfig] = Field(default=[], max_length=2000)
    admins: Words = []
    """Names of members, as another way to write `admin = true`."""
    schedule: Schedule = Schedule()
    destinations: list[Destination] = Field(default=[], max_length=10)
    alerts: list[Destination] = Field(default=[], max_length=10)
    review: Review | None = None
    reminders: Reminders = Reminders()
    routes: dict[Literal["progress", "minutes", "todos", "lookup"], Words] = {}
    """Further keywords for each kind of request."""
    todo_numbers: bool = True
    """Whether minutes show each todo's number."""
    mask_phones: bool = False
    daily_tokens: int | None = Field(default=None, ge=0)
    retention_days: int | None = Field(default=None, ge=1, le=36500)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names = {name for member in self.members for name in (member.name, *member.aliases)}
        if unknown := [name for name in self.admins if name not in names]:
            raise ValueError(f"admins names {unknown[0]}, who is not under [[members]]")
        ids = [known for member in self.members for known in member.id]
        holders = {known: member for member in self.members for known in member.id}
        shadowed = any(
            holders.get(split_id(known)[1], member) is not member for member in self.members for known in member.id
        )
        if shadowed or len(ids) != len(set(ids)):
            raise ValueError("two members have the same id")
        if self.schedule.time.tzinfo or self.reminders.start.tzinfo or self.reminders.end.tzinfo:
            raise ValueError("a time of day takes no offset: set timezone instead")
        return self

    @property
    def every_destination(self) -> list[Destination]:
        return [*self.destinations, *self.alerts, *(self.review.destinations if self.review else ())]

    def updated_by(self, other: "GroupConfig") -> "GroupConfig":
        """This configuration, with each top-level setting that `other` states replaced."""
        changes = other.model_dump(mode="json", include=other.model_fields_set)
        return parse_config(self.stored() | changes, "The group's configuration")

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def parse_config(values: dict[str, Any], where: str) -> GroupConfig:
    try:
        return GroupConfig.model_validate(values)
    except ValidationError as error:
        raise UserError(f"{where}: {explain(error)}") from None


def read_config(path: Path) -> GroupConfig:
    return parse_config(read_toml(path), str(path))
