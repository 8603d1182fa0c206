"""Which header each cell of a table stands under."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rules.passages.blocks import Block

Cells = tuple[str, ...]

_VALUE = re.compile(r"^[¥￥$]?[\d,.]+ ?(?:[%元万天个次]|小时|$)|[。；：]|有限公司|\d{1,2}月\d{1,2}日")
_LONGEST_HEADER = 24


def headed(blocks: Sequence[Block]) -> Iterator[list[tuple[str, str]] | None]:
    """For each block, its (header, cell) pairs: none for a header row, and None for what is no row of a table."""
    headers: Cells | None = None
    above: Cells = ()
    titled = False
    for position, block in enumerate(blocks):
        if not block.cells or (block.opens and not _runs_on(blocks, position, headers)):
            headers, above = None, ()
        cells = block.cells
        if sum(map(bool, cells)) < 2:
            titled = True
            yield None
            continue
        # A line above the table, such as 编制：张三 | 日期：6月1日, leaves it still without headers.
        awaited = headers is None or (not headers and len(cells) > len(above))
        last = (
            position + 1 == len(blocks) or not blocks[position + 1].cells or blocks[position + 1].sheet != block.sheet
        )
        if (
            not last
            and _names_columns(cells)
            and (awaited or cells == headers or (titled and not _names_columns(above)))
        ):
            headers, above = cells, ()
            yield []
        elif not last and headers and not above and _names_columns(cells) and _fills_gaps(headers, cells):
            headers = _stacked(headers, cells)
            yield []
        else:
            headers, above = headers or (), _filled_down(cells, above)
            yield [(header, cell) for header, cell in zip_longest(headers, above, fillvalue="") if cell]
        titled = False


def _runs_on(blocks: Sequence[Block], position: int, headers: Cells | None) -> bool:
    """Whether a table is the rest of one from the page before."""
    return len(headers or ()) == len(blocks[position].cells) and blocks[position - 1].page != blocks[position].page


def _names_columns(cells: Cells) -> bool:
    return not any(len(cell) > _LONGEST_HEADER or _VALUE.search(cell) for cell in cells)


def _fills_gaps(upper: Cells, lower: Cells) -> bool:
    """A header of two rows: some of its cells span columns, and others may span both rows."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    spanned = sum(bool(bottom and not top) for top, bottom in pairs)
    return spanned > 1 or (spanned > 0 and any(top and not bottom for top, bottom in pairs))


def _stacked(upper: Cells, lower: Cells) -> Cells:
    stacked, spanning = [], ""
    for top, bottom in zip_longest(upper, lower, fillvalue=""):
        spanning = top or spanning
        stacked.append(f"{spanning} {bottom}".strip()[-2 * _LONGEST_HEADER :] if top or bottom else "")
    return tuple(stacked)


def _filled_down(cells: Cells, above: Cells) -> Cells:
    """Empty cells at the start of a row belong to the category above them. A total belongs to none."""
    first = next(index for index, cell in enumerate(cells) if cell)
    category = above[:first]
    fits = len(category) == first and sum(map(len, category)) <= 2 * _LONGEST_HEADER
    return category + cells[first:] if fits and cells[first] not in ("合计", "总计") else cells
