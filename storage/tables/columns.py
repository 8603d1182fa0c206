"""Column types that mean the same on SQLite and PostgreSQL."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Column, DateTime, Dialect, ForeignKey, Integer, Text, TypeDecorator
from sqlmodel import Field

BIG_INTEGER = BigInteger().with_variant(Integer(), "sqlite")


class Instant(TypeDecorator[datetime]):
    """An aware datetime in Python, and UTC without an offset in the database."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        if value.tzinfo is None:
            raise TypeError("a stored time needs a zone")
        return value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


def serial() -> Any:
    return Field(default=None, sa_column=Column(BIG_INTEGER, primary_key=True, autoincrement=True))


def instant(*, nullable: bool = False) -> Any:
    return Field(default=None, sa_column=Column(Instant, nullable=nullable))


def document(*, nullable: bool = False) -> Any:
    return Field(default=None, sa_column=Column(JSON(none_as_null=True), nullable=nullable))


def owned_by(target: str, *, primary_key: bool = False, nullable: bool = False) -> Any:
    """A foreign key whose row goes when the row that it names does."""
    kind = Text if target == "groups.id" else BIG_INTEGER
    key = ForeignKey(target, ondelete="CASCADE")
    return Field(default=None, sa_column=Column(kind, key, primary_key=primary_key, nullable=nullable))
