import pytest

from rules.extract import closing
from rules.ledger import Action, Kind, Status
from tests.rules.extract.chats import only

ASKED = ("周岚: @马骁 周五前把冷风机化霜", "马骁: 好")


@pytest.fixture
def credulous(monkeypatch):
    """Weights by which every report closes its todo."""
    monkeypatch.setattr(closing, "weights", lambda: {"bias": 9})


def test_a_report_on_the_due_day_closes_a_todo_with_which_it_shares_only_characters():
    todo = only(Kind.TODO, *ASKED, "+++马骁: 霜化完了温度正常")
    assert (todo.status, todo.steps[-1].evidence) == (Status.DONE, (3,))


def test_the_rules_alone_leave_that_report_open(monkeypatch):
    monkeypatch.setattr(closing, "weights", dict)
    assert only(Kind.TODO, *ASKED, "+++马骁: 霜化完了温度正常").status is Status.OPEN


def test_a_bystanders_remark_is_too_little():
    assert only(Kind.TODO, *ASKED, "+李梅: 冷风机又结霜了").status is Status.OPEN


@pytest.mark.usefixtures("credulous")
@pytest.mark.parametrize(
    "said", ["霜化完了吗", "霜化了一半", "霜化完了我跟你说", "冷风机问了两家", "霜化完了温度正常[狗头]", "快递取回来了"]
)
def test_no_weight_closes_a_todo_on_a_question_a_part_a_promise_a_joke_or_other_news(said):
    assert only(Kind.TODO, *ASKED, f"+++马骁: {said}").status is Status.OPEN


@pytest.mark.usefixtures("credulous")
def test_hearsay_awaits_confirmation():
    todo = only(Kind.TODO, *ASKED, "+++马骁: 好像霜化完了温度正常")
    assert (todo.status, todo.doubt.action) == (Status.OPEN, Action.DONE)


@pytest.mark.usefixtures("credulous")
def test_one_report_does_not_end_a_call_to_everybody():
    assert only(Kind.TODO, "周岚: 请大家周五前提交学时证明", "+++马骁: 我的学时证明已交").status is Status.OPEN
