"""The definition of a full-text index, for migrations to use."""

from alembic import op


def create_text_index(table: str) -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(f"CREATE TABLE {table} (rowid bigint PRIMARY KEY, tokens tsvector NOT NULL)")
        op.execute(f"CREATE INDEX {table}_tokens ON {table} USING gin (tokens)")
    else:
        op.execute(f"CREATE VIRTUAL TABLE {table} USING fts5(tokens, tokenize = ascii, detail = none, columnsize = 0)")
