"""Word documents, with tracked changes as if accepted, and with the numbers that Word itself puts before clauses."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from rules.passages.blocks import Block, row, tidy

Element = Any

_PARAGRAPH, _TABLE, _ROW, _CELL, _TEXT = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:t"))
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_SIGNS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-", _PARAGRAPH: "\n"}
_HEADING = re.compile(r"(?:heading|标题) ?(\d)", re.IGNORECASE)
_LEVELS = 9
_MAX_COLUMNS = 64


def blocks(package: IO[bytes]) -> Iterator[Block]:
    document = docx.Document(package)
    parts = [link.target_part for link in document.part.rels.values() if link.reltype == RELATIONSHIP_TYPE.NUMBERING]
    numbering = _Numbering(document.part.numbering_part.element if parts else None)
    return _Reader(document.styles.element, numbering).blocks(document.element.body)


class _Reader:
    def __init__(self, styles: Element, numbering: "_Numbering") -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}
        self._numbering = numbering

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in _within(parent, _PARAGRAPH, _TABLE):
            yield from self._paragraph(element) if element.tag == _PARAGRAPH else self._table(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        """A line break starts a new block, since people use it to start a new clause."""
        sources = self._with_styles(paragraph)
        list_id, depth = (_inherited(sources, f"w:pPr/w:numPr/w:{name}") for name in ("numId", "ilvl"))
        number = self._numbering.next(list_id, int(depth or 0))
        named = _HEADING.fullmatch(_inherited(sources, "w:name") or "")
        level = int(named[1]) if named else (int(_inherited(sources, "w:pPr/w:outlineLvl") or _LEVELS) + 1) % 10
        for text in filter(None, map(tidy, _text(paragraph).split("\n"))):
            yield Block(text, number, level)
            number, level = "", 0

    def _table(self, table: Element) -> Iterator[Block]:
        for index, line in enumerate(_within(table, _ROW)):
            cells = list(_within(line, _CELL))
            if len(cells) == 1:  # a frame, or a title across the table
                for block in self.blocks(cells[0]):
                    yield replace(block, cells=block.cells or (block.text,)) if index else block
                continue
            texts = [""] * min(int(_value(line, "w:trPr/w:gridBefore") or 0), _MAX_COLUMNS)
            for cell in cells:
                span = min(int(_value(cell, "w:tcPr/w:gridSpan") or 1), _MAX_COLUMNS)
                texts += [" ".join(block.text for block in self.blocks(cell)), *[""] * (span - 1)]
            yield row(texts, opens=not index)

    def _with_styles(self, paragraph: Element) -> list[Element]:
        sources, style = [paragraph], self._styles.get(_value(paragraph, "w:pPr/w:pStyle"))
        while style is not None and len(sources) <= _LEVELS:
            sources.append(style)
            style = self._styles.get(_value(style, "w:basedOn"))
        return sources


class _Numbering:
    """Counts through the document's lists as Word does. Lists with one definition share their counters."""

    def __init__(self, root: Element | None) -> None:
        children = [] if root is None else list(root)
        self._lists = {child.get(qn("w:numId")): child for child in children if child.tag == qn("w:num")}
        self._definitions = {child.get(qn("w:abstractNumId")): _by_level(child, "w:lvl") for child in children}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def next(self, list_id: str | None, depth: int) -> str:
        if (numbered := self._lists.get(list_id)) is None:
            return ""
        definition, overrides = _value(numbered, "w:abstractNumId"), _by_level(numbered, "w:lvlOverride")
        levels = self._definitions.get(definition, {}) | {
            at: level for at, override in overrides.items() for level in override.findall(qn("w:lvl"))
        }
        if depth not in levels or _value(levels[depth], "w:numFmt") == "bullet":
            return ""
        starts = {at: int(_value(level, "w:start") or 1) for at, level in levels.items()}
        counts = {at: count for at, count in self._counts.get(definition, {}).items() if at <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else starts[depth]
        if depth in overrides and (list_id, depth) not in self._begun:
            counts[depth] = int(_value(overrides[depth], "w:startOverride") or counts[depth])
        self._begun.add((list_id, depth))
        self._counts[definition] = counts
        arabic = levels[depth].find(qn("w:isLgl")) is not None
        number = (_value(levels[depth], "w:lvlText") or "")[:40]
        for at, level in levels.items():
            form = None if arabic else _value(level, "w:numFmt")
            number = number.replace(f"%{at + 1}", _written(counts.get(at, starts[at]), form or "decimal"))
        return tidy(number)


def _written(count: int, form: str) -> str:
    if form.startswith(("chinese", "japanese", "taiwanese", "ideographDigital")) and 0 < count < 100:
        tens, ones = divmod(count, 10)
        digits = ["", *"一二三四五六七八九"]
        return (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[ones]
    if form.endswith("Letter") and 0 < count <= 26:
        return chr(ord("a" if form.startswith("lower") else "A") + count - 1)
    if form.startswith("decimalEnclosedCircle") and 0 < count <= 20:
        return chr(ord("①") + count - 1)
    return str(count)


def _by_level(parent: Element, tag: str) -> dict[int, Element]:
    return {int(child.get(qn("w:ilvl"), 0)): child for child in parent[: 2 * _LEVELS] if child.tag == qn(tag)}


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through content controls and other wrappers."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _within(child, *tags)


def _text(parent: Element) -> str:
    return "".join(
        child.text or "" if child.tag == _TEXT else _SIGNS.get(child.tag, "") + _text(child)
        for child in _within(parent, _TEXT, *_SIGNS)
    )


def _value(element: Element, path: str) -> str | None:
    found = element.find("/".join(map(qn, path.split("/"))))
    return None if found is None else str(found.get(qn("w:val"), ""))


def _inherited(sources: list[Element], path: str) -> str | None:
    return next((value for source in sources if (value := _value(source, path)) is not None), None)
