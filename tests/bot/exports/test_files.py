import csv
import io
from datetime import UTC, date, datetime, time

import pytest
from docx import Document
from icalendar import Calendar
from openpyxl import load_workbook

from bot.delivery.post import Line, Post, Section
from bot.exports import minutes_file, todos_file
from rules.ledger import Action, Due, Key, Kind, Origin, Step, fold
from rules.members import Member, Roster
from tests.support import make_group

HOSTILE = "<script>alert(1)</script> [点我](javascript:x) **粗**"
POST = Post(
    '销售/"群" · 6月1日 纪要', [Section(None, [Line("基于 2 条")]), Section("待办", [Line(f"· #1 {HOSTILE}\x07")])]
)
NOW = datetime(2026, 6, 3, 18)
FORMULA = '=HYPERLINK("http://a.example","点")'


def test_html_is_self_contained_and_keeps_text_as_text():
    export = minutes_file(POST, "html")
    page = export.data.decode()
    assert "<li>#1 &lt;script&gt;" in page
    assert not any(mark in page for mark in ("<script", "src=", "href=", "url("))
    assert export.name == "销售-群-6月1日-纪要.html"


def test_markdown_keeps_text_as_text():
    assert minutes_file(POST, "md").data.decode().splitlines()[-3:] == [
        "## 待办",
        "",
        r"- \#1 \<script\>alert(1)\</script\> \[点我\](javascript:x) \*\*粗\*\*",
    ]


def test_word_has_headings_and_bullets():
    paragraphs = Document(io.BytesIO(minutes_file(POST, "docx").data)).paragraphs
    assert [paragraph.style.name for paragraph in paragraphs] == ["Heading 1", "Normal", "Heading 2", "List Bullet"]
    assert paragraphs[-1].text == f"#1 {HOSTILE}"


@pytest.fixture
def export(app):
    dues = [Due("周二", date(2026, 6, 2)), Due("周五下午三点", date(2026, 6, 5), time(15)), None]
    texts = [FORMULA, "发报价单;\r\nEND:VEVENT", "-整理名单"]
    steps = [
        Step(Key(Kind.TODO, number), Action.CREATED, datetime(2026, 6, 1, 9), (), Origin.RULES, 1, text, 1, due)
        for number, (text, due) in enumerate(zip(texts, dues, strict=True), 1)
    ]
    group, roster = make_group(app), Roster([Member(1, "@马骁", "销售")])
    return lambda form: todos_file(group, list(fold(steps).values()), roster, NOW, form).data


def test_a_workbook_cell_that_starts_with_an_equals_sign_is_text(export):
    row = load_workbook(io.BytesIO(export("xlsx"))).active[2]
    assert (row[1].value, row[1].data_type) == (FORMULA, "s")
    assert (row[4].value, row[6].value) == (datetime(2026, 6, 2), "已逾期")


def test_no_csv_cell_starts_a_formula(export):
    rows = list(csv.reader(io.StringIO(export("csv").decode("utf-8-sig"))))
    assert [rows[1][1], rows[1][2], rows[3][1]] == [f"'{FORMULA}", "'@马骁", "'-整理名单"]
    assert rows[2][4] == "2026-06-05 15:00"


def test_the_calendar_has_one_event_for_each_dated_todo(export):
    events = Calendar.from_ical(export("ics")).walk("VEVENT")
    assert [event["dtstart"].dt for event in events] == [date(2026, 6, 2), datetime(2026, 6, 5, 7, tzinfo=UTC)]
    assert events[1]["summary"] == "#2 @马骁 发报价单; END:VEVENT"
