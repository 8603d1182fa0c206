from pathlib import Path

import pytest

from rules.ledger import Kind
from tests.rules.extract.chats import chat, items

PAIRS = Path(__file__).parents[2] / "data" / "questions"
LINK = "周岚: https://oa.example.com/faq"


def pairs(name):
    rows = (PAIRS / name).read_text(encoding="utf-8").splitlines()
    return [row.split(" | ") for row in rows if not row.startswith("#")]


def merged(*lines):
    return any(len(item.asked) > 1 for item in items(chat(*lines), Kind.QUESTION))


def test_near_twins_stay_apart():
    assert [(a, b) for a, b in pairs("different.txt") if merged(f"马骁: {a}", f"+陈涛: {b}")] == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("年假怎么申请？", "病假怎么申请？"),
        ("入库单找谁签字", "出库单找谁签字"),
        ("3月的考勤表交给谁", "4月的考勤表交给谁"),
        ("早餐券在哪领", "停车券去哪领啊"),
        ("员工宿舍怎么申请", "员工宿舍的水电怎么交"),
    ],
)
def test_the_same_answer_does_not_join_near_twins(first, second):
    assert not merged(f"马骁: {first}", LINK, f"+陈涛: {second}", LINK)


def test_most_rewordings_are_still_one_question():
    same = pairs("same.txt")
    assert sum(merged(f"马骁: {a}", f"+陈涛: {b}") for a, b in same) >= 0.8 * len(same)


def test_me_too_with_another_object_is_another_question():
    assert not merged("马骁: 年假怎么申请？", "陈涛: 同问，病假怎么申请？")
