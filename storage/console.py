"""The console's administrators and their sign-ins."""

from datetime import datetime
from typing import Any

from sqlalchemy import delete, select, update
from sqlmodel import col

from storage.database import Session, upsert
from storage.tables.console import AdministratorRow, SignInRow
from storage.tables.work import RateRow, ValueRow

_NAME = col(AdministratorRow.name)


def names(session: Session, *, lock: bool = False) -> list[str]:
    query = select(_NAME).order_by(_NAME)
    return list(session.scalars(query.with_for_update() if lock else query))


def named(session: Session, name: str, *, lock: bool = False) -> AdministratorRow | None:
    query = select(AdministratorRow).where(col(AdministratorRow.name) == name)
    return session.scalar(query.with_for_update() if lock else query)


def add(session: Session, name: str, password_hash: str) -> bool:
    """Whether the name was free."""
    statement = upsert(session, AdministratorRow).values(name=name, password_hash=password_hash)
    return session.scalar(statement.on_conflict_do_nothing().returning(_NAME)) is not None


def set_password(session: Session, name: str, password_hash: str) -> bool:
    """It signs the administrator out everywhere. False if there is nobody of that name."""
    statement = update(AdministratorRow).where(col(AdministratorRow.name) == name).values(password_hash=password_hash)
    changed = session.connection().scalar(statement.returning(col(AdministratorRow.id)))
    session.connection().execute(delete(SignInRow).where(col(SignInRow.administrator_id) == changed))
    return changed is not None


def remove(session: Session, name: str) -> None:
    session.connection().execute(delete(AdministratorRow).where(col(AdministratorRow.name) == name))


def sign_in(session: Session, administrator_id: int, token_hash: str, now: datetime, expires: datetime) -> None:
    session.connection().execute(delete(SignInRow).where(col(SignInRow.expires) <= now))
    session.add(SignInRow(token_hash=token_hash, administrator_id=administrator_id, expires=expires))


def signed_in(session: Session, token_hash: str, now: datetime) -> str | None:
    """The administrator's name."""
    query = select(_NAME).join(SignInRow, col(SignInRow.administrator_id) == AdministratorRow.id)
    return session.scalar(query.where(col(SignInRow.token_hash) == token_hash, col(SignInRow.expires) > now))


def sign_out(session: Session, token_hash: str) -> None:
    session.connection().execute(delete(SignInRow).where(col(SignInRow.token_hash) == token_hash))


def forget_attempts(session: Session, key: str) -> None:
    """Undo what `shared.spend` has counted."""
    session.connection().execute(delete(RateRow).where(col(RateRow.key) == key))


def put_once(session: Session, key: str, value: dict[str, Any], group_id: str) -> None:
    """As `shared.put`, but the first value stays."""
    session.execute(upsert(session, ValueRow).values(key=key, value=value, group_id=group_id).on_conflict_do_nothing())


def lock_value(session: Session, key: str) -> None:
    """Other writers of this shared value wait until the transaction ends."""
    session.execute(select(col(ValueRow.key)).where(col(ValueRow.key) == key).with_for_update())
