from datetime import date

import pytest

from rules.workdays import add_workdays, is_workday


@pytest.mark.parametrize(
    ("day", "worked"),
    [("2026-06-05", True), ("2026-06-06", False), ("2026-10-06", False), ("2026-10-10", True), ("2026-01-04", True)],
)
def test_holidays_are_off_and_their_make_up_weekends_are_worked(day, worked):
    assert is_workday(date.fromisoformat(day)) is worked


@pytest.mark.parametrize(
    ("day", "n", "expected"),
    [
        ("2026-09-30", 3, "2026-10-10"),
        ("2026-10-08", -1, "2026-09-30"),
        ("2026-06-06", 0, "2026-06-06"),
        ("2025-12-31", 1, "2026-01-04"),
    ],
)
def test_counting_skips_days_off(day, n, expected):
    assert add_workdays(date.fromisoformat(day), n) == date.fromisoformat(expected)


def test_a_year_without_a_calendar_has_plain_weeks():
    assert [is_workday(date(2300, 6, day)) for day in range(4, 11)] == [True] * 5 + [False] * 2
