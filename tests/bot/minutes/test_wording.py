from datetime import date, datetime, time

import pytest

from bot.minutes.wording import deadline, span
from rules.ledger import Due

TODAY = date(2026, 6, 5)


@pytest.mark.parametrize(
    ("due", "said", "written"),
    [
        (Due("周三下午三点", date(2026, 6, 10), time(15)), TODAY, "周三下午三点（6月10日）"),
        (Due("明天", date(2026, 6, 4)), date(2026, 6, 3), "6月4日（原话“明天”）"),
        (Due("周五前", TODAY), date(2026, 6, 3), "周五前（6月5日）"),
        (Due("6月18号前", date(2026, 6, 18)), date(2026, 6, 1), "6月18号前"),
        (Due("春节前", date(2027, 2, 5)), date(2026, 6, 1), "春节前（2027年2月5日）"),
        (Due("展会前一天", date(2026, 6, 17), inferred=True), TODAY, "展会前一天（推测为6月17日）"),
        (Due("到货后"), TODAY, "到货后"),
    ],
)
def test_a_deadline_keeps_its_words_and_does_not_mislead_on_a_later_day(due, said, written):
    assert deadline(due, said, TODAY) == written


@pytest.mark.parametrize(
    ("start", "end", "written"),
    [
        ("06-05 09:05", "06-05 17:55", "6月5日 09:05–17:55"),
        ("06-04 18:10", "06-05 17:55", "6月4日 18:10–6月5日 17:55"),
        ("06-05 09:05:01", "06-05 09:05:59", "6月5日 09:05"),
        ("06-05 00:00", "06-05 00:00", "6月5日"),
    ],
)
def test_a_span_is_as_short_as_it_can_be(start, end, written):
    assert span(datetime.fromisoformat(f"2026-{start}"), datetime.fromisoformat(f"2026-{end}"), TODAY) == written
