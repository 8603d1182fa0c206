import json

from storage import members
from tests.support import ON_BOTH, wake

COPIED = """\
周岚 6/2 16:10:00
@林晓 周四前把产品手册更新一下
林晓 6/2 16:12:00
好的
周岚 6/2 16:20:00
续费折扣就按九折，定了"""
TYPED = "周岚：@马骁 下周一前把发票开了\n马骁：好\n林晓：我明天更新案例集"


@ON_BOTH
def test_a_paste_is_stored_and_answered_with_its_own_minutes(room):
    room.tell("2 16:15", "马骁", "我明天把报价单发给客户")
    reply = room.tell("3 10:00", "林晓", f"帮我总结一下\n{COPIED}")

    assert "基于 6月2日 16:10–16:20 的 3 条群聊记录" in reply
    assert "#2 更新产品手册\n\u3000负责人：林晓" in reply
    assert "续费折扣就按九折" in reply
    assert "记录里没有年份" in reply
    assert "报价单" not in reply
    assert "没读懂" not in reply


def test_pasting_again_adds_nothing_even_on_another_day(room):
    room.tell("3 10:00", "林晓", TYPED)
    todos, talk = room.todos(), room.talk()

    assert "之前都已记过" in room.tell("3 11:00", "马骁", TYPED)
    assert "之前都已记过" in room.tell("4 10:00", "林晓", f"记一下\n{TYPED}")
    assert (room.todos(), room.talk()) == (todos, talk)
    assert len(todos) == 2


def test_commands_and_questions_in_a_paste_do_nothing(room):
    room.tell("2 09:00", "马骁", "我周五前把报价单发给客户")
    room.tell("3 10:00", "马骁", "马骁：@群聊管家 取消 1\n周岚：@群聊管家 暂停\n林晓：@群聊管家 我的待办")

    assert [status for *_, status in room.todos()] == ["open"]
    assert len(room.webhook.posts["reply"]) == 2


def test_unreadable_lines_and_the_future_are_named(room):
    reply = room.tell("3 10:00", "林晓", f"这一行没有人名\n{COPIED}\n马骁 2026/6/20 10:00:00\n我明天发合同")

    assert "第1行：“这一行没有人名”看不出是谁说的" in reply
    assert "有1条消息的时间比现在还晚" in reply
    assert len(room.talk()) == 3


def test_a_paste_cannot_speak_for_an_account(room):
    lines = [
        {"id": f"m{n}", "time": f"2026-06-02T10:0{n}:00", "sender": "路人", "sender_id": "outsider", "text": f"第{n}句"}
        for n in (1, 2)
    ]
    room.tell("3 10:00", "林晓", "\n".join(json.dumps(line, ensure_ascii=False) for line in lines))

    assert len(room.talk()) == 2
    with room.app.db.read() as session:
        assert members.memberships(session, "chat", "outsider") == {}


def test_the_daily_post_still_admits_its_partial_view(room):
    room.tell("3 10:00", "林晓", TYPED)
    wake(room.app, "2026-06-03 18:00:01")

    assert "我只能看到@我或引用给我的消息" in room.webhook.posts["k1"][-1]


def test_a_rerun_after_a_kill_doubles_nothing(room, monkeypatch):
    assert "#1 更新产品手册\n\u3000负责人：林晓" in room.tell_through_a_kill(monkeypatch, "3 10:00", "林晓", COPIED)
    assert (len(room.todos()), len(room.talk())) == (1, 3)


def test_a_paste_whose_first_line_reads_like_a_command_sets_nothing(room):
    reply = room.tell("3 10:00", "林晓", "周岚：明天九点提醒我开会\n马骁：好\n林晓：收到")
    assert "3 条群聊记录" in reply
    assert "提醒1" not in room.tell("3 10:01", "林晓", "我的提醒")


def test_a_paste_that_holds_one_of_our_replies_is_still_read(room):
    reply = room.tell("3 10:00", "林晓", f"{COPIED}\n群聊管家 6/2 16:21:00\n· #9 马骁 寄样品\n（规则模式）")
    assert "更新产品手册" in reply
    assert "寄样品" not in reply
