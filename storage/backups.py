"""A backup is a SQLite database with our schema and one further table, whichever database it was taken of.

It carries its own revision, so a later release restores it by migrating a copy.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, create_engine, exc, inspect, text

from storage import copying
from storage.database import Database, Session
from storage.migrations import head

_MARK = "guanjia_backup"
_SQLITE = b"SQLite format 3\0"


class BackupError(Exception):
    """Nothing was changed."""


class NotEmptyError(BackupError):
    pass


@dataclass(frozen=True)
class Contents:
    made: datetime
    rows: dict[str, int]
    """By table."""


def write(database: Database, path: Path, now: datetime) -> None:
    """Fill an empty file with one snapshot. Writers carry on meanwhile, and the database is not migrated."""
    with database.read() as session:
        known = inspect(session.connection()).has_table("alembic_version")
        revision = session.scalar(text("SELECT version_num FROM alembic_version")) if known else None
    if revision is None:
        raise BackupError("The database holds nothing of guanjia's. Check GUANJIA_DATABASE_URL")
    if database.postgres and revision != head():
        raise BackupError(f"The database has schema {revision} and this guanjia has {head()}: use the release it runs")
    try:
        (_snapshot_postgres if database.postgres else _snapshot_sqlite)(database, path)
        with closing(sqlite3.connect(path, isolation_level=None)) as file:
            file.execute("PRAGMA journal_mode = DELETE")  # so that it is one file, which a read-only disk can hold
            file.execute(f"CREATE TABLE IF NOT EXISTS {_MARK} (made TEXT NOT NULL)")
            file.execute(f"INSERT OR REPLACE INTO {_MARK} (rowid, made) VALUES (1, ?)", [now.isoformat()])
    except sqlite3.DatabaseError as error:
        raise BackupError(f"The backup failed: {error}") from None


def _snapshot_sqlite(database: Database, path: Path) -> None:
    with closing(database.engine.raw_connection()) as connection:
        connection.cursor().execute("VACUUM INTO ?", [str(path)])


def _snapshot_postgres(database: Database, path: Path) -> None:
    with closing(_migrated(path)) as file, database.read() as source, file.write() as target:
        source.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"))
        copying.replace_all(source, target)


def restore(path: Path, database: Database, *, replace: bool) -> Contents:
    """Make the database hold what the backup holds, in one transaction."""
    made, revision = _examine(path)
    try:
        with _reading(path, revision) as source, database.write() as target:
            copying.lock_all(target)
            if not (replace or copying.is_empty(target)):
                raise NotEmptyError("The database is not empty")
            copying.replace_all(source, target)
            return Contents(made, copying.counts(target))
    except (exc.StatementError, ValueError) as error:
        # The driver's own words would quote the row.
        cause = type(getattr(error, "orig", error)).__name__
        raise BackupError(f"{path} holds a row that cannot be restored ({cause})") from None


def _examine(path: Path) -> tuple[datetime, str]:
    """When it was made, and its revision."""
    foreign = BackupError(f"{path} was not made by `guanjia backup`")
    with path.open("rb") as raw:
        if raw.read(len(_SQLITE)) != _SQLITE:
            raise foreign
    try:
        with closing(_read_only(path)) as file:
            if not file.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [_MARK]).fetchone():
                raise foreign
            # SQLite reads the missing end of a last page as zeros.
            (size,) = file.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
            if size != path.stat().st_size or file.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError
            made, revision = file.execute(f"SELECT made, version_num FROM {_MARK}, alembic_version").fetchone()
    except sqlite3.DatabaseError:
        raise BackupError(f"{path} is cut short or damaged") from None
    if revision > head():
        raise BackupError(f"{path} has schema {revision}, from a newer guanjia than this one: upgrade guanjia")
    return datetime.fromisoformat(made), revision


@contextmanager
def _reading(path: Path, revision: str) -> Iterator[Session]:
    """The backup at the present revision. The file itself is never written to."""
    with TemporaryDirectory(prefix="guanjia-") as folder:
        if revision != head():
            path = shutil.copyfile(path, Path(folder) / "older.db")
            _migrated(path).close()
        with closing(_read_only(path)) as file, Session(create_engine("sqlite://", creator=lambda: file)) as session:
            yield session


def _read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)


def _migrated(path: Path) -> Database:
    return Database.open(URL.create("sqlite", database=str(path.resolve())).render_as_string())
