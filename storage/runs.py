"""Stored runs."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import func, select
from sqlmodel import col

from storage.database import Session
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


def tokens_since(session: Session, group_id: str, since: datetime) -> int:
    total = func.sum(col(RunRow.prompt_tokens) + col(RunRow.completion_tokens))
    return session.scalar(select(total).where(col(RunRow.group_id) == group_id, col(RunRow.started) >= since)) or 0
