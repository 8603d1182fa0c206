"""The self-built app: names, ids and private messages."""

import pytest

from bot import groups
from bot.channels.wecom.archive import rooms
from bot.errors import UserError
from tests.bot.channels.wecom.support import caller, jobs_in, post, read_all, roster, rows
from tests.fakes.server import Response
from tests.fakes.wecom import AES_KEY, CALLBACK_ENV, CHAT, TOKEN
from tests.support import ON_BOTH, make_group, say, wake

OPAQUE = "woDemoLinXiao0001"
LIN = {"kind": "wecom-app", "target": "lin.xiao"}


@pytest.fixture
def app(make_app, wecom):
    return make_app(**CALLBACK_ENV, **wecom.app_env)


def people(app):
    return {(member.name, member.department, member.left) for member in roster(app)}


def test_a_newcomer_is_acknowledged_before_the_look_up_and_stored_under_their_name(app, wecom):
    bot = caller(app)
    bot.deliver(wecom.message("@群聊管家 我的待办", OPAQUE))
    assert not wecom.requests
    wake(app)
    bot.deliver(wecom.message("@群聊管家 今天的纪要", OPAQUE))

    assert [(row.sender, row.sender_id) for row in rows(app)] == [("林晓", "lin.xiao")] * 2
    assert wecom.calls("user/get") == 1


@pytest.mark.parametrize("failure", [60020, 45009, Response("down", 502)])
def test_a_failing_directory_costs_neither_the_message_nor_its_answer(app, wecom, failure):
    wecom.failing["batch/openuserid_to_userid"] = failure
    caller(app).deliver(wecom.message("@群聊管家 我的待办", OPAQUE))
    for _ in range(3):
        wake(app)
        app.clock.advance(seconds=5)
    assert [row.sender_id for row in rows(app)] == [OPAQUE] and len(wecom.answers) == 1

    wecom.failing.clear()
    wake(app, "2026-06-02 08:00")
    assert people(app) == {("林晓", "售前", False)}


@ON_BOTH
@pytest.mark.parametrize("listed_as", ["lin.xiao", OPAQUE])
def test_a_member_keeps_their_todos_reminders_and_rights_when_the_app_is_added_later(make_app, wecom, listed_as):
    before = make_app(**CALLBACK_ENV)
    make_group(
        before, CHAT, members=[{"name": "林晓", "id": listed_as, "admin": True}], destinations=[wecom.destination()]
    )
    say(before, "2026-06-01 09:00", OPAQUE, "我周五前把案例集发给客户", group=CHAT, sender_id=OPAQUE)
    caller(before).deliver(wecom.message("@群聊管家 今天的纪要", OPAQUE))
    caller(before).deliver(wecom.message("@群聊管家 下午3点提醒我交周报", OPAQUE))
    wake(before)

    app = make_app(**wecom.app_env)
    caller(app).deliver(wecom.message("@群聊管家 我的待办", OPAQUE))
    wake(app)

    assert [(member.name, member.admin) for member in roster(app)] == [("林晓", True)]
    assert "案例集" in wecom.answers[-1]
    wake(app, "2026-06-01 15:00")
    assert "交周报" in wecom.posts["k1"][-1] and "<@lin.xiao>" in wecom.posts["k1"][-1]


@ON_BOTH
def test_the_daily_sync_follows_names_departments_and_leavers(make_reader, archive, wecom):
    app, reader = make_reader(**wecom.app_env)
    rooms.enable(app, CHAT)
    archive.say("wmDemoOutsider7a9B", "早")
    read_all(reader)
    wake(app)
    outsider = ("外部联系人7a9B", None, False)
    assert people(app) == {("周岚", "销售", False), ("马骁", "销售", False), ("林晓", "售前", False), outsider}

    wecom.users["zhou.lan"] |= {"name": "周岚岚", "department": [3]}
    del wecom.users["ma.xiao"]
    wecom.rooms[CHAT]["members"].remove("lin.xiao")
    wake(app, "2026-06-02 08:00")
    assert people(app) == {("周岚岚", "售前", False), ("马骁", "销售", True), ("林晓", "售前", True), outsider}

    wecom.users["zhou.lan"]["status"] = 5
    wecom.rooms[CHAT]["members"].append("lin.xiao")
    wake(app, "2026-06-03 08:00")
    assert people(app) == {("周岚岚", "售前", True), ("马骁", "销售", True), ("林晓", "售前", False), outsider}


def test_a_token_is_shared_and_renewed_when_it_expires_or_is_revoked(app, wecom):
    for number, change in enumerate([None, None, lambda: app.clock.advance(hours=2), wecom.tokens.clear]):
        if change:
            change()
        post(app, f"p{number}", "提醒", LIN)
        wake(app)

    assert len(wecom.private["lin.xiao"]) == 4 and wecom.calls("gettoken") == 3


@pytest.mark.parametrize(("path", "code", "fetches"), [("message/send", 42001, 4), ("gettoken", 40001, 1)])
def test_a_lasting_refusal_causes_no_storm_of_token_requests(app, wecom, path, code, fetches):
    wecom.failing[path] = code
    for user in wecom.users:
        post(app, user, "提醒", LIN | {"target": user})
    wake(app)

    assert wecom.calls("gettoken") == fetches and not wecom.private


def test_private_posts_are_split_and_paced_so_that_none_is_dropped(app, wecom):
    lines = [f"第{number}项" + "字" * 600 for number in range(35)]
    post(app, "long", "\n".join(lines), LIN)
    wake(app)
    app.clock.advance(seconds=63)
    wake(app)

    assert [text.splitlines()[-1] for text in wecom.private["lin.xiao"]] == lines


def test_an_unreachable_member_is_a_permanent_failure_with_the_next_step(app):
    post(app, "p", "提醒", LIN | {"target": "nobody"})
    wake(app)
    assert ["81013" in job.error and "可见范围" in job.error for job in jobs_in(app)] == [True]


@pytest.mark.parametrize("target", ["@all", "lin.xiao|ma.xiao"])
def test_a_private_destination_is_one_person(app, target):
    with pytest.raises(UserError, match="one member"):
        make_group(app, destinations=[LIN | {"target": target}])


def test_what_a_member_writes_to_the_app_is_answered_there_once(make_app, wecom):
    app = make_app(**wecom.app_env, GUANJIA_WECOM_APP_TOKEN=TOKEN, GUANJIA_WECOM_APP_AES_KEY=AES_KEY)
    said = {"FromUserName": "lin.xiao", "MsgType": "text", "Content": "我的待办", "MsgId": "7"}
    for fields in (said, said, {"FromUserName": "lin.xiao", "MsgType": "event", "Event": "enter_agent"}):
        assert caller(app).post_xml("/wecom/app", **fields).status_code == 200

    make_group(app)
    say(app, "2026-06-01 08:00", "林晓", "我周五前把案例集发给客户", sender_id="lin.xiao")
    wake(app)

    (answer,) = wecom.private["lin.xiao"]
    assert "案例集" in answer


def test_a_single_chats_answer_goes_by_the_app_when_its_reply_address_is_dead(app, wecom):
    caller(app).deliver(wecom.message("我的待办", OPAQUE, chat=None))
    wecom.reply_codes.clear()
    wake(app)

    assert len(wecom.private["lin.xiao"]) == 1 and not groups.every(app)
