"""Alembic migrations. Each is `versions/NNNN_subject.py`, with NNNN as its revision."""

import threading
import time
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from storage.database import Database, LockedError, UnavailableError

PATIENCE_SECONDS = 600
"""How long to wait for another process to finish migrating."""
_ALEMBIC = threading.Lock()
"""Alembic keeps global state, and threads make in-memory databases at the same time."""
_FOLDER = Path(__file__).parent
_LOCK = 0x67756A69  # any number, as long as every process uses the same


def head() -> str:
    return max(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def migrate(database: Database) -> None:
    """Bring the schema up to date in one transaction. Of processes that start together, one does it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return _upgrade(database)
        except LockedError:  # a new SQLite file also refuses, without a wait, while another process sets it up
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def _upgrade(database: Database) -> None:
    with database.read() as session:
        found = _revision(session.connection())
    if found == head():
        return
    if found and found > head():
        raise UnavailableError(f"The database has schema {found}, from a newer guanjia than this one: upgrade guanjia")

    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    with database.write() as session:
        if database.postgres:
            session.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _LOCK})
        config.attributes["connection"] = session.connection()
        with _ALEMBIC:
            command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
