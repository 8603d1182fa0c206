"""Copying everything from one database to another of the same revision, on either kind."""

from sqlalchemy import Table, delete, func, insert, literal, select, text

from storage import indexes
from storage.database import Session, is_postgres
from storage.tables import metadata

_ROWS_AT_ONCE = {"messages": 1000, "steps": 1000, "documents": 1, "shared_values": 10}
"""One document or pasted chat can take many megabytes."""
_USUAL_ROWS = 100
_PLUMBING = ("jobs", "leases", "rates", "shared_values")
"""What a service writes by merely running."""


def tables() -> list[Table]:
    """Each after those that it refers to."""
    return metadata().sorted_tables


def lock_all(session: Session) -> None:
    """Keep other writers out. On SQLite every write does."""
    if is_postgres(session):
        session.execute(text(f"LOCK TABLE {', '.join(table.name for table in tables())} IN EXCLUSIVE MODE"))


def is_empty(session: Session) -> bool:
    probes = (select(literal(1)).select_from(table).limit(1) for table in tables() if table.name not in _PLUMBING)
    return not any(session.scalar(probe) for probe in probes)


def counts(session: Session) -> dict[str, int]:
    return {table.name: session.scalar(select(func.count()).select_from(table)) or 0 for table in tables()}


def replace_all(source: Session, target: Session) -> None:
    for table in reversed(tables()):
        target.execute(delete(table))
    for table in tables():
        size = _ROWS_AT_ONCE.get(table.name, _USUAL_ROWS)
        found = source.connection().execute(select(table), execution_options={"yield_per": size})
        for rows in found.mappings().partitions():
            target.connection().execute(insert(table), [dict(row) for row in rows])
        if table.autoincrement_column is not None:
            _set_last_id(target, table, max(_last_id(source, table), _last_id(target, table)))
    indexes.copy(source, target)


def _last_id(session: Session, table: Table) -> int:
    """The highest ever given out. Evidence and job keys may still name rows that are gone."""
    if is_postgres(session):
        last = "CASE WHEN is_called THEN last_value ELSE last_value - 1 END"
        given = session.scalar(text(f"SELECT {last} FROM {_sequence(session, table)}"))
    else:
        given = session.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.name})
    return int(max(given or 0, session.scalar(select(func.max(table.autoincrement_column))) or 0))


def _set_last_id(session: Session, table: Table, last: int) -> None:
    if is_postgres(session):  # unlike setval, this is rolled back with the rest
        session.execute(text(f"ALTER SEQUENCE {_sequence(session, table)} RESTART WITH {last + 1}"))
    elif table.dialect_options["sqlite"]["autoincrement"]:
        values = {"name": table.name, "last": last}
        session.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        session.execute(text("INSERT INTO sqlite_sequence (name, seq) VALUES (:name, :last)"), values)


def _sequence(session: Session, table: Table) -> str:
    assert table.autoincrement_column is not None
    return str(session.scalar(select(func.pg_get_serial_sequence(table.name, table.autoincrement_column.name))))
