"""Adding and removing documents. Where a function takes a group, None stands for the shared ones."""

import hashlib
import io
import os
import unicodedata
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from bot import groups
from bot.app import App
from bot.documents.errors import DocumentError
from bot.documents.readers import Content, load, read
from bot.groups import Group
from bot.text import encoding_of
from rules.contracts.terms import is_contract
from rules.members import Member
from rules.passages.blocks import tidy
from rules.passages.outline import title_of
from rules.passages.split import split
from storage import documents
from storage.documents import Document, Version

MAX_DOCUMENTS = 500
_LONGEST_NAME = 80


class NotYoursError(DocumentError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"Only an administrator or its uploader may replace {name}.",
            "已有同名文档，只有管理员或当初上传的人能替换。可以改个文件名再发。",
        )


@dataclass(frozen=True)
class Upload:
    """A file that has been read."""

    name: str
    digest: str
    content: Content

    @property
    def contract(self) -> bool:
        return is_contract(self.name.rsplit(".", 1)[0], self.content.blocks)

    @classmethod
    def from_path(cls, path: Path) -> "Upload":
        """Raises DocumentError. The name is decoded from its bytes, since the locale may not know Chinese."""
        name = os.fsencode(path.name)
        return cls.of(name.decode(encoding_of(io.BytesIO(name)), "replace"), load(path))

    @classmethod
    def of(cls, name: str, data: bytes) -> "Upload":
        """Raises DocumentError."""
        content = read(data)
        # Some platforms pass on no name, and two such files must not replace each other.
        digest = hashlib.sha256(data).hexdigest()
        return cls(clean_name(name) or clean_name(title_of(content.blocks)) or f"文档{digest[:6]}", digest, content)


@dataclass(frozen=True)
class Added:
    document: Document
    outcome: Literal["new", "replaced", "unchanged"]


def clean_name(name: str) -> str:
    """Without its folders, and short enough to cite."""
    base = PureWindowsPath(tidy(unicodedata.normalize("NFC", name))).name
    return base if len(base) <= _LONGEST_NAME else f"{base[: _LONGEST_NAME - 21]}…{base[-20:]}"


def add(app: App, group: Group | None, upload: Upload, by: Member | None = None) -> Added:
    """Store it in place of any document of its name. `by` is the member who sent it; None has every right."""
    blocks = upload.content.blocks
    version = Version(upload.name, title_of(blocks), upload.digest, upload.contract, blocks, split(blocks))
    with app.db.write() as session:
        if group:
            groups.ensure(app, session, group.id)
        visible = documents.visible(session, group)
        # A group's document hides a shared one of its name, which takes the same right as replacing it.
        namesake = next((document for document in visible if document.name == upload.name), None)
        old = namesake if namesake and namesake.shared == (group is None) else None
        if old and old.digest == upload.digest:
            return Added(old, "unchanged")
        if namesake and by and not (by.admin or by.id == namesake.uploader):
            raise NotYoursError(upload.name)
        if not old and sum(document.shared == (group is None) for document in visible) >= MAX_DOCUMENTS:
            raise DocumentError(
                f"There are {MAX_DOCUMENTS} documents already, which is the limit. Remove some first.",
                f"文档已有{MAX_DOCUMENTS}份，到上限了，请管理员先删掉一些。",
            )
        return Added(
            documents.save(session, group, version, app.clock(), by.id if by else None), "replaced" if old else "new"
        )


def remove(app: App, group: Group | None, name: str) -> bool:
    """Whether there was such a document."""
    with app.db.write() as session:
        return documents.remove(session, group, clean_name(name))


def listed(app: App, group: Group | None) -> list[Document]:
    """The group's documents and then the shared ones, each newest first."""
    with app.db.read() as session:
        return documents.visible(session, group)
