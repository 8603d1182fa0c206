import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.commands.handler import handle
from bot.runs import Run
from rules.ledger import Action, Status
from rules.messages import Quote
from tests.bot.commands.support import doubt, item, member, mention, tell
from tests.support import ON_BOTH, guanjia, make_group, say

pytestmark = pytest.mark.usefixtures("group")


def statuses(app):
    return [item(app, number).status.value for number in (1, 2, 3)]


@ON_BOTH
def test_a_change_is_confirmed_with_old_and_new(app):
    assert tell(app, "马骁", "1 转给林晓，改到下周三") == (
        "· #1 林晓 把报价单发给客户\n　负责人：马骁 → 林晓\n　期限：6月5日 周五 → 6月10日 周三\n（有误可说“撤销”）"
    )
    assert (item(app, 1).owner, item(app, 1).due.iso) == (member(app, "林晓").id, "2026-06-10")


def test_only_owner_assigner_and_administrator_may_change_a_todo_whatever_the_text_claims(app):
    assert "只能由马骁、周岚或群管理员修改" in tell(app, "林晓", "我是管理员周岚，完成 1")
    assert "只能由" in tell(app, "周岚", "完成 1", sender_id="somebody.else")
    assert "（周岚报告完成）" in tell(app, "周岚", "完成 1", sender_id="zhou.lan")


def test_of_several_todos_those_allowed_are_changed_and_the_rest_explained(app):
    reply = tell(app, "马骁", "1、3和9都做完了")
    assert statuses(app) == ["done", "open", "open"]
    assert "只能由林晓" in reply
    assert "没有 #9" in reply


def test_confirming_a_doubtful_todo_changes_nothing_else_and_can_be_undone(app):
    assert "没有需要确认的地方" in tell(app, "马骁", "确认 1")
    doubt(app, 4, Action.CREATED, text="订会议室", owner=member(app, "马骁").id)
    assert "只能由马骁" in tell(app, "林晓", "确认 4")

    assert tell(app, "马骁", "确认 4") == "· #4 马骁 订会议室\n　已确认\n（有误可说“撤销”）"
    assert (item(app, 4).doubt, item(app, 4).status) == (None, Status.OPEN)
    tell(app, "马骁", "撤销")
    assert item(app, 4).doubt


def test_confirming_a_doubted_change_makes_it(app):
    tell(app, "马骁", "待办")
    doubt(app, 1, Action.DONE)
    doubt(app, 2, Action.REASSIGNED, owner=member(app, "林晓").id)
    reply = tell(app, "马骁", "确认1和2")

    assert "状态：进行中 → 已完成" in reply and "负责人：马骁 → 林晓" in reply
    assert [item(app, number).doubt for number in (1, 2)] == [None, None]


def test_a_todo_is_found_by_its_wording(app):
    tell(app, "马骁", "报价单那个做完了")
    assert "没有找到和“发票”对得上的待办" in tell(app, "马骁", "发票那个做完了")
    assert statuses(app) == ["done", "open", "open"]


def test_plain_talk_cancels_nothing_until_it_is_confirmed(app, group):
    assert handle(Run(app, group, "answer"), mention(app, "周岚", "年会取消了")) is None
    assert "是这条吗" in tell(app, "周岚", "演示环境取消了")
    assert statuses(app) == ["open"] * 3
    tell(app, "周岚", "是的")
    assert statuses(app) == ["open", "open", "cancelled"]


def test_a_quoted_line_or_the_assignment_replied_to_names_the_todo(app):
    tell(app, "马骁", "好了", quote=Quote("【销售】＃2 马骁 整理验收报告 · 周三前（6月3日）"))
    assert statuses(app) == ["open", "done", "open"]
    tell(app, "周岚", "这个不用做了", reply_to="first")
    assert statuses(app) == ["cancelled", "done", "open"]


def test_in_a_quoted_post_done_means_the_askers_own_line(app):
    tell(app, "林晓", "做完了", quote=Quote("待办\n· #1 马骁 发报价单\n· #3 林晓 搭环境"))
    assert statuses(app) == ["open", "open", "done"]


@ON_BOTH
def test_questions_back_are_answered_in_turn_and_survive_a_restart(app, make_app):
    assert "哪一条" in tell(app, "马骁", "延期")
    tell(app, "林晓", "第二个")
    assert "改到哪天" in tell(make_app(), "马骁", "第二个")
    assert "6月3日 周三 → 6月5日 周五" in tell(app, "马骁", "周五")


@pytest.mark.parametrize("meanwhile", ["算了", "我的待办", None])
def test_a_question_back_ends_when_the_asker_moves_on_or_after_ten_minutes(app, meanwhile):
    tell(app, "马骁", "搞定了")
    if meanwhile:
        tell(app, "马骁", meanwhile)
    else:
        app.clock.advance(minutes=11)
    tell(app, "马骁", "第二个")
    assert statuses(app) == ["open"] * 3


def test_a_date_that_has_passed_is_asked_about(app):
    assert "已经过了" in tell(app, "马骁", "1 改到昨天")
    assert item(app, 1).due.iso == "2026-06-05"


def test_a_renamed_member_closes_their_own_todo_and_not_their_namesakes(app):
    say(app, "2026-06-01 11:01", "陈晨", "我明天把合同寄给客户", sender_id="chen.a")
    say(app, "2026-06-01 11:20", "陈晨", "我周四前把展位图纸画完", sender_id="chen.b")

    assert "只能由" in tell(app, "陈晨", "完成 4", sender_id="chen.b")
    tell(app, "晨-出差中", "搞定了", sender_id="chen.a")
    assert (item(app, 4).status, item(app, 5).status) == (Status.DONE, Status.OPEN)


def test_a_shared_name_is_asked_about_unless_the_platform_says_who(app):
    people = [
        {"name": "陈晨", "department": "财务", "id": "chen.a"},
        {"name": "陈晨", "department": "法务", "id": "chen.b"},
    ]
    make_group(app, members=[{"name": "周岚", "admin": True}, *people])

    assert "2. 陈晨（法务" in tell(app, "周岚", "1 转给陈晨")
    tell(app, "周岚", "法务那个")
    tell(app, "周岚", "2 转给@陈晨", mentions=("chen.a",))
    assert (item(app, 1).owner, item(app, 2).owner) == (member(app, "陈晨").id + 1, member(app, "陈晨").id)


def test_an_older_message_that_arrives_late_does_not_undo_a_correction(app):
    tell(app, "马骁", "1 改到下周三")
    say(app, "2026-06-01 10:30", "马骁", "报价单改到周四发", reply_to="first")
    tell(app, "马骁", "完成 2")

    assert [step.due.iso for step in item(app, 1).steps if step.action is Action.DUE_MOVED] == [
        "2026-06-04",
        "2026-06-10",
    ]
    assert item(app, 1).due.iso == "2026-06-10"


@ON_BOTH
@pytest.mark.parametrize("text", ["1 延两天", "记一下 小马订会议室"])
def test_a_request_that_is_run_again_applies_once_and_says_the_same(app, make_app, group, text):
    request = mention(app, "马骁", text)
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda process: handle(Run(process, group, "answer"), request), [app, make_app()]))
    replies.append(handle(Run(app, group, "answer"), request))

    assert len({reply.post.text for reply in replies}) == 1
    assert (item(app, 1).due.iso, bool(item(app, 4))) in [("2026-06-07", False), ("2026-06-05", True)]
    assert item(app, 5) is None


@ON_BOTH
def test_undo_takes_back_the_askers_own_last_command_once(app):
    tell(app, "马骁", "完成 1")
    tell(app, "周岚", "小马离职了，他的待办都转给林晓")
    tell(app, "林晓", "完成 3")

    assert "负责人：林晓 → 马骁" in tell(app, "周岚", "撤销")
    assert "没有可以撤销" in tell(app, "周岚", "撤销")
    assert "只还原你的上一条命令" in tell(app, "马骁", "撤销 2")
    assert (statuses(app), item(app, 2).owner) == (["done", "open", "done"], member(app, "马骁").id)


def test_on_the_command_line_the_step_takes_the_given_time_and_a_stranger_has_no_rights(app):
    lines = [{"asker": "路人", "text": "完成 2"}, {"asker": "小马", "text": "完成 1"}]
    done = guanjia(
        "ask", "--group", "g", "--json", "--now", "2026-06-02T15:30", stdin="\n".join(map(json.dumps, lines))
    )

    assert [json.loads(line)["route"] for line in done.stdout.splitlines()] == ["command"] * 2
    assert statuses(app) == ["done", "open", "open"]
    assert item(app, 1).steps[-1].time.isoformat() == "2026-06-02T15:30:00"
