"""Chats as tables: delimited text and Excel workbooks."""

import csv
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from bot.importers.columns import Columns
from bot.importers.draft import Found, Layout, Title
from bot.importers.notes import BadRecordError, Problem, UnreadableChat, shown
from bot.importers.source import MAX_LINE, Line, Text, unpacking
from bot.importers.stamps import full_time

_DELIMITERS = ",\t;|，"
_TITLE_ROWS = 30
_SHEET_ROWS, _SHEET_COLUMNS = 2**20, 100

Row = tuple[int, list[Any]]


def delimited_layout(text: Text) -> Layout | None:
    head = list(islice(((n, line) for n, line in enumerate(text.head.split("\n"), 1) if line.strip()), _TITLE_ROWS))
    for find in (_named_columns, _unnamed_columns):
        for delimiter in _DELIMITERS:
            if found := find(row for row in _split(iter(head), delimiter) if not isinstance(row, Problem)):
                padded = delimiter + " " in dict(head).get(found[0], "")
                return Layout("table", _delimited_reader(text, delimiter + " " * padded, *found))
    return None


def _delimited_reader(text: Text, delimiter: str, start: int, columns: Columns) -> Callable[[], Iterator[Found]]:
    return lambda: _read(_split(islice(text.lines(), start, None), delimiter), columns, delimiter)


def workbook_layout(file: IO[bytes]) -> Layout:
    import openpyxl

    with unpacking(), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    chats = []
    for sheet in book.worksheets:
        head = list(islice(_cells(sheet), _TITLE_ROWS))
        if found := _named_columns(head) or _unnamed_columns(head):
            chats.append((sheet, *found))
    if not chats:
        raise UnreadableChat(
            "No sheet has a header row with sender and text columns, such as 时间, 发送人, 内容.",
            "表格里找不到表头，请加上“时间”“发送人”“内容”这几列的标题。",
        )

    def read() -> Iterator[Found]:
        sheet, start, columns = chats[0]
        yield from _read(islice(_cells(sheet), start, None), columns, None)
        for other, *_ in chats[1:]:
            name = shown(other.title)
            yield Problem(
                1, f'sheet "{name}" was not read; save it as its own file', f"工作表“{name}”没有读，请单独保存"
            )

    return Layout("xlsx", read)


def _cells(sheet: Any) -> Iterator[Row]:
    with unpacking():
        sheet.reset_dimensions()  # Many writers state them wrongly.
        rows = sheet.iter_rows(values_only=True, max_col=_SHEET_COLUMNS)
        for number, row in enumerate(islice(rows, _SHEET_ROWS), 1):
            cells = list(row)
            while cells and cells[-1] is None:
                cells.pop()
            yield number, cells


def _named_columns(rows: Iterable[Row]) -> tuple[int, Columns] | None:
    """The header's line number and its columns."""
    return next(((number, columns) for number, row in rows if (columns := Columns(row)).is_chat), None)


def _unnamed_columns(rows: Iterable[Row]) -> tuple[int, Columns] | None:
    """A table without a header is recognised if it has three columns, and one of the first two holds times."""
    filled = [row for _, row in rows if row]
    for position, headings in enumerate((["time", "sender", "text"], ["sender", "time", "text"])):
        if 2 * sum(len(row) == 3 and _is_time(row[position]) for row in filled) > len(filled):
            return 0, Columns(headings)
    return None


def _is_time(value: object) -> bool:
    try:
        full_time(value)
    except BadRecordError:
        return False
    return True


def _split(lines: Iterator[Line], delimiter: str) -> Iterator[Row | Problem]:
    """Rows by their first line. A stray quotation mark is kept as text, and does not swallow the rows after it."""
    again: deque[Line] = deque()
    taken: list[Line] = []
    reread_until = 0

    def feed() -> Iterator[str]:
        size = 0
        while size <= MAX_LINE and (line := again.popleft() if again else next(lines, None)):
            taken.append(line)
            size += len(line[1]) + 1
            yield line[1] + "\n"

    while True:
        taken.clear()
        try:
            row = next(csv.reader(feed(), delimiter=delimiter[0], skipinitialspace=" " in delimiter, strict=True), None)
        except csv.Error:
            (first, line), last = taken[0], taken[-1][0]
            # Reading a line at most twice keeps the time linear.
            if first < last and first < reread_until:
                yield Problem(
                    first, f"a quotation mark is unclosed, up to line {last}", f"引号不成对，到第{last}行为止"
                )
                continue
            again.extendleft(reversed(taken[1:]))
            reread_until = max(reread_until, last)
            row = [_unquoted(cell) for cell in line.split(delimiter[0])]
        if row is None:
            return
        yield taken[0][0], row


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _read(rows: Iterable[Row | Problem], columns: Columns, delimiter: str | None) -> Iterator[Found]:
    width = max(position for position, heading in enumerate(columns.headings) if heading) + 1
    titled = False
    for item in rows:
        if isinstance(item, Problem):
            yield item
            continue
        line, row = item
        if all(cell is None or not str(cell).strip().strip("-:") for cell in row) or _is_header(row, columns):
            continue
        try:
            draft = columns.draft(line, _fitted(row, columns, width, delimiter))
        except BadRecordError as error:
            yield error.at(line)
            continue
        if draft and draft.room and not titled:
            titled = True
            yield Title(draft.room)
        if draft:
            yield draft


def _is_header(row: list[Any], columns: Columns) -> bool:
    """Exports that were joined end to end repeat it."""
    position = columns.positions["text"][0]
    return position < len(row) and Columns([row[position]]).positions == {"text": [0]} and Columns(row).is_chat


def _fitted(row: list[Any], columns: Columns, width: int, delimiter: str | None) -> list[Any]:
    """The row at its header's width. Typed tables often leave the delimiter unquoted in the last column's text."""
    if delimiter is None:
        return row + [None] * (width - len(row))
    if not any(cell.strip() for cell in row[len(columns.headings) :]):
        return row
    if columns.positions["text"][0] != width - 1:
        raise BadRecordError("the row has more columns than the header", "这一行的列数比表头多")
    return [*row[: width - 1], delimiter.join(row[width - 1 :]).rstrip(delimiter)]
