"""Vector indexes: pgvector on PostgreSQL, and sqlite-vec in a file beside a SQLite database.

They are derived data, outside the migrations and backups. Like a full-text index, they propose keys and no more.
"""

import json
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import StrEnum
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Select, exc, func, select, text
from sqlmodel import col

from storage.database import Database, Session, UnavailableError
from storage.tables.documents import DocumentRow, PassageRow
from storage.tables.messages import MessageRow, Reader, Role

Vector = Sequence[float]
SHARED = "/"
"""The shelf of shared documents. Every other shelf is a group's id, which holds no slash."""
SHORTEST_MESSAGE = 6


class Corpus(StrEnum):
    MESSAGES = "message"
    PASSAGES = "passage"


class Entry(NamedTuple):
    key: int
    shelf: str
    text: str


def entries(session: Session, corpus: Corpus, after: int, limit: int) -> list[Entry]:
    """The next rows that should have a vector."""
    query: Select[int, str, str]
    if corpus is Corpus.MESSAGES:
        key = col(MessageRow.seq)
        query = select(key, col(MessageRow.group_id), col(MessageRow.text)).where(
            col(MessageRow.hidden).is_(None),
            col(MessageRow.role) == Role.TALK,
            col(MessageRow.reader) != Reader.REFUSED,
            func.length(col(MessageRow.text)) >= SHORTEST_MESSAGE,
        )
    else:
        key = col(PassageRow.id)
        words = col(PassageRow.section) + " " + col(PassageRow.text)
        query = select(key, func.coalesce(col(DocumentRow.group_id), SHARED), words).join(DocumentRow)
    return [Entry(*row) for row in session.execute(query.where(key > after).order_by(key).limit(limit))]


class VectorIndex(ABC):
    """One model's vectors. A corpus's table is made with its first vector, and that drops any other model's."""

    def __init__(self, model: str) -> None:
        self._mark = blake2b(model.encode(), digest_size=4).hexdigest()

    def add(self, corpus: Corpus, new: Sequence[Entry], vectors: Sequence[Vector]) -> None:
        table = self._table(corpus)
        if table not in (existing := self._tables(corpus)):
            for other in existing:
                self._drop(other)
            self._create(table, len(vectors[0]))
        rows = zip(new, vectors, strict=True)
        self._insert(table, [{"key": e.key, "shelf": e.shelf, "vector": json.dumps(list(v))} for e, v in rows])

    def nearest(self, corpus: Corpus, shelves: Sequence[str], vector: Vector, limit: int) -> list[int]:
        if not self._exists(corpus):
            return []
        statement, values = self._search(self._table(corpus)), {"vector": json.dumps(list(vector)), "limit": limit}
        found = [row for shelf in shelves for row in self._run(statement, [values | {"shelf": shelf}])]
        return [key for key, _ in sorted(found, key=lambda row: row[1] or 0)[:limit]]

    def keys(self, corpus: Corpus, after: int, until: int) -> set[int]:
        statement = f"SELECT rowid FROM {self._table(corpus)} WHERE rowid > :after AND rowid <= :until"
        rows = self._run(statement, [{"after": after, "until": until}]) if self._exists(corpus) else []
        return {key for (key,) in rows}

    def newest(self, corpus: Corpus) -> int:
        rows = self._run(f"SELECT max(rowid) FROM {self._table(corpus)}") if self._exists(corpus) else [(0,)]
        return rows[0][0] or 0

    def remove(self, corpus: Corpus, keys: Sequence[int]) -> None:
        if keys:
            self._run(f"DELETE FROM {self._table(corpus)} WHERE rowid = :key", [{"key": key} for key in keys])

    def _table(self, corpus: Corpus) -> str:
        return f"{corpus}_vectors_{self._mark}"

    def _exists(self, corpus: Corpus) -> bool:
        return self._table(corpus) in self._tables(corpus)

    def _drop(self, table: str) -> None:
        self._run(f"DROP TABLE IF EXISTS {table}")

    @abstractmethod
    def _run(self, statement: str, values: Sequence[dict[str, Any]] = ({},)) -> list[Any]:
        """Run it with each set of values, in one transaction."""

    @abstractmethod
    def _tables(self, corpus: Corpus) -> list[str]: ...

    @abstractmethod
    def _create(self, table: str, size: int) -> None: ...

    @abstractmethod
    def _insert(self, table: str, rows: Sequence[dict[str, Any]]) -> None: ...

    @abstractmethod
    def _search(self, table: str) -> str: ...


class _Pgvector(VectorIndex):
    """The search is exact within a shelf. An approximate index over all groups would lose a small group's rows."""

    def __init__(self, model: str, database: Database) -> None:
        super().__init__(model)
        self._database = database
        try:
            self._run("CREATE EXTENSION IF NOT EXISTS vector")
        except (exc.DBAPIError, UnavailableError):
            raise UnavailableError(
                "Recall by meaning needs pgvector: install it, then CREATE EXTENSION vector"
            ) from None

    def _run(self, statement: str, values: Sequence[dict[str, Any]] = ({},)) -> list[Any]:
        with self._database.write() as session:
            result = session.connection().execute(text(statement), list(values))
            return list(result) if result.returns_rows else []

    def _tables(self, corpus: Corpus) -> list[str]:
        statement = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename LIKE :name"
        return [name for (name,) in self._run(statement, [{"name": f"{corpus}_vectors_%"}])]

    def _create(self, table: str, size: int) -> None:
        self._run(
            f"CREATE TABLE IF NOT EXISTS {table} (rowid bigint PRIMARY KEY, shelf text, embedding vector({size}))"
        )
        self._run(f"CREATE INDEX IF NOT EXISTS {table}_shelf ON {table} (shelf)")

    def _insert(self, table: str, rows: Sequence[dict[str, Any]]) -> None:
        self._run(f"INSERT INTO {table} VALUES (:key, :shelf, CAST(:vector AS vector)) ON CONFLICT DO NOTHING", rows)

    def _search(self, table: str) -> str:
        distance = "embedding <=> CAST(:vector AS vector)"
        return f"SELECT rowid, {distance} FROM {table} WHERE shelf = :shelf ORDER BY 2 LIMIT :limit"


class _SqliteVec(VectorIndex):
    """Opened through APSW, as many builds of Python's sqlite3 load no extensions. Two SQLite libraries in one process
    must never share a file, so it has its own. A plain table holds the keys, which `_near` cannot list quickly."""

    def __init__(self, model: str, database: Database) -> None:
        import apsw
        import sqlite_vec

        super().__init__(model)
        path = ":memory:" if database.url.database in (None, "", ":memory:") else f"{database.url.database}.vectors"
        if path != ":memory:":
            Path(path).touch(mode=0o600)
        self._connection, self._lock, self._error = apsw.Connection(path), threading.Lock(), apsw.Error
        self._connection.set_busy_timeout(5000)
        self._connection.enable_load_extension(True)
        self._connection.load_extension(sqlite_vec.loadable_path())
        self._connection.pragma("secure_delete", True)

    def _run(self, statement: str, values: Sequence[dict[str, Any]] = ({},)) -> list[Any]:
        try:
            with self._lock, self._connection:
                rows = [row for one in values for row in self._connection.execute(statement, one)]
        except self._error as error:
            raise UnavailableError(f"Cannot use the vector index: {error}") from None
        return rows

    def _tables(self, corpus: Corpus) -> list[str]:
        statement = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE :name"
        return [name for (name,) in self._run(statement, [{"name": self._table(corpus)[:-8] + "_" * 8}])]

    def _create(self, table: str, size: int) -> None:
        columns = f"shelf text partition key, embedding float[{size}] distance_metric=cosine, chunk_size=64"
        self._run(
            f"CREATE TABLE IF NOT EXISTS {table} (rowid INTEGER PRIMARY KEY);"
            f"CREATE VIRTUAL TABLE IF NOT EXISTS {table}_near USING vec0({columns})"
        )

    def _drop(self, table: str) -> None:
        self._run(f"DROP TABLE IF EXISTS {table}; DROP TABLE IF EXISTS {table}_near")

    def _insert(self, table: str, rows: Sequence[dict[str, Any]]) -> None:
        self._run(
            f"DELETE FROM {table}_near WHERE rowid = :key; INSERT OR IGNORE INTO {table} VALUES (:key);"
            f"INSERT INTO {table}_near (rowid, shelf, embedding) VALUES (:key, :shelf, :vector)",
            rows,
        )

    def remove(self, corpus: Corpus, keys: Sequence[int]) -> None:
        if keys:
            self._run(f"DELETE FROM {self._table(corpus)}_near WHERE rowid = :key", [{"key": key} for key in keys])
        super().remove(corpus, keys)

    def _search(self, table: str) -> str:
        return (
            f"SELECT rowid, distance FROM {table}_near WHERE embedding MATCH :vector AND shelf = :shelf AND k = :limit"
        )


def open_index(database: Database, model: str) -> VectorIndex:
    return _Pgvector(model, database) if database.postgres else _SqliteVec(model, database)
