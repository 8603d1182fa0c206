import pytest

from bot import groups
from bot.answers.pipeline import answer
from bot.commands.handler import handle
from bot.minutes.reader import catch_up
from bot.runs import Run
from rules.ledger import Kind
from rules.messages import Quote
from storage import feedback, ledger, messages
from tests.bot.commands.support import item, member, mention, tell
from tests.support import ON_BOTH, make_group, say, wake

pytestmark = pytest.mark.usefixtures("group")


def talk(app):
    group = groups.load(app, "g")
    with app.db.read() as session:
        return [message.text for message in messages.latest(session, group, group.now(app), 100)]


def test_a_note_is_numbered_after_the_unread_todos_and_can_be_undone(app):
    assert tell(app, "周岚", "记一下：\n1. 小马周五前寄合同\n2. 年会定在1月20号").splitlines()[:3] == [
        "已记下：",
        "· #4 马骁 寄合同 · 周五前（6月5日）",
        "· 结论：年会定在1月20号",
    ]
    tell(app, "周岚", "撤销")
    assert (item(app, 4), item(app, 1, Kind.DECISION)) == (None, None)


def test_a_note_on_a_stored_message_takes_its_words_once(app):
    assert "已经记下了" in tell(app, "周岚", "记一下", reply_to="first")
    say(app, "2026-06-01 11:05", "林晓", "投影仪的灯泡", id="lamp")
    tell(app, "周岚", "记一下 小马明天", reply_to="lamp")

    made = item(app, 4)
    assert (made.text, made.owner, made.due.iso) == ("投影仪的灯泡", member(app, "马骁").id, "2026-06-02")


@pytest.mark.parametrize(
    ("text", "quote"),
    [("记一下", Quote("周五前寄合同")), ("记一下\n张三 2026/6/1 09:00\n合同谁寄\n李四 2026/6/1 09:01\n我来", None)],
)
def test_quoted_and_pasted_material_is_left_to_capture(app, group, text, quote):
    assert handle(Run(app, group, "answer"), mention(app, "周岚", text, quote=quote)) is None


@ON_BOTH
def test_ones_own_last_message_is_left_out_without_being_repeated_and_can_come_back(app):
    say(app, "2026-06-01 11:01", "马骁", "我下个月可能要走")
    assert "要走" not in tell(app, "马骁", "别记")
    assert "我下个月可能要走" not in talk(app)
    tell(app, "马骁", "撤销")
    assert "我下个月可能要走" in talk(app)


def test_only_an_administrator_leaves_out_another_members_message(app):
    say(app, "2026-06-01 11:01", "马骁", "我明天把合同寄给客户，顺便问问续费")
    quote = Quote("我明天把合同寄给客户，顺便…")
    tell(app, "马骁", "4 改到周五")

    assert "只有发这条消息的人或群管理员" in tell(app, "林晓", "别记", quote=quote)
    assert "没有找到" in tell(app, "周岚", "别记", quote=Quote("没说过的话"))
    assert "#4 也已移除" in tell(app, "周岚", "别记", quote=quote)
    assert item(app, 4) is None


def test_a_paused_group_is_neither_recorded_nor_posted_to(app, webhook):
    make_group(app, destinations=[webhook.destination()])
    assert "只有群管理员（周岚）" in tell(app, "马骁", "暂停")
    tell(app, "周岚", "暂停")
    say(app, "2026-06-01 12:00", "马骁", "私下说一句")
    for moment in ("2026-06-01 18:01", "2026-06-02 09:31", "2026-06-05 18:01"):
        wake(app, moment)
    tell(app, "周岚", "恢复")
    say(app, "2026-06-05 19:00", "马骁", "回来了")
    wake(app)

    assert not webhook.posts
    assert talk(app)[3:] == ["回来了"]


def test_one_kind_of_post_is_switched_in_the_configuration_by_anyone_where_there_is_no_administrator(app):
    make_group(app, members=[], reminders={"start": "10:00"})
    tell(app, "马骁", "关闭提醒")
    tell(app, "马骁", "暂停纪要")
    config = groups.load(app, "g").config
    assert (config.reminders.enabled, config.reminders.start.hour, config.schedule.enabled) == (False, 10, False)

    tell(app, "马骁", "撤销")
    assert "恢复提醒" in tell(app, "马骁", "恢复")
    tell(app, "马骁", "打开提醒")
    config = groups.load(app, "g").config
    assert (config.reminders.enabled, config.schedule.enabled) == (True, True)


def test_wrong_is_stored_against_the_askers_last_answer_or_else_the_groups_latest(app, group):
    assert "没有在本群发过" in tell(app, "马骁", "不对")
    own = answer(app, group, mention(app, "马骁", "我的待办")).run
    latest = answer(app, group, mention(app, "林晓", "我的待办")).run

    assert "待办和结论没有改动" in tell(app, "马骁", "不对，少了一条")
    tell(app, "周岚", "答错了")
    with app.db.read() as session:
        found = [
            [(row.by, row.verdict, row.comment) for row in feedback.of_run(session, run.id)] for run in (own, latest)
        ]
    assert found == [[("马骁", "wrong", "少了一条")], [("周岚", "wrong", "")]]


def test_our_replies_create_no_items_when_somebody_forwards_them(app, group):
    said = (
        "帮助|搞定了|算了|1 延期|1 改到昨天|1 改成小罗|1 转给小罗|1 转交"
        "|完成 3|完成 99|完成 1|1 改到周五|撤销|撤销|撤销 2|记一下"
        "|记一下 年会定在1月20号|提醒我交周报|每小时提醒我喝水|明早九点提醒我"
        "|明早九点提醒林晓交周报|明早九点提醒林晓交周报"
        "|我的提醒|取消提醒 9|取消提醒 1|我的提醒|取消提醒|发票那个做完了|别记|暂停|不对|1不对|周报|小马的待办转给林晓"
    )
    replies = [tell(app, "马骁", text) for text in said.split("|")]
    replies += [
        tell(app, "周岚", text) for text in ("暂停纪要", "恢复", "恢复纪要", "暂停提醒", "暂停", "恢复", "别记")
    ]
    other = make_group(app, "other")
    for reply in replies:
        app.clock.advance(minutes=30)
        say(app, other.now(app), "林晓", reply, group="other")
    catch_up(Run(app, other, "minutes"), other.now(app))

    with app.db.read() as session:
        assert [text for kind in Kind for text in ledger.texts(session, other, kind, 50).values()] == []
