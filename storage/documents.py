"""Reference documents. Where a function takes a scope, None stands for the documents that every group shares."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, delete, insert, select
from sqlalchemy.orm import defer
from sqlmodel import col

from rules.passages.blocks import Block
from rules.passages.split import Passage
from rules.script import plain
from storage.database import Session, upsert
from storage.scope import Scope
from storage.search import TextIndex
from storage.tables.documents import DocumentRow, PassageRow

_INDEX = TextIndex("passage_search")
_SHARED = Scope("/shared", ZoneInfo("UTC"))
"""No group's id has a slash."""
_WITHOUT_TEXT = defer(DocumentRow.blocks)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Document:
    id: int
    name: str
    title: str
    shared: bool
    digest: str
    uploader: int | None
    added: datetime
    """When this version was stored, with its zone."""
    contract: bool
    passages: int


@dataclass(frozen=True, slots=True)
class Version:
    """A file as it was read, ready to be stored."""

    name: str
    title: str
    digest: str
    contract: bool
    blocks: Sequence[Block]
    passages: Sequence[Passage]


def save(session: Session, scope: Scope | None, version: Version, now: datetime, uploader: int | None) -> Document:
    """Store the version in place of any other of its name. The first uploader remains the document's own."""
    shelf = scope or _SHARED
    identity = {"group_id": scope and scope.id, "shelf": shelf.id, "name": version.name, "uploader": uploader}
    content = {
        "title": version.title,
        "digest": version.digest,
        "added": now,
        "contract": version.contract,
        "passages": len(version.passages),
        "blocks": [{key: value for key, value in asdict(block).items() if value} for block in version.blocks],
    }
    # The upsert locks the row, so of two versions that arrive together one wholly replaces the other.
    statement = upsert(session, DocumentRow).values(identity | content)
    row = session.scalars(
        statement.on_conflict_do_update(index_elements=["shelf", "name"], set_=content).returning(DocumentRow),
        execution_options={"populate_existing": True},
    ).one()
    _clear(session, row.id)
    keys = session.scalars(
        insert(PassageRow).returning(col(PassageRow.id), sort_by_parameter_order=True),
        [asdict(passage) | {"document_id": row.id} for passage in version.passages],
        execution_options={"render_nulls": True},
    )
    texts = (plain(f"{version.name} {version.title} {_searched(passage)}") for passage in version.passages)
    _INDEX.add(session, shelf, zip(keys.all(), texts, strict=True))
    return _document(row)


def named(session: Session, scope: Scope | None, name: str, *, lock: bool = False) -> Document | None:
    query = select(DocumentRow).options(_WITHOUT_TEXT).where(_on_shelf(scope), col(DocumentRow.name) == name)
    row = session.scalar(query.with_for_update() if lock else query)
    return _document(row) if row else None


def remove(session: Session, scope: Scope | None, name: str) -> bool:
    document = named(session, scope, name, lock=True)
    if document:
        _clear(session, document.id)
        session.execute(delete(DocumentRow).where(col(DocumentRow.id) == document.id))
    return document is not None


def visible(session: Session, scope: Scope | None) -> list[Document]:
    """The group's documents and then the shared ones, each newest first."""
    order = col(DocumentRow.shelf) == _SHARED.id, col(DocumentRow.added).desc(), col(DocumentRow.id).desc()
    query = select(DocumentRow).options(_WITHOUT_TEXT).where(_visible(scope)).order_by(*order)
    return [_document(row) for row in session.scalars(query)]


def blocks(session: Session, scope: Scope | None, document_id: int) -> list[Block]:
    query = select(col(DocumentRow.blocks)).where(_visible(scope), col(DocumentRow.id) == document_id)
    stored: list[dict[str, Any]] = session.scalar(query) or []
    return [replace(Block(**block), cells=tuple(block.get("cells", ()))) for block in stored]


def holding(session: Session, scope: Scope, wanted: Sequence[str], limit: int, *, shared: bool) -> list[int]:
    """The keys of the group's passages, or of the shared ones, that have all these tokens."""
    return _INDEX.holding(session, _SHARED if shared else scope, wanted, limit)


def passages(session: Session, scope: Scope, keys: Collection[int] | None) -> dict[int, tuple[int, Passage]]:
    """By key, the document's id and the passage, for those that the group may read. None asks for them all."""
    query = select(PassageRow).join(DocumentRow).where(_visible(scope)).order_by(col(PassageRow.id))
    return {
        row.id: (row.document_id, Passage(*(getattr(row, field.name) for field in fields(Passage))))
        for row in session.scalars(query if keys is None else query.where(col(PassageRow.id).in_(keys)))
    }


def _searched(passage: Passage) -> str:
    return f"{passage.sheet or ''} {passage.context} {passage.section} {passage.text}"


def _clear(session: Session, document_id: int) -> None:
    statement = delete(PassageRow).where(col(PassageRow.document_id) == document_id).returning(col(PassageRow.id))
    _INDEX.remove(session, session.scalars(statement).all())


def _on_shelf(scope: Scope | None) -> ColumnElement[bool]:
    return col(DocumentRow.shelf) == (scope or _SHARED).id


def _visible(scope: Scope | None) -> ColumnElement[bool]:
    return _on_shelf(scope) | _on_shelf(None)


def _document(row: DocumentRow) -> Document:
    shared = row.group_id is None
    return Document(
        row.id, row.name, row.title, shared, row.digest, row.uploader, row.added, row.contract, row.passages
    )
