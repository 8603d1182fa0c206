"""Cutting a document into passages: short enough to quote, and each knowing where it stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rules.passages.blocks import Block, sentences
from rules.passages.outline import Heading, Placed, outline, title_of
from rules.passages.tables import headed

LONGEST = 320
_LONGEST_CONTEXT = 120


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    """Paragraphs, a line each, or one table row with a header before each cell."""
    section: str = ""
    page: int | None = None
    sheet: str | None = None
    context: str = ""
    """What else it is found by: the sections further out, and the line that introduces its table."""
    row: bool = False

    @property
    def where(self) -> str:
        places = [f"“{self.sheet}”工作表" if self.sheet else "", self.section, f"第{self.page}页" if self.page else ""]
        return "，".join(filter(None, places))


def split(blocks: Sequence[Block]) -> list[Passage]:
    passages: list[Passage] = []
    for piece in _pieces(blocks):
        last = passages[-1] if passages else None
        alike = last and not piece.row and replace(last, text="") == replace(piece, text="")
        if last and alike and len(last.text) + len(piece.text) < LONGEST:
            passages[-1] = replace(last, text=f"{last.text}\n{piece.text}")
        else:
            passages.append(piece)
    return passages or [Passage(block.text[:LONGEST], page=block.page, sheet=block.sheet) for block in blocks]


def _pieces(blocks: Sequence[Block]) -> Iterator[Passage]:
    placed = outline(blocks)
    headings = {position for position, item in enumerate(placed) if item.heads}
    lead_in = ""
    for position, (item, pairs) in enumerate(zip(placed, headed(blocks), strict=True)):
        block, following = item.block, placed[position + 1 : position + 2]
        if item.heads and (_has_body(item, following) or (not position and title_of(blocks))):
            lead_in = ""
            continue
        sections = [_name(heading) for heading in item.path if heading.position in headings or 0 < heading.rank <= 3]
        context = " ".join([*sections[:-1], lead_in if pairs else ""]).strip()[-_LONGEST_CONTEXT:]
        if pairs is None:
            text = f"{block.number} {block.text}".strip()
            lead_in = text if len(text) <= 40 or text[-1] in "：:" else ""
        else:
            text = "；".join(f"{header}：{cell}" if header else cell for header, cell in pairs)
        for part in _parts(text):
            yield Passage(part, sections[-1] if sections else "", block.page, block.sheet, context, pairs is not None)


def _has_body(heading: Placed, following: Sequence[Placed]) -> bool:
    return any(after.path[: len(heading.path)] == heading.path for after in following)


def _name(heading: Heading) -> str:
    return f"{heading.number}{'' if heading.number.endswith(('、', '）')) else ' '}{heading.title}".strip()


def _parts(text: str) -> Iterator[str]:
    begun = 0
    for start, end in sentences(text):
        if end - begun > LONGEST and start > begun:
            yield text[begun:start]
            begun = start
    if text[begun:]:
        yield text[begun:]
