"""Excel workbooks: each visible sheet's rows, with values as the sheet shows them."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from typing import IO, Any

import openpyxl

from bot.documents import errors
from rules.passages.blocks import Block, row, tidy

_MAX_CELLS = 2_000_000
"""Empty ones included: one cell in a far corner makes a sheet vast."""
_LONGEST_NAME = 31

warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions, which we do not read


def blocks(package: IO[bytes]) -> Iterator[Block]:
    seen = 0
    with closing(openpyxl.load_workbook(package, read_only=True, data_only=True, keep_links=False)) as book:
        sheets: list[Any] = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs state them wrongly
            opens = True
            for cells in sheet.iter_rows():
                values = [_shown(cell) for cell in cells]
                seen += 1 + len(values) + sum(map(len, values))
                if seen > _MAX_CELLS + errors.MAX_CHARS:
                    raise errors.too_long()
                while values and not values[-1].strip():
                    values.pop()
                if values:
                    yield row(values, opens=opens, sheet=tidy(sheet.title[:_LONGEST_NAME]))
                    opens = False


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return "是" if value else "否"
        case int() | float():
            return f"{value * 100:.10g}%" if "%" in cell.number_format else f"{value:.15g}"
        case datetime():
            return f"{value.year}年{value.month}月{value.day}日" + (f" {value:%H:%M}" if value.time() != time() else "")
        case time():
            return f"{value:%H:%M}"
    return str(value)
