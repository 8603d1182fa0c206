"""Text PDFs. pypdf measures what a file unpacks to, which pdfplumber cannot; pdfplumber finds its lines and tables."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pdfplumber
import pypdf
from pdfplumber.page import Page
from pypdf.errors import LimitReachedError
from pypdf.generic import IndirectObject, StreamObject

from bot.documents import errors
from rules.passages.blocks import Block, row, tidy
from rules.passages.wrapping import Line, join, paragraphs, without_furniture

_MAX_STREAM = 32 * 2**20
"""An embedded Chinese font can be half of this."""
_MAX_UNPACKED = 96 * 2**20
_MAX_DRAWING = 16 * 2**20
_MAX_PAGE_DRAWING = 2**20
_MAX_PAGE_CHARS = 30_000
_MAX_TABLE_EDGES = 2000
_FEWEST_CHARS = 30
"""A scan can carry a page number, or the name of the scanner's app."""
_DRAWN_FORM = re.compile(rb"(/[^\s/]{1,127})\s+Do\b")
_UNMAPPED = re.compile(r"\(cid:\d+\)")
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
"""Browsers and macOS print 人 and 金 as the radicals that look the same."""

for library in ("pypdf", "pdfminer", "pdfplumber"):
    logging.getLogger(library).setLevel(logging.CRITICAL)  # they report each flaw that they get over


def blocks(data: bytes, scanned_pages: list[int]) -> Iterator[Block]:
    pages, length, unmapped = [], 0, 0
    with pdfplumber.open(_measured(data)) as document:
        for page in document.pages:
            length += len(page.chars)
            if length > errors.MAX_CHARS or len(page.chars) > _MAX_PAGE_CHARS:
                raise errors.too_long()
            unmapped += sum(_UNMAPPED.match(char["text"]) is not None for char in page.chars)
            if len(page.chars) < _FEWEST_CHARS and (page.images or page.curves):
                scanned_pages.append(page.page_number)
            else:
                pages.append(_lines(page))
            page.close()
    if unmapped > length / 3:
        raise errors.garbled()
    if scanned_pages and not any(pages):
        raise errors.scanned()
    return paragraphs(without_furniture(pages))


def _measured(data: bytes) -> io.BytesIO:
    """A copy that holds only streams of a known size, and no pictures."""
    kinds = ("zlib", "lzw", "run_length", "brotli", "array_based_stream")
    limits: dict[str, Any] = {f"{kind}_maximum_output_length": _MAX_STREAM for kind in kinds}
    try:
        with pypdf.apply_configuration(**limits):
            reader = pypdf.PdfReader(io.BytesIO(data))
            if reader.is_encrypted and not reader.decrypt(""):  # one that only forbids editing opens without a password
                raise errors.encrypted()
            if len(reader.pages) > errors.MAX_PAGES:
                raise errors.too_long()
            writer = pypdf.PdfWriter()
            for page in reader.pages:
                writer.add_page(page, excluded_keys=["/Annots", "/Thumb", "/PieceInfo"])
            _measure_streams(writer)
            _measure_drawing(writer)
    except LimitReachedError:
        raise errors.swollen() from None
    copy = io.BytesIO()
    writer.write(copy)
    return copy


def _measure_streams(writer: pypdf.PdfWriter) -> None:
    unpacked = 0
    for stream in writer._objects:  # it has no public list of them
        if not isinstance(stream, StreamObject):
            continue
        if stream.get("/Subtype") == "/Image":
            stream.pop("/Filter", None)
            StreamObject.set_data(stream, b"")
        elif (unpacked := unpacked + len(stream.get_data())) > _MAX_UNPACKED:
            raise errors.swollen()


def _measure_drawing(writer: pypdf.PdfWriter) -> None:
    """A form counts each time that it is drawn, since forms that draw forms multiply."""
    total = 0
    for page in writer.pages:
        contents = page.get_contents()
        pending = [(contents.get_data(), _entry(page, "/Resources"), 1)] if contents is not None else []
        size = 0
        while pending:
            drawing, resources, times = pending.pop()
            size += len(drawing) * times
            if size > _MAX_PAGE_DRAWING or total + size > _MAX_DRAWING:
                raise errors.swollen()
            for name, count in Counter(_DRAWN_FORM.findall(drawing)).items():
                form = _entry(_entry(resources, "/XObject"), name.decode("latin-1"))
                if isinstance(form, StreamObject):
                    pending.append((form.get_data(), _entry(form, "/Resources") or resources, times * count))
        total += size


def _entry(dictionary: Any, key: str) -> Any:
    value = dictionary.get(key) if isinstance(dictionary, dict) else None
    return value.get_object() if isinstance(value, IndirectObject) else value


def _lines(whole: Page) -> list[Line]:
    """The page's lines and table rows, from the top down."""
    page: Page = whole.filter(lambda item: item["object_type"] != "char" or not _slanted(item["matrix"])).dedupe_chars()
    found: list[tuple[float, Line]] = []
    for table in page.find_tables() if len(page.edges) <= _MAX_TABLE_EDGES else ():
        rows = [[_cleaned(join((cell or "").split("\n"))) for cell in cells] for cells in table.extract()]
        if any(sum(map(bool, cells)) > 1 for cells in rows):
            for index, (cells, place) in enumerate(zip(rows, table.rows, strict=True)):
                found.append((place.bbox[1], Line(row(cells, opens=not index, page=page.page_number))))
            page = page.outside_bbox(table.bbox, strict=False)
    printed = page.extract_text_lines()
    left, right = min((line["x0"] for line in printed), default=0), max((line["x1"] for line in printed), default=0)
    width = max(right - left, page.width / 2)
    for before, line in zip([None, *printed], printed, strict=False):
        size = line["bottom"] - line["top"]
        apart = before is not None and (line["x0"] > before["x0"] + size or line["top"] - before["bottom"] > 1.5 * size)
        text = _cleaned(line["text"])
        cells = _columns(line["chars"], size)
        if len(cells) > 2:
            found.append((line["top"], Line(row(cells, opens=False, page=page.page_number))))
        else:
            found.append((line["top"], Line(Block(text, page=page.page_number), (line["x1"] - left) / width, apart)))
    return [line for _, line in sorted(found, key=lambda pair: pair[0]) if line.block.text]


def _columns(chars: list[dict[str, Any]], size: float) -> list[str]:
    """The cells of a table that has no rules: wide gaps part them."""
    cells = [""]
    for before, char in zip([chars[0], *chars], chars, strict=False):
        if char["x0"] - before["x1"] > 1.5 * size:
            cells.append("")
        cells[-1] += char["text"]
    # A heading may be spaced out, a character at a time.
    return list(map(_cleaned, cells)) if any(len(cell) > 1 for cell in cells) else []


def _slanted(matrix: tuple[float, ...]) -> bool:
    """As a watermark is."""
    across, up = abs(matrix[0]), abs(matrix[1])
    return min(across, up) > 0.1 * max(across, up)


def _cleaned(text: str) -> str:
    return tidy(_UNMAPPED.sub("", text).translate(_RADICALS))
