"""The ZIP package that Word and Excel files share."""

import io
import zipfile
from collections.abc import Iterator

from bot.documents import errors
from rules.passages.blocks import Block

_MAX_UNPACKED = 200 * 2**20
_MAX_XML = 32 * 2**20
_MAX_TAGS = 1_500_000
_MAX_PARTS = 5000


def blocks(data: bytes) -> Iterator[Block]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package, names = _text_parts(archive), archive.namelist()
    if any(name.startswith("word/") for name in names):
        from bot.documents.readers.word import blocks as read
    elif "xl/workbook.xml" in names:
        from bot.documents.readers.workbook import blocks as read
    else:
        raise errors.unsupported()
    any_text = False
    for block in read(package):
        any_text = any_text or bool(block.text)
        yield block
    if not any_text and any("/media/" in name for name in names):
        raise errors.scanned()


def _text_parts(archive: zipfile.ZipFile) -> io.BytesIO:
    """An unpacked copy with every part but the XML emptied.

    The libraries unpack a part whole, whatever size it claims. Here none is read past its claim.
    """
    entries = archive.infolist()
    wanted = {entry.filename: entry for entry in entries if entry.filename.endswith((".xml", ".rels"))}
    if any(entry.flag_bits & 1 for entry in entries):
        raise errors.encrypted()
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise errors.unsupported()
    if (
        len(entries) > _MAX_PARTS
        or sum(entry.file_size for entry in entries) > _MAX_UNPACKED
        or sum(entry.file_size for entry in wanted.values()) > _MAX_XML
    ):
        raise errors.swollen()
    package, tags = io.BytesIO(), 0
    with zipfile.ZipFile(package, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as part:
                content = part.read(wanted[name].file_size) if name in wanted else b""
            tags += content.count(b"<")
            if tags > _MAX_TAGS or b"<!ENTITY" in content:
                raise errors.swollen()
            copy.writestr(name, content)
    return package
