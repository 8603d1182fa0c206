"""Connections and transactions, on SQLite or PostgreSQL."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Engine, StaticPool, create_engine, event, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

__all__ = ["IN_MEMORY", "Database", "Session", "UnavailableError", "chunks", "is_postgres", "upsert"]

T = TypeVar("T")

IN_MEMORY = "sqlite://"
LOCK_WAIT_SECONDS = 10
_ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # they are chat text, and errors are logged
    "json_serializer": partial(json.dumps, ensure_ascii=False),
}


class UnavailableError(Exception):
    """The database cannot be used at present: it is down, locked, full or not ours. Nothing was committed."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.postgres = self.url.get_backend_name() == "postgresql"
        self.engine = _postgres_engine(self.url) if self.postgres else _sqlite_engine(self.url)
        # SQLite's own busy wait sleeps and polls. Threads of one process can queue more cheaply.
        self._writer = None if self.postgres else threading.RLock()

    @classmethod
    def open(cls, url: str) -> "Database":
        """Connect, and bring the schema up to date."""
        from storage.migrations import migrate

        database = cls(url)
        migrate(database)
        return database

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Session]:
        shared_connection = isinstance(self.engine.pool, StaticPool)
        with self._turn() if shared_connection else nullcontext(), self._session("BEGIN") as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits at the end of the block. Do not nest it, or call a model or platform inside."""
        with self._turn(), self._session("BEGIN IMMEDIATE") as session:
            yield session
            session.commit()

    @contextmanager
    def _session(self, sqlite_begin: str) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                if not self.postgres:
                    session.connection().exec_driver_sql(sqlite_begin)
                yield session
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            raise self._unavailable(getattr(error, "orig", error)) from error
        except exc.DatabaseError as error:
            if type(error) is exc.DatabaseError:  # how SQLite reports a damaged file
                raise self._unavailable(error.orig) from error
            raise

    def _turn(self) -> AbstractContextManager[object]:
        return self._holding(self._writer) if self._writer else nullcontext()

    @contextmanager
    def _holding(self, lock: "threading.RLock") -> Iterator[None]:
        if not lock.acquire(timeout=LOCK_WAIT_SECONDS):
            raise self._unavailable("database is locked")
        try:
            yield
        finally:
            lock.release()

    def _unavailable(self, cause: object) -> UnavailableError:
        place = f"{self.url.host or 'localhost'}/{self.url.database}" if self.postgres else self.url.database
        return UnavailableError(f"Cannot use the database {place}: {str(cause).strip().splitlines()[0]}")


def _parse(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (exc.ArgumentError, ValueError):
        parsed = URL.create("unknown")
    if parsed.get_backend_name() in ("postgresql", "postgres"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.drivername == "sqlite":
        return parsed.set(database=str(Path(parsed.database).expanduser())) if parsed.database else parsed
    raise UnavailableError("GUANJIA_DATABASE_URL must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def _postgres_engine(url: URL) -> Engine:
    arguments = {"connect_timeout": 5, "client_encoding": "utf8"}
    return create_engine(
        url, pool_pre_ping=True, pool_size=8, max_overflow=16, connect_args=arguments, **_ENGINE_OPTIONS
    )


def _sqlite_engine(url: URL) -> Engine:
    # With no isolation level the driver starts no transaction of its own, so we can say which kind we need.
    arguments = {"check_same_thread": False, "isolation_level": None, "timeout": LOCK_WAIT_SECONDS}
    if url.database in (None, "", ":memory:"):
        engine = create_engine(url, poolclass=StaticPool, connect_args=arguments, **_ENGINE_OPTIONS)
    else:
        _create_privately(Path(str(url.database)))
        engine = create_engine(url, pool_size=8, max_overflow=-1, connect_args=arguments, **_ENGINE_OPTIONS)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _create_privately(path: Path) -> None:
    """The file holds chat text and webhook keys, so only its owner may read it."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise UnavailableError(f"Cannot create the database {path}: {error.strerror}") from None


def is_postgres(session: Session) -> bool:
    return session.get_bind().dialect.name == "postgresql"


def upsert(session: Session, table: Any) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take an ON CONFLICT clause."""
    return postgresql.insert(table) if is_postgres(session) else sqlite.insert(table)


def chunks(values: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Slices short enough to be the parameters of one statement."""
    return (values[start : start + size] for start in range(0, len(values), size))
