import pytest

from bot.answers.pipeline import answer, request_from
from storage import groups as stored_groups
from storage.arrivals import Source
from tests.bot.capture.room import Room
from tests.fakes.model import FakeModel, error
from tests.support import ON_BOTH, say

PROMISE = "我明天把报价单发给客户"
QUOTATION = ("马骁", "把报价单发给客户", "2026-06-02", "open")


@ON_BOTH
def test_a_promise_becomes_a_todo_and_is_confirmed(room):
    assert room.tell("1 09:00", "马骁", PROMISE) == "记下了：\n· #1 马骁 把报价单发给客户 · 明天（6月2日）"
    assert room.todos() == [QUOTATION]
    assert room.talk() == [("马骁", PROMISE)]


def test_a_task_for_somebody_else_calls_them(room):
    assert room.tell("1 09:00", "周岚", "小马周五前出方案").endswith("#1 马骁 出方案 · 周五前（6月5日） <@ma.xiao>")


def test_a_report_closes_the_todo(room):
    room.tell("1 09:00", "马骁", PROMISE)

    assert "#1 马骁 把报价单发给客户 · 已完成" in room.tell("2 10:00", "马骁", "报价单发了")


def test_a_fact_is_only_noted_and_can_then_be_found(room):
    assert room.tell("1 09:00", "林晓", "会议室密码是8812") == "记下了，没有新增或改动待办。"
    assert "8812" in room.tell("2 09:00", "马骁", "会议室密码是多少")


@pytest.mark.parametrize("text", ["报价单发了吗", "报价单发了没", "我的待办", "帮我写个通知，明天九点开会"])
def test_a_question_is_answered_and_never_becomes_talk(room, text):
    room.tell("1 09:00", "马骁", PROMISE)

    assert "记下了" not in room.tell("1 10:00", "马骁", text)
    assert (room.todos(), room.talk()) == ([QUOTATION], [("马骁", PROMISE)])


def test_a_groups_own_keyword_makes_a_request(app, webhook):
    room = Room(app, webhook, routes={"minutes": ["收工了"]})
    room.tell("1 17:00", "马骁", "今天收工了")

    assert room.talk() == []


def test_a_bot_that_reads_the_whole_group_takes_statements_too(room):
    room.tell("1 09:00", "马骁", PROMISE, source=Source("everything", "chat"))

    assert room.todos() == [QUOTATION]


def test_a_later_copy_from_a_full_source_is_the_same_message(room):
    room.tell("1 09:00", "马骁", PROMISE)
    say(room.app, "2026-06-01 09:00:05", "马骁", f"@群聊管家 {PROMISE}", sender_id="ma.xiao")

    assert room.talk() == [("马骁", PROMISE)]


def test_a_request_from_outside_the_chat_is_not_recorded(room):
    answer(room.app, room.group, request_from(room.app, room.group, "马骁", PROMISE))

    assert (room.todos(), room.talk()) == ([], [])


def test_a_paused_group_records_nothing_and_says_so(room):
    with room.app.db.write() as session:
        stored_groups.change(session, "g", paused=True)

    assert "已暂停" in room.tell("1 09:00", "马骁", PROMISE)
    assert "已暂停" in room.tell("1 09:01", "马骁", "", "仓库地址：华新镇88号")
    assert "已暂停" in room.tell("1 09:02", "马骁", "周岚：明天把发票开了\n马骁：好\n林晓：收到")
    assert room.talk() == []


def test_undo_takes_back_the_statement_and_not_an_earlier_command(room):
    room.tell("1 08:30", "马骁", "记一下 林晓周五前订会议室")
    room.tell("1 09:00", "马骁", PROMISE)
    room.tell("1 09:01", "马骁", "撤销")

    assert [owner for owner, *_ in room.todos()] == ["林晓"]


@ON_BOTH
def test_a_rerun_after_a_kill_doubles_nothing_and_says_the_same(room, monkeypatch):
    reply = room.tell_through_a_kill(monkeypatch, "1 09:00", "马骁", PROMISE)

    assert reply == "记下了：\n· #1 马骁 把报价单发给客户 · 明天（6月2日）"
    assert room.todos() == [QUOTATION]


def test_the_model_is_shown_no_mention_and_its_failure_loses_nothing(make_app, webhook):
    with FakeModel(error(401, "bad key")) as model:
        room = Room(make_app(**model.env), webhook)
        room.tell("1 09:00", "马骁", PROMISE)

    (prompt,) = model.prompts
    assert "把报价单发给客户" in prompt
    assert "@群聊管家" not in prompt
    assert room.todos() == [QUOTATION]
