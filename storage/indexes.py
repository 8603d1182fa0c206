"""The search indexes, which lie outside `tables.metadata()` and which no foreign key clears.

Retention, erasure and backups reach them through this module alone, so a new index is added here.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import text

from storage import search
from storage.database import Database, Session, is_postgres

_PASSAGES = search.TextIndex("passage_search")
TABLES = (search.MESSAGES.table, _PASSAGES.table)
_BATCH = 1000
_MERGED_PAGES = 200


def forget_messages(session: Session, seqs: Sequence[int]) -> None:
    """Call it for messages whose text is deleted or changed."""
    search.MESSAGES.remove(session, seqs)


def forget_passages(session: Session, ids: Sequence[int]) -> None:
    _PASSAGES.remove(session, ids)


def copy(source: Session, target: Session) -> None:
    """Replace the target's entries with the source's. The databases may be of different kinds."""
    value = "array_to_tsvector(string_to_array(:tokens, ' '))" if is_postgres(target) else ":tokens"
    for table in TABLES:
        target.execute(text(f"DELETE FROM {table}"))
        for rows in _entries(source, table):
            target.execute(text(f"INSERT INTO {table} (rowid, tokens) VALUES (:key, {value})"), rows)


def _entries(session: Session, table: str) -> Iterator[list[dict[str, Any]]]:
    tokens = "array_to_string(tsvector_to_array(tokens), ' ')" if is_postgres(session) else "tokens"
    query = text(f"SELECT rowid, {tokens} FROM {table} ORDER BY rowid")
    for rows in session.connection().execute(query, execution_options={"stream_results": True}).partitions(_BATCH):
        yield [{"key": key, "tokens": found} for key, found in rows]


def compact(database: Database) -> Iterator[None]:
    """FTS5 keeps a deleted entry's tokens until its segments are merged. Each step is one short transaction."""
    for table in () if database.postgres else TABLES:
        pages = -_MERGED_PAGES  # a negative number starts a merge of all segments, and a positive one continues it
        while _merge(database, table, pages):
            pages = _MERGED_PAGES
            yield


def _merge(database: Database, table: str, pages: int) -> bool:
    """Whether there was anything to merge. The command itself counts as one change."""
    changes = text("SELECT total_changes()")
    with database.write() as session:
        before: int = session.scalar(changes)
        session.execute(text(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', :pages)"), {"pages": pages})
        return bool(session.scalar(changes) - before > 1)
