"""Stored feedback."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlmodel import col

from storage.database import Session
from storage.tables.runs import FeedbackRow


def save(session: Session, row: FeedbackRow) -> None:
    session.merge(row)


def of_run(session: Session, request_id: str) -> Sequence[FeedbackRow]:
    query = select(FeedbackRow).where(col(FeedbackRow.request_id) == request_id)
    return session.scalars(query.order_by(col(FeedbackRow.time))).all()


def since(session: Session, group_id: str | None, start: datetime) -> Sequence[FeedbackRow]:
    """What people have said since a time and not taken back, oldest first."""
    query = select(FeedbackRow).where(col(FeedbackRow.time) >= start, col(FeedbackRow.verdict) != "withdrawn")
    if group_id is not None:
        query = query.where(col(FeedbackRow.group_id) == group_id)
    return session.scalars(query.order_by(col(FeedbackRow.time), col(FeedbackRow.item))).all()
