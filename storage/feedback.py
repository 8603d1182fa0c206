"""Stored feedback."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlmodel import col

from storage.database import Session
from storage.tables.runs import FeedbackRow


def save(session: Session, row: FeedbackRow) -> None:
    session.merge(row)


def of_run(session: Session, request_id: str) -> Sequence[FeedbackRow]:
    query = select(FeedbackRow).where(col(FeedbackRow.request_id) == request_id)
    return session.scalars(query.order_by(col(FeedbackRow.time))).all()
