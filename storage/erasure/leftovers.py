"""Jobs and shared values, whose form only their owners know, and the deleted bytes in a SQLite file."""

import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing

from sqlalchemy import ColumnElement, delete, select
from sqlmodel import col

from storage import indexes
from storage.database import Database, Session, chunks
from storage.tables.work import JobRow, State, ValueRow

Test = Callable[[str], bool]


def holds_id(key: str, ids: Collection[str]) -> bool:
    """Keys are made of parts with colons between them."""
    return any(f":{known}:" in f":{key}:" for known in ids)


def drop_ungrouped(session: Session, is_id: Test, is_named: Test) -> None:
    """What belongs to no group but is about these ids or names: cached look-ups, and finished private jobs.

    A job that has yet to run may be somebody else's message, and loses its payload when it has run.
    """
    ended = col(JobRow.group_id).is_(None) & col(JobRow.state).in_((State.DONE, State.FAILED))
    _drop_jobs(session, ended, lambda text: is_id(text) or is_named(text), lambda _: False)
    cached = col(ValueRow.group_id).is_(None) & col(ValueRow.expires).is_not(None)
    _drop_values(session, [key for key in session.scalars(select(col(ValueRow.key)).where(cached)) if is_id(key)])


def drop_from_group(session: Session, group_id: str, is_theirs: Test) -> None:
    """The group's jobs and values that name a member, and those that may repeat anybody's words."""

    def has_words(text: str) -> bool:  # unlike ids, times and addresses
        rest = text.replace(group_id, "")
        return " " in rest or not rest.isascii()

    _drop_jobs(session, col(JobRow.group_id) == group_id, is_theirs, has_words)
    values = session.scalars(select(ValueRow).where(col(ValueRow.group_id) == group_id))
    doomed = [
        row.key
        for row in values
        if any(is_theirs(text) or (row.expires and has_words(text)) for text in (row.key, *_strings(row.value)))
    ]
    _drop_values(session, doomed)


def _drop_jobs(session: Session, among: ColumnElement[bool], is_theirs: Test, has_words: Test) -> None:
    columns = select(col(JobRow.id), col(JobRow.key), col(JobRow.queue), col(JobRow.payload), col(JobRow.error))
    doomed = [
        job.id
        for job in session.execute(columns.where(among))
        if any(map(is_theirs, _strings([job.key, job.queue, job.payload, job.error])))
        or any(map(has_words, _strings(job.payload)))
    ]
    for chunk in chunks(doomed):
        session.connection().execute(delete(JobRow).where(col(JobRow.id).in_(chunk)))


def _drop_values(session: Session, keys: list[str]) -> None:
    for chunk in chunks(keys):
        session.connection().execute(delete(ValueRow).where(col(ValueRow.key).in_(chunk)))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings([*value, *value.values()])
    elif isinstance(value, list):
        for part in value:
            yield from _strings(part)


def shred(database: Database) -> str | None:
    """Rewrite a SQLite file and empty its log, so that no deleted byte stays. Returns what prevented that."""
    if database.postgres:
        return None
    for _ in indexes.compact(database):
        pass
    with closing(database.engine.raw_connection()) as connection:
        cursor = connection.cursor()
        try:
            cursor.execute("VACUUM")  # secure_delete misses the copies that moving rows between pages leaves
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except sqlite3.OperationalError as error:
            return str(error)
        return "another process is still reading it" if cursor.fetchall()[0][0] else None
