"""Looking at leases without taking a write lock."""

from datetime import datetime

from sqlalchemy import select
from sqlmodel import col

from storage.database import Session
from storage.shared import in_force
from storage.tables.work import LeaseRow


def held(session: Session, prefix: str, now: datetime) -> set[str]:
    """The names with this prefix that somebody holds."""
    name = col(LeaseRow.name)
    return set(session.scalars(select(name).where(name.startswith(prefix, autoescape=True), in_force(now))))
