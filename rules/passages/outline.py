"""Which clause or section each block lies in, from its number, its style or its look."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rules.passages.blocks import Block
from rules.script import plain

_HAN = "[一二三四五六七八九十百零〇]{1,6}"
_ANY = rf" ?(?:{_HAN}|\d{{1,3}}) ?"
_NO_QUANTITY = r"(?![\d%‰]|[.,:]\d| ?(?:[万亿元倍折天]|个|小时|[年月日](?![度常结租费终休假报])))"
# Each style with its rank. A style above _LIST never lies inside one of a lower rank.
_STYLES = [
    (1, re.compile(rf"(?:第{_ANY}(?:章|部分|编|篇)|附[件录表](?:{_ANY}|(?=[: ]|$)))")),
    (2, re.compile(rf"第{_ANY}节")),
    (3, re.compile(rf"第{_ANY}条(?![所的规约中第及和至款])")),
    (4, re.compile(rf"(?:{_HAN}|[壹贰叁肆伍陆柒捌玖拾]{{1,3}})(?: ?[、.]| )")),
    (5, re.compile(rf"\({_HAN}\)")),
    (5, re.compile(rf"\d{{1,2}}(?:\.\d{{1,2}}){{2,4}}{_NO_QUANTITY}")),
    (5, re.compile(rf"[1-9]\d?\.\d{{1,2}}{_NO_QUANTITY}")),
    (5, re.compile(r"[1-9]\d?(?: ?、|\.(?!\d)|\.(?=20\d\d年))")),
    (5, re.compile(rf"[1-9]\d? {_NO_QUANTITY}")),
    (5, re.compile(r"\(?\d{1,2}\)")),
    (5, re.compile(r"[①-⑳]|\(?[a-z]\)|[a-z][.、](?![a-z])")),
    (5, re.compile(r"q\d{0,3}[:.]|问:")),
]
_LIST = 5
_UNNUMBERED = len(_STYLES)
_TITLE = re.compile(r"[^。,;:!]{1,30}:?|[^。;!]{1,50}\?")
_RUN_IN_TITLE = re.compile(r"[【\[(]([^】\])]{2,14})[】\])]|([^。,;:\d ]{2,14})(?::| )|([^。,;:\d ]{2,8})。(?=.)")
_BARE_TITLE = re.compile(r"[【\[]?[^。,;:!\d\-*•·][^。,;:!\d]{1,15}:?|[^。;!]{3,40}\?")
_STATES = re.compile(r"[应须]于|不得|如下|以下|下列|下表|\d(?:[元天日%]|个)")
_LONGEST_DOCUMENT_TITLE = 50


@dataclass(frozen=True, slots=True)
class Heading:
    position: int
    """Of its block."""
    number: str
    title: str
    style: int
    rank: int
    """Negative for the levels that the file marks, which hold everything else."""


@dataclass(frozen=True, slots=True)
class Placed:
    block: Block
    path: tuple[Heading, ...]
    """The clauses or sections that it lies in, outermost first."""
    heads: bool = False
    """It is a heading and no more."""


def starts_clause(text: str) -> bool:
    return _number(text) is not None


def title_of(blocks: Sequence[Block]) -> str:
    """The document's own title, if it begins with one."""
    if len(blocks) < 2 or blocks[0].number or blocks[0].cells or starts_clause(text := blocks[0].text):
        return ""
    if blocks[0].level and any(block.level == blocks[0].level for block in blocks[1:]):
        return ""
    return text if len(text) <= _LONGEST_DOCUMENT_TITLE and not re.search("[。：:；]", text) else ""


def outline(blocks: Sequence[Block]) -> list[Placed]:
    placed = [Placed(blocks[0], (), heads=True)] if title_of(blocks) else []
    path: tuple[Heading, ...] = ()
    for position in range(len(placed), len(blocks)):
        block = blocks[position]
        if position and block.sheet != blocks[position - 1].sheet:
            path = ()
        heading, alone = _heading(position, block, blocks[position + 1 : position + 2])
        if heading:
            path = (*_parents(path, heading), heading)
        placed.append(Placed(block, path, alone))
    return placed


def run_in_title(text: str) -> str:
    """The 付款方式 of 付款方式：……"""
    match = _RUN_IN_TITLE.match(plain(text[:20]))
    return text[slice(*match.span(match.lastindex or 0))] if match else ""


def _number(text: str) -> tuple[int, int, int] | None:
    """The style, rank and end of the number that the text begins with."""
    normal = plain(text[:24])
    for style, (rank, pattern) in enumerate(_STYLES):
        if match := pattern.match(normal):
            return style, rank, match.end()
    return None


def _heading(position: int, block: Block, following: Sequence[Block]) -> tuple[Heading | None, bool]:
    """The clause or section that the block opens, and whether it holds the heading alone."""
    if block.cells:
        return None, False
    text = f"{block.number} {block.text}".strip()
    found = _number(text)
    style, rank, end = found or (_UNNUMBERED, _LIST, 0)
    number, rest = text[:end].strip(), text[end:].lstrip(" 、.．:：")
    normal = plain(rest[:60])
    if block.level and len(rest) < 60 and not rest.endswith("。"):
        return Heading(position, number, rest, -block.level, block.level - 100), True
    if not found:
        leads = any(after.cells or len(after.text) > 20 or starts_clause(after.text) for after in following)
        if not (leads and _BARE_TITLE.fullmatch(normal)) or _STATES.search(normal):
            return None, False
    alone = not rest or (_TITLE.fullmatch(normal) is not None and not _STATES.search(normal))
    # A short item of a list looks like a heading, but nothing lies under it.
    if found and rank == _LIST and not any(_lies_under(after, style) for after in following):
        alone = False
    title = rest.strip("【】[]：:") if alone else run_in_title(rest)
    return Heading(position, number, title, style, rank), alone


def _lies_under(block: Block, style: int) -> bool:
    found = None if block.cells else _number(f"{block.number} {block.text}".strip())
    return not block.level and (found is None or (found[0] != style and found[1] == _LIST))


def _parents(path: tuple[Heading, ...], heading: Heading) -> tuple[Heading, ...]:
    for depth, other in enumerate(path):
        if other.style == heading.style or (heading.rank < _LIST and other.rank > heading.rank):
            return path[:depth]
    return path
