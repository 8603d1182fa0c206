"""What metrics show. Each query reads an index's end or the unfinished jobs, however many messages are stored."""

from datetime import datetime

from sqlalchemy import func, select
from sqlmodel import col

from storage.database import Session
from storage.tables.messages import MessageRow
from storage.tables.work import JobRow, State


def newest_message(session: Session) -> tuple[int, datetime] | None:
    """The seq and time of the message that was stored last."""
    seq = col(MessageRow.seq)
    row = session.execute(select(seq, col(MessageRow.time)).order_by(seq.desc()).limit(1)).first()
    return (row.seq, row.time) if row else None


def due_jobs(session: Session, now: datetime) -> dict[str, tuple[int, datetime]]:
    """By lane, how many jobs wait although their time has come, and the earliest such time."""
    lane, run_at = col(JobRow.lane), col(JobRow.run_at)
    query = select(lane, func.count(), func.min(run_at)).where(col(JobRow.state) == State.WAITING, run_at <= now)
    return {name: (count, since) for name, count, since in session.execute(query.group_by(lane))}


def set_aside_for(session: Session, error: str) -> int:
    query = select(func.count()).where(col(JobRow.state) == State.FAILED, col(JobRow.error) == error)
    return session.scalar(query) or 0
