import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.commands import Command, Switch, Verb, looks_like_command, parse
from tests.support import DATA

ABOUT_TWELVE = {
    Verb.DONE: "完成 12|完成12|#12 done|＃１２完成|１２号做完了|第12条搞定了|十二完成了|待办12已完成|12 ok了"
    "|把12标记为完成"
    "|12我已经做完了，谢谢|我做完12了|12号的事办好了|12 弄好啦👌|12號搞定了|把12号待办关了"
    "|12 做完|12已经发了|第12个待办完成了"
    "|完成12，已经发给客户|· #12 马骁 发报价单 做完了",
    Verb.REOPEN: "12 还没做完|12其实没完成|重开 12|恢复12|撤销12的完成|把12改成未完成",
    Verb.CANCEL: "取消 12|12 不用做了|把12取消掉|12号作废|请帮我取消第十二条",
    Verb.WITHDRAW: "12 不是待办|12不算任务|删掉12|12 记错了|别记12|12不是待辦",
    Verb.CONFIRM: "确认 12|确认#12|確認12|12 确认|12没错|确认第12条无误",
    Verb.CLAIM: "认领 12|12 我来|我来做12|12归我|我认领了#12",
    Verb.RELEASE: "12 不是我的|取消认领12",
    Verb.UNDATE: "12 没有期限|去掉12的截止时间",
    Verb.MOVE: "12 延期|12改个时间",
}


@pytest.mark.parametrize(
    ("text", "verb"), [(text, verb) for verb, texts in ABOUT_TWELVE.items() for text in texts.split("|")]
)
def test_a_todo_is_named_by_its_number_however_that_is_written(text, verb):
    assert parse(text) == [Command(verb, (12,))]


@pytest.mark.parametrize("text", ["确认一下12", "12 确认一下", "12确认了吗", "确认合同", "确认12号的会议室"])
def test_asking_for_a_check_confirms_nothing(text):
    assert parse(text) == []


@pytest.mark.parametrize(
    ("text", "verb", "value"),
    [
        ("12 改到周五", Verb.MOVE, "周五"),
        ("我的 12 延到下周三", Verb.MOVE, "下周三"),
        ("12号改到15号", Verb.MOVE, "15号"),
        ("12號改到下週三", Verb.MOVE, "下週三"),
        ("12的截止时间改成6月20日", Verb.MOVE, "6月20日"),
        ("12推迟两天", Verb.MOVE, "推迟两天"),
        ("能不能帮我把12改到周五？", Verb.MOVE, "周五"),
        ("客户那边推迟了，12改到周五吧", Verb.MOVE, "周五"),
        ("12 周五前完成", Verb.MOVE, "周五前"),
        ("12 转小罗", Verb.REASSIGN, "小罗"),
        ("12 转给小罗", Verb.REASSIGN, "小罗"),
        ("把12交给@Amy 负责", Verb.REASSIGN, "@Amy"),
        ("12的负责人是小罗", Verb.REASSIGN, "小罗"),
        ("不对，12是小罗的", Verb.REASSIGN, "小罗"),
        ("12 改成小罗", Verb.CHANGE, "小罗"),
        ("12 内容改成 问客户要不要发票？", Verb.REWORD, "问客户要不要发票？"),
    ],
)
def test_what_is_new_keeps_the_speakers_words(text, verb, value):
    assert parse(text) == [Command(verb, (12,), value=value)]


@pytest.mark.parametrize(
    "text", ["3和5都做完了", "3，5做完了", "完成3、5", "完成 3 5", "#3#5 完成", "第三条和第五条搞定了"]
)
def test_several_todos_are_named_at_once(text):
    assert parse(text) == [Command(Verb.DONE, (3, 5))]


def test_a_range_is_spelled_out_unless_it_is_absurd():
    assert parse("3到5都完成了") == [Command(Verb.DONE, (3, 4, 5))]
    assert not looks_like_command("1到99999都完成了")


def test_each_clause_is_a_command_and_may_borrow_the_number_before():
    assert parse("3做完了，5转给小罗，改到周五") == [
        Command(Verb.DONE, (3,)),
        Command(Verb.REASSIGN, (5,), value="小罗"),
        Command(Verb.MOVE, (5,), value="周五"),
    ]


def test_a_place_in_a_list_is_no_todo_number():
    assert parse("第二个做完了") == [Command(Verb.DONE)]


def test_words_that_could_be_plain_talk_are_only_loosely_a_command():
    assert parse("报价单那个做完了") == [Command(Verb.DONE, subject="报价单")]
    assert parse("报价单做完了") == [Command(Verb.DONE, subject="报价单", loose=True)]


@pytest.mark.parametrize(
    ("texts", "command"),
    [
        ("撤销|撤銷|撤销刚才的操作|说错了，撤回", Command(Verb.UNDO)),
        ("别记|这条别记|刚才那句不要记|別記|不要写进纪要", Command(Verb.OMIT)),
        ("暂停|暫停記錄|先暂停一下", Command(Verb.PAUSE, subject=Switch.ALL)),
        ("暂停提醒|关闭提醒|把提醒关掉|别催了", Command(Verb.PAUSE, subject=Switch.REMINDERS)),
        ("暂停纪要|别发纪要了", Command(Verb.PAUSE, subject=Switch.MINUTES)),
        ("恢复|继续记录|取消暂停", Command(Verb.RESUME, subject=Switch.ALL)),
        ("恢复提醒|打开提醒", Command(Verb.RESUME, subject=Switch.REMINDERS)),
        ("我的提醒|提醒列表|我有哪些提醒？", Command(Verb.LIST_REMINDERS)),
        ("取消提醒 2|删除提醒#2|把提醒2删了", Command(Verb.CANCEL_REMINDER, (2,))),
        ("取消交周报的提醒|别再提醒我交周报了", Command(Verb.CANCEL_REMINDER, subject="交周报")),
        ("不对|答错了|你说的不对！|不對", Command(Verb.WRONG)),
        ("帮助|幫助|HELP|你能做什么？|怎么用", Command(Verb.HELP)),
        ("周报|发一下周报|週報|帮我出个周报", Command(Verb.WEEKLY)),
        ("记一下|把这条记一下|帮我记下来", Command(Verb.NOTE)),
        ("记一下 订会议室|記一下：订会议室|订会议室，帮我记一下", Command(Verb.NOTE, value="订会议室")),
        ("记个待办：订会议室|待办：订会议室", Command(Verb.NOTE, subject="待办", value="订会议室")),
        (
            "把老王的待办转给小罗|老王离职了，他的活都交给小罗|小罗接手老王的待办",
            Command(Verb.HAND_OVER, subject="老王", value="小罗"),
        ),
    ],
)
def test_the_other_commands_have_their_variants(texts, command):
    assert {text: parse(text) for text in texts.split("|")} == {text: [command] for text in texts.split("|")}


NO_COMMANDS = (
    "12号的事完成了吗|12做完了吧|12完成没|12 取消了没有|12可以改到周五吗|12完成情况|12号做完|12快做完了|12还没取消"
    "|12不要取消"
    "|如果客户同意，12改到周五|12号的会取消了|已完成的任务|我完成的任务|未完成的任务|本周完成的待办|小马的待办给我|把我的待办发给我"
    "|取消订单的流程|提醒我一下上次定的价格是多少|提醒我一下上次定的价格|谁提醒过我|昨天怎么没提醒我|帮我写个明天开会的提醒"
    "|今天提醒我的是啥|恢复数据的事|小罗接手的任务"
    "|帮我写周报|周报发了吗|周报模板在哪|记下来了吗|记录一下今天的讨论|记录在哪|不对，我问的是报价单发了吗|项目暂停了吗|"
)


@pytest.mark.parametrize("text", NO_COMMANDS.split("|"))
def test_questions_and_other_requests_are_no_commands(text):
    assert not looks_like_command(text)


def test_no_labelled_request_of_another_route_is_a_command():
    lines = (DATA / "tuning" / "routes.jsonl").read_text().splitlines()
    requests = [request["text"] for request in map(json.loads, lines) if request["route"] != "command"]
    assert len(requests) > 100
    assert [text for text in requests if parse(text)] == []


PIECES = "12|十|#|，| |\n|完成|改到|转给|提醒|我|每周|记一下|取消|的|那个|了|到|撤销|给"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map("".join) | st.text(max_size=30))
def test_any_text_gives_commands_whose_words_it_holds(text):
    assert all(word in text for command in parse(text) for word in command.value.split())
