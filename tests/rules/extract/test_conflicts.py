import pytest

from rules.ledger import Kind, Status
from tests.rules.extract.chats import chat, items, only

RENT = ("马骁: 房租是8500元", "李梅: 不对，房租是9,200元")


def test_a_conflict_of_amounts_gives_both_sides():
    item = only(Kind.CONFLICT, *RENT)
    assert item.text == "房租金额对不上：马骁说“房租是8500元”，李梅说“房租是9,200元”"
    assert set(item.evidence) == {1, 2}


def test_a_conflict_of_dates_gives_both_sides():
    item = only(Kind.CONFLICT, "马骁: 合同周五发", "李梅: 不行，合同周四前必须拿到")
    assert item.text == "合同时间对不上：马骁说“合同周五发”，李梅说“合同周四前必须拿到”"


@pytest.mark.parametrize("line", ["马骁: 哦我记错了", "周岚: 房租就按9200元"])
def test_a_concession_or_a_ruling_settles_it(line):
    assert only(Kind.CONFLICT, *RENT, line).status is Status.SETTLED


def test_insisting_leaves_one_open_conflict():
    assert only(Kind.CONFLICT, *RENT, "马骁: 我没记错，房租就是8500元").status is Status.OPEN


@pytest.mark.parametrize(
    "lines",
    [
        ["马骁: 一号店今天卖了3200", "李梅: 二号店今天卖了4100"],
        ["马骁: 我周四到", "李梅: 我周五到"],
        ["马骁: 房租是8500", "马骁: 不对，房租是9200"],
    ],
)
def test_different_subjects_or_a_self_correction_are_no_conflict(lines):
    assert items(chat(*lines), Kind.CONFLICT) == []
