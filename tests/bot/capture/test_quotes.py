import pytest

from rules.messages import Quote
from tests.bot.capture.room import Room
from tests.support import MEMBERS, ON_BOTH, local, wake

PROMISE = "我明天把样品寄给客户"


def samples(owner, due):
    return [(owner, "把样品寄给客户", due, "open")]


@pytest.mark.parametrize("text", ["", "记一下", "帮我记一下这条", "记成待办"])
def test_a_quoted_promise_is_nobodys_task_until_we_are_told_whose(room, text):
    assert room.tell("2 09:00", "周岚", text, PROMISE).startswith("引用里看不到是谁、哪天说的。")
    wake(room.app, "2026-06-02 18:00:01")

    assert room.todos() == []


@ON_BOTH
@pytest.mark.parametrize(
    ("sender", "answer", "owner", "due"),
    [
        ("周岚", "小马 昨天说的", "马骁", "2026-06-02"),
        ("周岚", "是我", "周岚", "2026-06-03"),
        ("周岚", "小马，周五", "马骁", "2026-06-05"),
        ("周岚", "老王今天说的", "老王", "2026-06-03"),
        ("林晓", "是我昨天说的", "林晓", "2026-06-02"),
    ],
)
def test_the_next_message_completes_it(room, sender, answer, owner, due):
    room.tell("2 09:00", "周岚", "", PROMISE)
    reply = room.tell("2 09:01", sender, answer)

    assert f"#1 {owner} 把样品寄给客户" in reply
    assert room.todos() == samples(owner, due)
    assert room.talk() == [(owner, PROMISE)]


def test_an_assumed_day_is_admitted(room):
    room.tell("2 09:00", "周岚", "", PROMISE)

    assert room.tell("2 09:01", "周岚", "是我").endswith("按周岚6月2日说的算，日期不对可以@我改期。")


def test_the_answer_may_quote_our_question(room):
    question = room.tell("2 09:00", "周岚", "", PROMISE)
    room.tell("2 09:01", "周岚", "小马 昨天说的", question)

    assert room.todos() == samples("马骁", "2026-06-02")


def test_a_day_alone_leaves_the_speaker_to_be_asked_for(room):
    room.tell("2 09:00", "周岚", "", PROMISE)

    assert room.tell("2 09:01", "周岚", "昨天").startswith("引用里看不到是谁说的。")
    assert room.todos() == []
    room.tell("2 09:02", "周岚", "小马")
    assert room.todos() == samples("马骁", "2026-06-02")


def test_a_named_owner_leaves_only_the_day_to_ask_for(room):
    assert "哪天说的" in room.tell("2 09:00", "周岚", "", "小马明天把样品寄给客户")
    room.tell("2 09:01", "周岚", "周五")

    assert room.todos() == samples("马骁", "2026-06-05")


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("小马昨天说的", PROMISE),
        ("", "小马6月2日把样品寄给客户"),
        ("", Quote(PROMISE, "马骁", local("2026-06-01 15:00"))),
    ],
)
def test_nothing_is_asked_that_is_already_known(room, text, quote):
    assert room.tell("2 09:00", "周岚", text, quote).startswith("记下了")
    assert room.todos() == samples("马骁", "2026-06-02")


def test_a_quote_of_a_stored_message_adds_nothing(room):
    room.tell("1 09:00", "马骁", PROMISE)

    assert room.tell("2 09:00", "周岚", "", f"@群聊管家 {PROMISE}").startswith("这条之前已经记过了（马骁 6月1日）")
    assert room.todos() == samples("马骁", "2026-06-02")


@pytest.mark.parametrize(("when", "answer"), [("2 09:31", "是我"), ("2 09:01", "不知道"), ("2 09:01", "客户说的")])
def test_a_late_or_helpless_answer_makes_no_task(room, when, answer):
    room.tell("2 09:00", "周岚", "", PROMISE)
    room.tell(when, "周岚", answer)
    room.tell("2 09:32", "周岚", "小马")

    assert room.todos() == []


def test_a_question_meanwhile_is_answered_and_the_quote_still_waits(room):
    room.tell("2 09:00", "周岚", "", PROMISE)

    assert "记下了" not in room.tell("2 09:01", "周岚", "小马的待办")
    room.tell("2 09:02", "周岚", "小马 昨天说的")
    assert room.todos() == samples("马骁", "2026-06-02")


def test_namesakes_are_not_guessed_between(app, webhook):
    room = Room(app, webhook, members=[*MEMBERS, {"name": "林晓", "id": "lin.xiao2"}])

    assert "不止一位林晓" in room.tell("2 09:00", "周岚", "林晓今天说的", PROMISE)
    assert room.todos() == []


def test_a_quoted_fact_is_kept_as_quoted_and_can_be_found(room):
    assert room.tell("2 09:00", "周岚", "记一下", "仓库门禁密码是7731") == "按引用的原话记下了，没有新增或改动待办。"
    assert "7731" in room.tell("3 09:00", "马骁", "仓库门禁密码是多少")


@pytest.mark.parametrize("text", ["这个发了吗", "这是谁说的", "小马说的？", "翻译一下"])
def test_a_question_with_a_quote_is_answered_as_a_question(room, text):
    reply = room.tell("2 09:00", "周岚", text, PROMISE)

    assert "引用里看不到" not in reply
    assert (room.todos(), room.talk()) == ([], [])


def test_taking_on_a_quoted_request_is_the_speakers_own_promise(room):
    room.tell("2 09:00", "林晓", "这个我来，周五前", "谁来更新一下产品手册")

    assert room.todos() == [("林晓", "更新产品手册", "2026-06-05", "open")]


def test_reruns_after_a_kill_double_nothing(room, monkeypatch):
    assert "是谁" in room.tell_through_a_kill(monkeypatch, "2 09:00", "周岚", "", PROMISE)
    assert "#1 马骁" in room.tell_through_a_kill(monkeypatch, "2 09:05", "周岚", "小马，周五")
    assert "#2 林晓" in room.tell_through_a_kill(monkeypatch, "2 11:00", "周岚", "林晓今天说的", "我明天更新案例集")

    assert (len(room.todos()), len(room.talk())) == (2, 2)
