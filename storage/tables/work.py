"""What processes share to divide the work: jobs, leases, rate counts and small expiring values."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from storage.tables.columns import document, instant, owned_by, serial


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    """Set aside until somebody retries it."""


class JobRow(SQLModel, table=True):
    __tablename__ = "jobs"
    __table_args__ = (
        Index("jobs_by_key", "key", unique=True),
        Index("jobs_by_lane", "state", "lane", "run_at"),
        Index("jobs_by_queue", "queue", "state"),
        {"sqlite_autoincrement": True},
    )

    id: int = serial()
    key: str
    kind: str
    lane: str
    queue: str | None = None
    """Jobs of one queue run one at a time, oldest first."""
    group_id: str | None = owned_by("groups.id", nullable=True)
    payload: dict[str, Any] = document()
    state: str = State.WAITING
    created: datetime = instant()
    run_at: datetime = instant()
    """While it waits, when it may start. While it runs, when its lease ends. Afterwards, when it ended."""
    attempts: int = 0
    holder: str | None = None
    in_flight: bool = False
    """Something that cannot be taken back has begun, and its result is not recorded yet."""
    error: str | None = None


class LeaseRow(SQLModel, table=True):
    __tablename__ = "leases"

    name: str = Field(primary_key=True)
    holder: str
    until: datetime = instant()


class RateRow(SQLModel, table=True):
    """The recent uses of something that is limited."""

    __tablename__ = "rates"

    key: str = Field(primary_key=True)
    uses: list[float] = document()
    expires: datetime = instant()


class ValueRow(SQLModel, table=True):
    __tablename__ = "shared_values"

    key: str = Field(primary_key=True)
    group_id: str | None = owned_by("groups.id", nullable=True)
    value: dict[str, Any] = document()
    expires: datetime | None = instant(nullable=True)
