"""Full-text indexes: FTS5 on SQLite and a GIN-indexed tsvector on PostgreSQL, over the same tokens."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import Any

from sqlalchemy import bindparam, text

from rules.tokens import tokens
from storage.database import Session, chunks, is_postgres
from storage.scope import Scope

MAX_TOKEN_LENGTH = 40
_text = cache(text)


@dataclass(frozen=True)
class TextIndex:
    """Maps tokens to the integer keys of another table's rows.

    Each token carries its group's mark, so a search reads only that group's postings. It proposes keys and no more:
    rows are read back from their own table, under the group's id.
    """

    table: str

    def add(self, session: Session, scope: Scope, entries: Iterable[tuple[int, str]]) -> None:
        rows = [{"key": key, "tokens": " ".join(_marked(scope, tokens(body)))} for key, body in entries]
        value = "array_to_tsvector(string_to_array(:tokens, ' '))" if is_postgres(session) else ":tokens"
        if rows:
            session.connection().execute(
                _text(f"INSERT INTO {self.table} (rowid, tokens) VALUES (:key, {value})"), rows
            )

    def remove(self, session: Session, keys: Sequence[int]) -> None:
        statement = text(f"DELETE FROM {self.table} WHERE rowid IN :keys").bindparams(bindparam("keys", expanding=True))
        for chunk in chunks(keys):
            session.execute(statement, {"keys": list(chunk)})

    def holding(
        self, session: Session, scope: Scope, wanted: Sequence[str], limit: int, top: int | None = None
    ) -> list[int]:
        """The newest keys, up to `top`, whose text has every one of these tokens, which come from `rules.tokens`."""
        marked = _marked(scope, wanted)
        if is_postgres(session):
            match, query = "tokens @@ CAST(:query AS tsquery)", " & ".join(f"'{token}'" for token in marked)
        else:
            match, query = f"{self.table} MATCH :query", " ".join(f'"{token}"' for token in marked)
        below = "" if top is None else "AND rowid <= :top"
        statement = _text(f"SELECT rowid FROM {self.table} WHERE {match} {below} ORDER BY rowid DESC LIMIT :limit")
        values = {"query": query, "limit": limit, "top": top}
        return list(session.connection().scalars(statement, values).all()) if marked else []


def _marked(scope: Scope, found: Iterable[str]) -> list[str]:
    mark = blake2b(scope.id.encode(), digest_size=4).hexdigest()
    return [mark + token[:MAX_TOKEN_LENGTH] for token in dict.fromkeys(found) if token.isalnum()]


def message_text(body: str, quote: Mapping[str, Any] | None) -> str:
    """What a message is found by."""
    return f"{body} {quote['text']}" if quote else body


MESSAGES = TextIndex("message_search")
