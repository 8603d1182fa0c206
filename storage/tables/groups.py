"""Groups and their members."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from storage.tables.columns import document, instant, owned_by, serial


class GroupRow(SQLModel, table=True):
    __tablename__ = "groups"

    id: str = Field(primary_key=True)
    config: dict[str, Any] = document()
    title: str | None = None
    """What the chat calls itself, shown when the configuration gives no name."""
    home: dict[str, Any] | None = document(nullable=True)
    """The destination that the group's own channel offers, used when the configuration names none."""
    paused: bool = False
    ledger_version: int = 0
    scheduled_since: datetime = instant()
    """When the schedule was last changed. Nothing was due before."""
    posted_day: date | None = None
    posted_until: datetime | None = instant(nullable=True)


class GroupLinkRow(SQLModel, table=True):
    """The id of a group at one source."""

    __tablename__ = "group_links"

    source: str = Field(primary_key=True)
    external_id: str = Field(primary_key=True)
    group_id: str = owned_by("groups.id")


class MemberRow(SQLModel, table=True):
    __tablename__ = "members"
    __table_args__ = (Index("members_by_name", "group_id", "name"), {"sqlite_autoincrement": True})

    id: int = serial()
    group_id: str = owned_by("groups.id")
    name: str
    department: str | None = None
    aliases: list[str] = document()
    admin: bool = False
    left: bool = False
    configured: bool = False
    """An administrator chose the name, so a new display name becomes an alias."""


class MemberLinkRow(SQLModel, table=True):
    """The id of a member at one platform."""

    __tablename__ = "member_links"
    __table_args__ = (Index("member_links_by_id", "external_id"),)

    group_id: str = owned_by("groups.id", primary_key=True)
    external_id: str = Field(primary_key=True)
    """One from the configuration is kept as it was written, so it may be `platform:id`."""
    platform: str
    member_id: int = owned_by("members.id")
