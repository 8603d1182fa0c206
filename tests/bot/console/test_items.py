import re
from datetime import date, time

import pytest

from rules.ledger import Action, Key, Kind, Origin, Status
from tests.bot.commands.support import doubt
from tests.bot.console.support import GROUP, MONDAY, item, talk, words
from tests.support import ON_BOTH

FIRST, TODO = Key(Kind.TODO, 1), f"{GROUP}/items/todo/1"
LIN_XIAO = "3"


def edit(admin, page=None, **changes):
    """Submit the edit form as the page filled it in."""
    old = dict(re.findall(r'name="old_(\w+)" value="([^"]*)"', (page or admin.get(TODO)).text))
    fields = old | {f"old_{name}": value for name, value in old.items()} | changes
    return admin.submit(TODO, action="edit", **fields)


def test_the_board_groups_and_filters(app, admin, clock):
    talk(app)
    clock.set("2026-06-04 09:00")
    assert re.search("已逾期 1 #1.*进行中 1 #2.*已完成 0", admin.read(f"{GROUP}/todos"))
    assert re.search("马骁 1 #1.*林晓 1 #2", admin.read(f"{GROUP}/todos?by=owner"))
    assert re.search("销售 1 #1.*售前 1 #2", admin.read(f"{GROUP}/todos?by=department"))
    for query in (f"owner={LIN_XIAO}&department=", "owner=&department=售前"):
        for address in ("todos", "todos/download/csv"):
            assert re.findall("报价单|案例集", admin.read(f"{GROUP}/{address}?{query}")) == ["案例集"]
    assert not re.search("#[12]", admin.read(f"{GROUP}/todos?owner=0"))


@ON_BOTH
def test_an_edit_is_a_members_step_and_shows_in_the_history(app, admin):
    talk(app)
    page = words(edit(admin, text="发正式报价单", owner=LIN_XIAO, day="2026-06-09", time="15:00"))
    todo = item(app, FIRST)
    assert (todo.text, todo.owner, todo.due.day, todo.due.at) == ("发正式报价单", 3, date(2026, 6, 9), time(15))
    assert [step.origin for step in todo.steps[-3:]] == [Origin.MEMBER] * 3
    assert re.search("提出.*周岚.*修改内容 发正式报价单.*换人 林晓.*改期 6月9日 15:00", page)
    edit(admin, owner="", day="")
    assert (item(app, FIRST).owner, item(app, FIRST).due) == (None, None)


def test_a_page_left_open_does_not_undo_a_later_change(app, admin):
    talk(app)
    stale = admin.get(TODO)
    edit(admin, owner=LIN_XIAO)
    edit(admin, stale, text="发正式报价单")
    todo = item(app, FIRST)
    assert (todo.text, todo.owner, todo.due.text) == ("发正式报价单", 3, "周三前")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"text": " "}, "内容不能为空"),
        ({"text": "长" * 301}, "太长"),
        ({"owner": "999"}, "没有这位成员"),
        ({"owner": "x"}, "整数"),
        ({"day": "2026-02-30"}, "日期不对"),
        ({"time": "25:00"}, "15:00"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(app, admin, fault, cause):
    talk(app)
    before = item(app, FIRST)
    response = edit(admin, **{"text": "发正式报价单"} | fault)
    assert (response.status_code, cause in words(response)) == (400, True)
    assert item(app, FIRST) == before


def test_finishing_returns_to_the_board_and_a_second_click_says_so(app, admin):
    talk(app)
    assert "已完成 1" in words(admin.submit(TODO, action="done", back=f"{GROUP}/todos"))
    assert "已经完成了" in words(admin.submit(TODO, action="done"))
    assert admin.submit(TODO, action="created").status_code == 400
    assert [step.action for step in item(app, FIRST).steps].count(Action.DONE) == 1


def test_past_minutes_follow_corrections_but_not_later_progress(app, admin, clock):
    talk(app)
    clock.set("2026-06-03 09:00")
    edit(admin, text="发正式报价单")
    admin.submit(TODO, action="done")
    admin.submit(f"{GROUP}/items/todo/2", action="withdrawn")
    page = admin.read(MONDAY)
    assert "#1 发正式报价单 新增 负责人：马骁（销售）；期限：周三前" in page
    assert "#2" not in page
    admin.submit(f"{GROUP}/items/todo/2", action="reopened")
    assert "#2" in admin.read(MONDAY)


def test_a_todo_can_be_added(app, admin):
    talk(app)
    page = words(admin.submit(f"{GROUP}/todos", text="订会议室", owner=LIN_XIAO, day="2026-06-02"))
    assert "#3 订会议室 林晓 · 售前 6月2日" in page
    assert "手动添加" in admin.read(f"{GROUP}/sources?kind=todo&number=3")
    assert "还要选一个日期" in words(admin.submit(f"{GROUP}/todos", text="订餐", time="12:00"))


def test_an_open_question_stays_listed_until_it_is_answered(app, admin, clock):
    talk(app)
    clock.advance(days=12)
    assert "还没人回答 1 老客户续费" in admin.read(f"{GROUP}/questions")
    admin.submit(f"{GROUP}/items/question/1", action="answered", answer="按老价")
    assert item(app, Key(Kind.QUESTION, 1)).status is Status.ANSWERED
    assert re.search("都有人回答了.*老客户续费.*按老价", admin.read(f"{GROUP}/questions"))


@pytest.mark.parametrize(("action", "status"), [("confirm", Status.DONE), ("unchanged", Status.OPEN)])
def test_a_doubted_change_is_confirmed_or_turned_down(app, admin, action, status):
    talk(app)
    assert "确认完成" not in admin.read(TODO)
    doubt(app, 1, Action.DONE)
    assert re.search("确认完成.*维持原样", admin.read(TODO))

    admin.submit(TODO, action=action)
    assert (item(app, FIRST).status, item(app, FIRST).doubt) == (status, None)
