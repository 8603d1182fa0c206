"""Connections and transactions, on SQLite or PostgreSQL."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, exc, make_url
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

__all__ = ["IN_MEMORY", "Database", "LockedError", "Session", "UnavailableError", "chunks", "is_postgres", "upsert"]

T = TypeVar("T")

IN_MEMORY = "sqlite://"
LOCK_WAIT_SECONDS = 10
_SQLITE_LOCKED, _POSTGRES_LOCKED = "database is locked", "55P03"
_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "cache_size = -512",  # in kB. Each connection has its own, and empties it whenever another has written
    "cache_spill = 2000",  # in pages. A large transaction may keep more, and so writes each page once
)
_AFTER_COMMIT = "after_commit"
_ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,  # they are chat text, and errors are logged
    "json_serializer": partial(json.dumps, ensure_ascii=False),
}


class UnavailableError(Exception):
    """The database cannot be used at present: it is down, locked, full or not ours.

    Nothing was committed, unless the connection broke during the commit itself. So what is tried again must be safe to
    repeat.
    """


class LockedError(UnavailableError):
    """Somebody else has held a lock for too long."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.postgres = self.url.get_backend_name() == "postgresql"
        self.engine = _postgres_engine(self.url) if self.postgres else _sqlite_engine(self.url)
        # SQLite's own busy wait sleeps and polls. Threads of one process can queue more cheaply.
        self._writer = None if self.postgres else threading.RLock()
        self._locked_out = False
        """A writer has waited in vain for another process. The next ones only try, so that they do not pile up."""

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
        with self._turn() if shared_connection else nullcontext(), self._session(writing=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """A transaction that commits at the end of the block. Do not nest it, or call a model or platform inside."""
        with self._turn(), self._session(writing=True) as session:
            yield session
            session.commit()
        for act in session.info.get(_AFTER_COMMIT, ()):
            act()

    @contextmanager
    def _session(self, *, writing: bool) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                if writing and not self.postgres:
                    self._begin_writing(session.connection())
                elif not self.postgres:
                    session.connection().exec_driver_sql("BEGIN")
                yield session
        except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
            raise self._unavailable(getattr(error, "orig", error)) from error
        except exc.DatabaseError as error:
            if type(error) is exc.DatabaseError:  # how SQLite reports a damaged file
                raise self._unavailable(error.orig) from error
            raise

    def _begin_writing(self, connection: Connection) -> None:
        impatient, self._locked_out = self._locked_out, True
        if impatient:
            connection.exec_driver_sql("PRAGMA busy_timeout = 0")
        try:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._locked_out = False
        finally:
            if impatient:
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_WAIT_SECONDS * 1000:.0f}")

    def _turn(self) -> AbstractContextManager[object]:
        return self._holding(self._writer) if self._writer else nullcontext()

    @contextmanager
    def _holding(self, lock: "threading.RLock") -> Iterator[None]:
        if not lock.acquire(timeout=LOCK_WAIT_SECONDS):
            raise self._unavailable(_SQLITE_LOCKED)
        try:
            yield
        finally:
            lock.release()

    def _unavailable(self, cause: object) -> UnavailableError:
        place = f"{self.url.host or 'localhost'}/{self.url.database}" if self.postgres else self.url.database
        reason = str(cause).strip().splitlines()[0]
        locked = reason == _SQLITE_LOCKED or getattr(cause, "sqlstate", None) == _POSTGRES_LOCKED
        return (LockedError if locked else UnavailableError)(f"Cannot use the database {place}: {reason}")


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
    # Each end gives up on a machine that has vanished. Otherwise threads would hang, and its locks be held, for hours.
    silence = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 3}
    arguments = {"connect_timeout": 5, "client_encoding": "utf8", "tcp_user_timeout": 25_000} | silence
    settings = {f"tcp_{name}": value for name, value in silence.items()} | {"lock_timeout": LOCK_WAIT_SECONDS * 1000}
    pool = {"pool_pre_ping": True, "pool_size": 8, "max_overflow": 16, "pool_timeout": LOCK_WAIT_SECONDS}
    engine = create_engine(url, connect_args=arguments, **pool, **_ENGINE_OPTIONS)

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.execute("; ".join(f"SET {name} = {value:.0f}" for name, value in settings.items()))
        connection.commit()

    return engine


def _sqlite_engine(url: URL) -> Engine:
    # With no isolation level the driver starts no transaction of its own, so we can say which kind we need.
    arguments = {"check_same_thread": False, "isolation_level": None, "timeout": LOCK_WAIT_SECONDS}
    # Each connection keeps the statements that it has run, and one that inserts many rows takes megabytes.
    options = {"connect_args": arguments | {"cached_statements": 64}, "insertmanyvalues_page_size": 20}
    if url.database in (None, "", ":memory:"):
        engine = create_engine(url, poolclass=StaticPool, **options, **_ENGINE_OPTIONS)
    else:
        _create_privately(Path(str(url.database)))
        engine = create_engine(url, pool_size=8, max_overflow=-1, **options, **_ENGINE_OPTIONS)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        for pragma in _PRAGMAS:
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


def after_commit(session: Session, act: Callable[[], None]) -> None:
    session.info.setdefault(_AFTER_COMMIT, set()).add(act)


def be_impatient(session: Session) -> None:
    """On PostgreSQL, a lock that is not to be had in a moment now ends this transaction with LockedError."""
    session.connection().exec_driver_sql("SET LOCAL lock_timeout = '200ms'")


def upsert(session: Session, table: Any) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that can take an ON CONFLICT clause."""
    return postgresql.insert(table) if is_postgres(session) else sqlite.insert(table)


def chunks(values: Sequence[T], size: int = 5000) -> Iterator[Sequence[T]]:
    """Slices short enough to be the parameters of one statement."""
    return (values[start : start + size] for start in range(0, len(values), size))
