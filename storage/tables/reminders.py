"""Reminders that members have set."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import SQLModel

from storage.tables.columns import document, instant, owned_by, serial


class ReminderRow(SQLModel, table=True):
    __tablename__ = "reminders"
    __table_args__ = (
        Index("reminders_by_number", "group_id", "number", unique=True),
        Index("reminders_by_time", "next_at"),
        {"sqlite_autoincrement": True},
    )

    id: int = serial()
    group_id: str = owned_by("groups.id")
    number: int
    """What the group calls it. It may be used again once this row has gone."""
    creator: int
    people: list[int] = document()
    """The members to remind. Empty for everyone."""
    text: str
    repeat: dict[str, Any] | None = document(nullable=True)
    next_at: datetime = instant()
