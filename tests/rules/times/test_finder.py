from datetime import date, datetime, time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.ledger import Due
from rules.times import as_due, find_period, find_times
from tests.benchmarks.times import load, passes

NOW = datetime(2026, 6, 10, 10, 20, 45)  # a Wednesday
PIECES = [
    *"0123456789一二两三十零〇半点号日月年周天上下本这前后内到-./: ，(的初底末差刻分个过了晚早",
    *(
        "明天",
        "下午",
        "工作日",
        "小时",
        "节后",
        "春节",
        "季度",
        "第",
        "最近",
        "下班前",
        "feb ",
        "pm",
        "2026",
        "星期",
        "İ",
    ),
]


def test_the_tuning_sentences_are_resolved():
    cases = load(Path(__file__).parents[2] / "data/tuning/times.jsonl")
    assert [case["text"] for case in cases if not passes(case)] == []


def test_a_span_keeps_the_original_words():
    text = "請於下週五１８：００之前回覆"
    (span,) = find_times(text, NOW)
    assert (span.text, text[span.start : span.end]) == ("下週五１８：００之前",) * 2
    assert span.to_json() == {"text": span.text, "start": "2026-06-19T18:00", "end": None}


@pytest.mark.parametrize(
    ("text", "words", "deadline"),
    [
        ("周五前提交", "周五前", True),
        ("周五前端联调", "周五", False),
        ("三天内给", "三天内", True),
        ("明天内部评审", "明天", False),
        ("最晚明天", "明天", True),
        ("周五下班前给", "周五下班前", True),
        ("15号前后到", "15号前后", False),
        ("周五下午茶", "周五", False),
    ],
)
def test_a_limit_is_told_from_a_word_that_starts_like_one(text, words, deadline):
    assert [(span.text, span.deadline) for span in find_times(text, NOW)] == [(words, deadline)]


@pytest.mark.parametrize(
    ("text", "dues"),
    [
        ("从周四改到周五", ["2026-06-11", "2026-06-12"]),
        ("周四周五都行", ["2026-06-11", "2026-06-12"]),
        ("下周三或周四", ["2026-06-17", "2026-06-18"]),
        ("明天去客户那，下午三点到", ["2026-06-11", "2026-06-11T15:00"]),
        ("原定明天10点，改成11点", ["2026-06-11T10:00", "2026-06-11T11:00"]),
        ("昨天说好的，下午三点开会", ["2026-06-09", "2026-06-10T15:00"]),
        ("周五前交。下午三点先碰一下", ["2026-06-12", "2026-06-10T15:00"]),
        ("周一发过了，周五再发一版", ["2026-06-08", "2026-06-12"]),
        ("下周四18号才能好", ["2026-06-18"]),
        ("下周五或者周一", ["2026-06-19", "2026-06-22"]),
    ],
)
def test_later_words_borrow_only_the_day_that_they_continue(text, dues):
    assert [as_due(span).iso for span in find_times(text, NOW)] == dues


@pytest.mark.parametrize(
    ("text", "day", "at"),
    [
        ("明天下班前", date(2026, 6, 11), None),
        ("EOD", date(2026, 6, 10), None),
        ("16号到18号", date(2026, 6, 18), None),
        ("下午2点到4点", date(2026, 6, 10), time(16)),
        ("半小时后", date(2026, 6, 10), time(10, 50)),
    ],
)
def test_a_deadline_falls_at_the_end_of_its_words(text, day, at):
    assert as_due(find_times(text, NOW)[0]) == Due(text, day, at)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("今天", "06-10", "06-10"),
        ("昨天下午", "06-09", "06-09"),
        ("上周", "06-01", "06-07"),
        ("這週", "06-08", "06-14"),
        ("6月9号", "06-09", "06-09"),
        ("6.9", "06-09", "06-09"),
        ("6/1-6/5", "06-01", "06-05"),
        ("周三", "06-10", "06-10"),
        ("周五", "06-05", "06-05"),
        ("周末", "06-06", "06-07"),
        ("28号", "05-28", "05-28"),
        ("周五到周一", "06-05", "06-08"),
        ("周一到周五", "06-08", "06-12"),
        ("最近三天", "06-08", "06-10"),
        ("近一周", "06-04", "06-10"),
        ("三天内", "06-08", "06-10"),
        ("这两天", "06-09", "06-10"),
        ("前两天", "06-08", "06-10"),
        ("这几天", "06-04", "06-10"),
        ("过去24小时", "06-09", "06-10"),
        ("上个月", "05-01", "05-31"),
        ("3月", "03-01", "03-31"),
        ("昨天和今天", "06-09", "06-10"),
        ("昨天 今天", "06-09", "06-10"),
        ("上周五以来", "06-05", "06-10"),
        ("周一到现在", "06-08", "06-10"),
    ],
)
def test_a_request_looks_backwards(words, first, last):
    period = find_period(f"发下：{words}的纪要", NOW)
    assert (period.text, period.start, f"{period.first:%m-%d}", f"{period.last:%m-%d}") == (words, 3, first, last)
    assert period.first.year == 2026


@pytest.mark.parametrize(
    ("text", "first"), [("总结下周一的讨论", "06-08"), ("看下上周的纪要", "06-01"), ("发下周二的纪要", "06-09")]
)
def test_a_request_does_not_take_a_verbs_ending_for_next_week(text, first):
    assert f"{find_period(text, NOW).first:%m-%d}" == first


def test_a_request_for_a_date_yet_to_come_means_last_year():
    assert find_period("12月30号的纪要", NOW).first == date(2025, 12, 30)


def test_a_request_without_a_time_has_no_period():
    assert find_period("3号线的纪要", NOW) is None


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.sampled_from([NOW, datetime.min, datetime.max]))
def test_any_text_gives_ordered_spans_that_slice_it(text, now):
    position = 0
    for span in find_times(text, now):
        assert position <= span.start < span.end
        assert text[span.start : span.end] == span.text
        assert span.day <= (span.last_day or span.day)
        position = span.end
    period = find_period(text, now)
    assert period is None or period.first <= period.last
