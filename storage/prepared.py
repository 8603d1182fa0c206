"""Statements that are built once and given their values later. Building one takes longer than running it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import BindParameter, Executable, Integer, Text, bindparam

from storage.database import Session
from storage.scope import Scope
from storage.tables.columns import Instant

GROUP = bindparam("group", type_=Text())
START, END = bindparam("start", type_=Instant()), bindparam("end", type_=Instant())
LIMIT = bindparam("limit", type_=Integer())


def listed(name: str) -> BindParameter[Any]:
    """The values of an IN."""
    return bindparam(name, expanding=True)


def fetch(
    session: Session,
    scope: Scope,
    statement: Executable,
    start: datetime | None = None,
    end: datetime | None = None,
    **values: Any,
) -> Sequence[Any]:
    """The rows, with `GROUP` standing for the scope, and `START` and `END` for these local times."""
    values |= {"group": scope.id, "start": start and scope.instant(start), "end": end and scope.instant(end)}
    session.flush()
    return session.connection().execute(statement, values).all()
