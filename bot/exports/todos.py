"""Todos as a workbook, a CSV file or a calendar."""

import csv
import io
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from typing import Literal

from bot.exports.export import Export, file_name, printable
from bot.groups import Group
from rules.ledger import Action, Item, Status
from rules.members import Roster

TodosFormat = Literal["xlsx", "csv", "ics"]
Cell = str | int | date | datetime | None

_WIDTHS = {
    "编号": 6,
    "事项": 46,
    "负责人": 12,
    "部门": 12,
    "截止": 18,
    "原话": 18,
    "状态": 9,
    "提出人": 12,
    "提出时间": 18,
    "完成时间": 18,
}
_STATUS = {Status.OPEN: "进行中", Status.DONE: "已完成", Status.CANCELLED: "已取消", Status.WITHDRAWN: "不是待办"}
_STARTS_FORMULA = tuple("=+-@＝＋－＠")


def todos_file(group: Group, todos: Sequence[Item], roster: Roster, now: datetime, form: TodosFormat) -> Export:
    """`now` is the group's local time. The calendar holds the open todos that have a date."""
    name = file_name(f"{group.name} 待办 {now:%Y%m%d}", form)
    if form == "ics":
        return Export(name, "text/calendar; charset=utf-8", _calendar(group, todos, roster, now))
    rows = [list[Cell](_WIDTHS), *(_row(group, todo, roster, now) for todo in todos)]
    if form == "csv":
        return Export(name, "text/csv; charset=utf-8", _csv(rows))
    return Export(name, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _workbook(rows))


def _due(todo: Item) -> date | datetime | None:
    due = todo.due
    return None if due is None or due.day is None else datetime.combine(due.day, due.at) if due.at else due.day


def _row(group: Group, todo: Item, roster: Roster, now: datetime) -> list[Cell]:
    owner = roster.get(todo.owner)
    done = todo.last(Action.DONE) if todo.status is Status.DONE else None
    cells: list[Cell] = [
        todo.number,
        group.mask(todo.text),
        owner.name if owner else None,
        owner.department if owner else None,
        _due(todo),
        todo.due.text if todo.due else None,
        "已逾期" if todo.overdue(now) else _STATUS[todo.status],
        roster.name(todo.created.by),
        todo.created.time,
        done.time if done else None,
    ]
    return [printable(cell).strip() if isinstance(cell, str) else cell for cell in cells]


def _csv(rows: Sequence[Sequence[Cell]]) -> bytes:
    def written(cell: Cell) -> Cell:
        if isinstance(cell, datetime):
            return f"{cell:%Y-%m-%d %H:%M}"
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_STARTS_FORMULA) else cell

    file = io.StringIO()
    csv.writer(file).writerows([written(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig")  # without the mark, Excel reads it in the local code page


def _workbook(rows: Sequence[Sequence[Cell]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "待办", "A2"
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column, value)
            cell.font, cell.alignment = Font(bold=number == 1), Alignment("left", "top", wrap_text=True)
            if isinstance(value, str):
                cell.data_type = "s"  # or a leading = would make it a formula
            elif isinstance(value, date):
                cell.number_format = "yyyy-mm-dd hh:mm" if isinstance(value, datetime) else "yyyy-mm-dd"
    for column, width in enumerate(_WIDTHS.values(), 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.auto_filter.ref = sheet.dimensions
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _calendar(group: Group, todos: Sequence[Item], roster: Roster, now: datetime) -> bytes:
    """Events rather than tasks, which most calendars ignore. A second import updates them, by their ids."""
    from icalendar import Calendar, Event

    calendar = Calendar()
    for name, text in {
        "prodid": "-//guanjia//todos//ZH",
        "version": "2.0",
        "x-wr-calname": f"{group.name} 待办",
    }.items():
        calendar.add(name, text)
    for todo in todos:
        if todo.status is not Status.OPEN or (due := _due(todo)) is None or todo.due is None:
            continue
        start = group.instant(due).astimezone(UTC) if isinstance(due, datetime) else due
        summary = " ".join(filter(None, [f"#{todo.number}", roster.name(todo.owner), group.mask(todo.text)]))
        event = Event()
        event.add("uid", f"{sha256(group.id.encode()).hexdigest()[:16]}-{todo.number}@guanjia")
        event.add("sequence", len(todo.steps))
        event.add("dtstamp", group.instant(now).astimezone(UTC))
        event.add("dtstart", start)
        event.add("dtend", start + (timedelta(minutes=30) if isinstance(start, datetime) else timedelta(days=1)))
        event.add("summary", " ".join(printable(summary).split()))
        event.add("description", f"{group.name}的待办，期限原话：{printable(todo.due.text)}")
        event.add("transp", "TRANSPARENT")
        calendar.add_component(event)
    return bytes(calendar.to_ical())
