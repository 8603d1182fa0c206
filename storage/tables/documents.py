"""Reference documents and their passages."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import SQLModel

from storage.tables.columns import document, instant, owned_by, serial


class DocumentRow(SQLModel, table=True):
    __tablename__ = "documents"
    __table_args__ = (Index("documents_by_name", "shelf", "name", unique=True), {"sqlite_autoincrement": True})

    id: int = serial()
    group_id: str | None = owned_by("groups.id", nullable=True)
    shelf: str
    """The group's id, or the one name that all shared documents have: a unique key cannot rest on a null."""
    name: str
    title: str
    digest: str
    uploader: int | None = None
    """The member who first sent it. None from the command line and the console."""
    added: datetime = instant()
    contract: bool
    passages: int
    blocks: list[dict[str, Any]] = document()
    """The text as it was read. The file itself is not kept."""


class PassageRow(SQLModel, table=True):
    __tablename__ = "passages"
    __table_args__ = (Index("passages_by_document", "document_id"), {"sqlite_autoincrement": True})

    id: int = serial()
    """Ascending through a document, and never used again."""
    document_id: int = owned_by("documents.id")
    text: str
    section: str
    page: int | None = None
    sheet: str | None = None
    context: str
    row: bool
