import io
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest

from bot.importers import UnreadableChat
from tests.bot.importers.support import read, said, times


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "table",
    [
        '时间,发送人,内容\n2026-06-03 10:15,周岚,"好, 行"',
        "时间,发送人,内容\n2026-06-03 10:15,周岚,好, 行",
        "Message\tSender Name\tTimestamp\n好, 行\t周岚\t1780452900000",
        "sep=;\n六月记录;;\n;;\n序号;日期;时间;姓名;消息内容\n\n1;2026/6/3;10:15;周岚;好, 行\n;;;;",
        "发送时间（北京）,发言人,内容\n46176.4270833333,周岚,好, 行",
        "| 时间 | 发送人 | 内容 |\n|---|:--|---|\n| 6月3日 上午10:15 | 周岚 | 好, 行 |",
        "2026-06-03 10:15\t周岚\t好, 行",
        workbook(
            [["导出"], [], [None, "时间", "发送人", "内容"], [None, datetime(2026, 6, 3, 10, 15), "周岚", "好, 行"]]
        ),
        workbook([["说明"]], [["Date", "Time", "From", "Text"], [date(2026, 6, 3), time(10, 15), "周岚", "好, 行"]]),
        workbook([["日期", "时间", "姓名", "内容"], [46176, 0.427083333, "周岚", "好, 行"]]),
    ],
    ids=range(10),
)
def test_tables_as_people_save_them_agree(table):
    assert (said(table), times(table)) == ([("周岚", "好, 行")], ["2026-06-03 10:15:00"])


def test_a_date_written_once_holds_for_the_rows_below():
    table = "日期,时间,姓名,内容\n2026-06-03,10:15,周岚,早\n,11:00,马骁,早"
    assert times(table) == ["2026-06-03 10:15:00", "2026-06-03 11:00:00"]


def test_bad_rows_are_named_by_their_first_line():
    rows = [
        '周岚,"两\n行",2026-06-03 10:15',
        "马骁,早,下周",
        ",早,2026-06-03 10:16",
        "田婷,早,06/03/2026 10:17",
        "合计",
    ]
    chat, messages = read("\n".join(["发送人,内容,时间", *rows, "叶帆,早,好,2026-06-03 10:18", "叶帆,早,"]))
    assert [message.text for message in messages] == ["两\n行"]
    causes = ["not a time", "sender", "unclear", "too few", "more columns", "time"]
    assert [problem.line for problem in chat.problems] == [4, 5, 6, 7, 8, 9]
    assert all(cause in problem.english for cause, problem in zip(causes, chat.problems, strict=True))


def test_a_stray_quotation_mark_swallows_no_rows():
    table = '发送人,内容\n周岚,"没写完\n马骁,"旧价"不行\n田婷,好'
    assert said(table) == [("周岚", '"没写完'), ("马骁", '"旧价"不行'), ("田婷", "好")]


@pytest.mark.parametrize(
    ("heading", "value", "kept"),
    [
        ("id", "m12", "m12"),
        ("id", "12", None),
        ("序号", "12", None),
        ("消息ID", "1.0287E+18", None),
        ("消息ID", "12", "12"),
    ],
)
def test_row_numbers_and_rounded_ids_are_not_ids(heading, value, kept):
    assert read(f"{heading},发送人,内容\n{value},周岚,早")[1][0].id == kept


def test_a_second_chat_in_a_workbook_is_named():
    chat, messages = read(workbook([["姓名", "内容"], ["周岚", 0]], [["姓名", "内容"], ["马骁", "早"]]))
    assert [message.text for message in messages] == ["0"]
    assert "Sheet2" in chat.problems[0].english


def test_a_workbook_without_a_chat_names_the_columns_that_it_needs():
    with pytest.raises(UnreadableChat, match="发送人"):
        read(workbook([["品名", "数量"], ["礼盒", 3]]))


def test_a_damaged_workbook_is_refused():
    whole, cut = zipfile.ZipFile(io.BytesIO(workbook([["姓名", "内容"], ["周岚", "早"]]))), io.BytesIO()
    with zipfile.ZipFile(cut, "w") as archive:
        for name in whole.namelist():
            archive.writestr(name, whole.read(name)[:-200] if "worksheets/" in name else whole.read(name))
    with pytest.raises(UnreadableChat, match="damaged"):
        read(cut.getvalue())
