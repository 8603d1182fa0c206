"""One reader for every kind of document. A file is known by its content, whatever its name says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bot.documents import errors
from bot.documents.errors import MAX_BYTES, MAX_CHARS, DocumentError
from rules.passages.blocks import Block

_MAX_BLOCKS = 50_000
_PDF = re.compile(rb"(?:^|[\r\n\xbf])%PDF-\d")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyphei", re.DOTALL)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


@dataclass
class Content:
    blocks: list[Block] = field(default_factory=list)
    scanned_pages: list[int] = field(default_factory=list)
    """Pages that are only a picture, in a file whose other pages have text."""


def load(path: Path) -> bytes:
    """Enough of a file for `read` to take it or refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise DocumentError(f"Cannot read the file: {error.strerror}", "文件打不开。") from None


def read(data: bytes) -> Content:
    """Raises DocumentError."""
    if len(data) > MAX_BYTES:
        raise errors.oversized()
    content, length = Content(), 0
    for block in _blocks(data, content.scanned_pages):
        length += len(block.text) + len(block.cells)
        if length > MAX_CHARS or len(content.blocks) >= _MAX_BLOCKS:
            raise errors.too_long()
        if block.text:
            content.blocks.append(block)
    if not content.blocks:
        raise errors.empty()
    return content


def _blocks(data: bytes, scanned_pages: list[int]) -> Iterator[Block]:
    from bot.documents.readers import office, text

    if data.startswith(_COMPOUND_FILE):
        # Office wraps a new file that has a password in the old container.
        raise errors.encrypted() if "EncryptedPackage".encode("utf-16-le") in data else errors.outdated()
    if data.startswith(rb"{\rtf"):
        raise errors.outdated()
    if _PICTURE.match(data):
        raise errors.scanned()
    try:
        if data.startswith(b"PK\x03\x04"):
            kind = "Office"
            yield from office.blocks(data)
        elif _PDF.search(data[:1024]):
            from bot.documents.readers import pdf

            kind = "PDF"
            yield from pdf.blocks(data, scanned_pages)
        else:
            kind = "text"
            yield from text.blocks(data)
    except DocumentError:
        raise
    except Exception as error:  # the libraries report damage with many unrelated exceptions
        raise errors.broken(kind) from error
