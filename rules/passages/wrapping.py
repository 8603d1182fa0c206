"""From printed lines back to paragraphs: page furniture goes, and lines that were only wrapped are joined."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from rules.passages.blocks import Block
from rules.passages.outline import starts_clause
from rules.script import plain

_PAGE_WORDS = r"第\d{1,4}页(?:[,/(]?共\d{1,4}页\)?)?|共\d{1,4}页[,/]?第\d{1,4}页|page\d{1,4}(?:(?:of|/)\d{1,4})?"
_PAGE_LINE = re.compile(rf"[-—–·]{{0,9}}(?:{_PAGE_WORDS})[-—–·]{{0,9}}|[-—–]\d{{1,4}}[-—–]")
_PAGE_EDGE = re.compile(rf"\d{{1,4}}(?:/\d{{1,4}})?|[^。]{{0,40}}(?:{_PAGE_WORDS})")
_FIELD = re.compile(r"[^。,;:]{1,12}:|[-*•·●■◆]")
_EDGE_LINES = 2
_FULL = 0.94
_NEARLY_FULL = 0.7


@dataclass(frozen=True, slots=True)
class Line:
    block: Block
    reach: float = 0.0
    """How far it runs towards the right margin, from 0 to 1."""
    apart: bool = False
    """An indent, a gap or another size of type sets it off from the line before."""


def is_page_number(text: str) -> bool:
    return _PAGE_LINE.fullmatch(_squeezed(text)) is not None


def without_furniture(pages: Sequence[Sequence[Line]]) -> Iterator[Line]:
    """Leaves out page numbers, and the lines that recur at the top or foot of the pages."""
    edges = [{*range(_EDGE_LINES), *range(len(page) - _EDGE_LINES, len(page))} for page in pages]
    recurring = Counter(
        shape
        for page, edge in zip(pages, edges, strict=True)
        for shape in {_shape(line) for index, line in enumerate(page) if index in edge}
    )
    for page, edge in zip(pages, edges, strict=True):
        for index, line in enumerate(page):
            text = line.block.text
            recurs = recurring[_shape(line)] >= max(2, len(pages) / 2) and not starts_clause(text) and text[-1] != "。"
            furniture = recurs or is_page_number(text) or _PAGE_EDGE.fullmatch(_squeezed(text))
            if line.block.cells or index not in edge or not furniture:
                yield line


def paragraphs(lines: Iterable[Line]) -> Iterator[Block]:
    held: list[Line] = []
    for line in lines:
        if held and not _continues(held[-1], line):
            yield _joined(held)
            held = []
        held.append(line)
    if held:
        yield _joined(held)


def join(pieces: Iterable[str]) -> str:
    """Chinese lines break anywhere, and English ones at a space."""
    joined: list[str] = []
    for piece in filter(None, pieces):
        seam = joined[-1][-1] + piece[0] if joined else ""
        joined.append(" " + piece if seam.isascii() and seam.isalpha() else piece)
    return "".join(joined)


def _joined(lines: Sequence[Line]) -> Block:
    return replace(lines[0].block, text=join(line.block.text for line in lines))


def _continues(before: Line, line: Line) -> bool:
    if before.block.cells or line.block.cells or before.block.level or line.block.level:
        return False
    text, finished = line.block.text, before.block.text[-1] in "。！？；："
    if text[0] in "，。；、）”":
        return True
    if starts_clause(text):
        # ……的 / 1.5 倍, or ……详见 / 附件一
        return not finished and before.reach >= _FULL and not line.apart and " " not in text[:8]
    if _FIELD.match(plain(text[:14])):
        return not finished and before.reach >= _FULL and not line.apart
    if finished:
        return before.reach >= _FULL and not line.apart
    return before.reach >= (_FULL if line.apart else _NEARLY_FULL)


def _squeezed(text: str) -> str:
    return plain(text[:100]).replace(" ", "")


def _shape(line: Line) -> str:
    return re.sub(r"\d+", "0", _squeezed(line.block.text))
