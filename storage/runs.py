"""Stored runs."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import func, select
from sqlmodel import col

from storage.database import Session, chunks
from storage.tables.ledger import StepRow
from storage.tables.runs import RunRow


def save(session: Session, run: RunRow) -> None:
    session.merge(run)


def get(session: Session, request_id: str) -> RunRow | None:
    return session.get(RunRow, request_id)


def latest(
    session: Session, group_id: str | None = None, *, kind: str | None = None, limit: int = 50, offset: int = 0
) -> Sequence[RunRow]:
    query = select(RunRow)
    if group_id is not None:
        query = query.where(col(RunRow.group_id) == group_id)
    if kind is not None:
        query = query.where(col(RunRow.kind) == kind)
    return session.scalars(query.order_by(col(RunRow.started).desc()).limit(limit).offset(offset)).all()


def outlines(session: Session, group_id: str | None, since: datetime) -> Sequence[Any]:
    """The runs since a time, oldest first, without their prompts and output. `shown` says that there was output."""
    names = ("id", "group_id", "kind", "mode", "started", "seconds", "request", "prompt_tokens", "completion_tokens")
    query = select(*(getattr(RunRow, name) for name in names), (func.length(RunRow.output) > 0).label("shown"))
    if group_id is not None:
        query = query.where(col(RunRow.group_id) == group_id)
    return session.execute(query.where(col(RunRow.started) >= since).order_by(col(RunRow.started))).all()


def step_words(session: Session, group_id: str, ids: Sequence[int]) -> dict[int, tuple[str | None, str]]:
    """By id, the text and the deadline's words of those steps that are still stored, superseded or not."""
    query = select(col(StepRow.id), col(StepRow.text), col(StepRow.due)).where(col(StepRow.group_id) == group_id)
    return {
        row.id: (row.text, row.due["text"] if row.due else "")
        for chunk in chunks(ids)
        for row in session.execute(query.where(col(StepRow.id).in_(chunk)))
    }
