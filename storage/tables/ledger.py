"""The ledger."""

from datetime import datetime
from typing import Any

from sqlalchemy import DateTime, Index
from sqlmodel import Field, SQLModel

from storage.tables.columns import document, instant, owned_by, serial


class StepRow(SQLModel, table=True):
    __tablename__ = "steps"
    __table_args__ = (
        Index("steps_by_item", "group_id", "kind", "number"),
        Index("steps_by_time", "group_id", "time"),
    )

    id: int = serial()
    group_id: str = owned_by("groups.id")
    kind: str
    number: int
    action: str
    time: datetime = instant()
    evidence: list[int] = document()
    origin: str
    by: int | None = None
    text: str | None = None
    owner: int | None = None
    due: dict[str, Any] | None = document(nullable=True)
    doubtful: bool = False
    superseded: bool = False
    """The model has reread the message, or a member has undone the step."""
    request_id: str | None = None


class ItemRow(SQLModel, table=True):
    """An index of the folded steps, for choosing which to load. A row stays for good, so no number is reused."""

    __tablename__ = "items"
    __table_args__ = (
        Index("items_by_status", "group_id", "kind", "status", "touched"),
        Index("items_by_touch", "group_id", "touched"),
    )

    group_id: str = owned_by("groups.id", primary_key=True)
    kind: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    status: str
    text: str
    owner: int | None = None
    touched: datetime = instant()
    due: datetime | None = Field(default=None, sa_type=DateTime)
    """An open item's last moment that is on time. Like the deadline itself, it is wall-clock time and not UTC."""


class TopicRow(SQLModel, table=True):
    __tablename__ = "topics"
    __table_args__ = (Index("topics_by_time", "group_id", "time"),)

    id: int = serial()
    group_id: str = owned_by("groups.id")
    title: str
    summary: str
    time: datetime = instant()
    evidence: list[int] = document()
    origin: str
