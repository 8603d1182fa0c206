"""The record of how each output was made."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from storage.tables.columns import document, instant, owned_by


class RunRow(SQLModel, table=True):
    __tablename__ = "runs"
    __table_args__ = (Index("runs_by_time", "group_id", "started"),)

    id: str = Field(primary_key=True)
    """The request id."""
    group_id: str = owned_by("groups.id")
    kind: str
    started: datetime = instant()
    seconds: float
    mode: str
    request: dict[str, Any] = document()
    """What was asked for: a period, or an asker and a text."""
    output: str
    calls: list[dict[str, Any]] = document()
    """For each model call: model, prompt version, prompt, reply or error, tokens and duration."""
    warnings: list[str] = document()
    prompt_tokens: int = 0
    completion_tokens: int = 0


class FeedbackRow(SQLModel, table=True):
    __tablename__ = "feedback"

    request_id: str = Field(primary_key=True)
    by: str = Field(primary_key=True)
    item: str = Field(primary_key=True)
    """Empty where it is about the whole output."""
    group_id: str = owned_by("groups.id")
    time: datetime = instant()
    via: str
    verdict: str
    comment: str
