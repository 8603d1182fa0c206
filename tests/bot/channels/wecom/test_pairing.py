"""The bot and the archive together."""

import pytest
from typer.testing import CliRunner

from bot.app import App
from bot.channels.wecom import pairing
from bot.channels.wecom.archive import rooms
from bot.cli.wecom import subcommands
from bot.errors import UserError
from tests.bot.channels.wecom.support import caller, read_all, roster, rows, texts
from tests.fakes.wecom import CALLBACK_ENV, CHAT
from tests.support import ON_BOTH, make_group, wake


@pytest.fixture
def both(make_reader, wecom):
    app, reader = make_reader(**CALLBACK_ENV, **wecom.app_env)
    return app, reader, caller(app)


def command(*arguments):
    return CliRunner().invoke(subcommands, arguments)


def links(app):
    return {room.id: (room.group_id, room.has_bot) for room in rooms.listed(app)}


@ON_BOTH
@pytest.mark.parametrize("name", ["群聊管家", "小助手"])
@pytest.mark.parametrize("archive_first", [False, True])
def test_a_mention_that_comes_both_ways_is_stored_once_and_answered_by_the_bot(
    both, archive, wecom, name, archive_first
):
    app, reader, bot = both
    make_group(app, "sales", destinations=[wecom.destination()])
    rooms.enable(app, CHAT, "sales")
    bot.deliver(wecom.message("@群聊管家 在吗", "zhou.lan"))
    wake(app)
    archive.say("lin.xiao", f"我的待办 @{name}\u2005")
    if archive_first:
        read_all(reader)
    app.clock.advance(seconds=2)
    bot.deliver(wecom.message(f"我的待办 @{name} ", "woDemoLinXiao0001"))
    wake(app)
    read_all(reader)
    wake(app)

    assert [(row.sender, row.text, row.role) for row in rows(app, "sales")[1:]] == [
        ("林晓", "@群聊管家 我的待办", "request")
    ]
    assert len(wecom.answers) == 2 and not wecom.posts
    assert len(roster(app, "sales")) == 3


def test_a_group_with_no_bot_is_answered_by_webhook_unless_the_mention_is_old(make_reader, archive, wecom):
    app, reader = make_reader()
    make_group(app, CHAT, destinations=[wecom.destination()])
    rooms.enable(app, CHAT)
    archive.say("lin.xiao", "@群聊管家 今天的纪要")
    app.clock.advance(minutes=20)
    archive.say("zhou.lan", "@马骁 周五前把报价单发给客户")
    archive.say("ma.xiao", "@群聊管家 报价单的进度")
    read_all(reader)
    wake(app)

    assert len(wecom.posts["k1"]) == 1 and "报价单" in wecom.posts["k1"][0]


def test_an_unpaired_room_leaves_the_answer_to_the_bot(both, archive, wecom):
    app, reader, bot = both
    make_group(app, CHAT, destinations=[wecom.destination()])
    rooms.enable(app, CHAT)
    archive.say("lin.xiao", "@群聊管家 我的待办")
    bot.deliver(wecom.message("@群聊管家 我的待办", chat="wrBotChat"))
    wake(app)
    read_all(reader)
    wake(app)

    assert len(wecom.answers) == 1 and not wecom.posts


@ON_BOTH
@pytest.mark.parametrize("archive_first", [False, True])
def test_a_code_joins_a_room_and_a_chat_whose_ids_differ_and_works_once(both, archive, wecom, archive_first):
    app, reader, bot = both
    words = pairing.begin(app, "sales")
    archive.say("zhou.lan", f"请在销售群里发：@群聊管家 {words}", "wrManagers")
    archive.say("zhou.lan", f"@小助手 {words}")
    if archive_first:
        read_all(reader)
    sent = wecom.message(f"@小助手 {words}", "zhou.lan", "wrBotChat")
    for _ in range(2):
        bot.deliver(sent)
        wake(app)
        read_all(reader)
    assert links(app) == {CHAT: ("sales", True), "wrManagers": (None, False)}
    assert len(wecom.answers) == 1 and "完成" in wecom.answers[0]

    bot.deliver(wecom.message(f"@小助手 {words}", "zhou.lan", "wrElsewhere"))
    archive.say("ma.xiao", "周五上线")
    read_all(reader)
    app.clock.advance(seconds=1)
    bot.deliver(wecom.message("@小助手 我的待办", "zhou.lan", "wrBotChat"))
    wake(app)
    assert any("无效" in answer for answer in wecom.answers)
    assert texts(app, "sales") == ["周五上线", "@群聊管家 我的待办"]


@pytest.mark.parametrize("minutes", [5, 31])
def test_a_code_that_is_seen_at_two_moments_joins_nothing(both, archive, wecom, minutes):
    app, reader, bot = both
    text = f"@群聊管家 {pairing.begin(app, 'sales')}"
    archive.say("zhou.lan", text, "wrManagers")
    read_all(reader)
    app.clock.advance(minutes=minutes)
    bot.deliver(wecom.message(text, "zhou.lan"))
    wake(app)

    assert links(app) == {"wrManagers": (None, False)} and "无效" in wecom.answers[0]


def test_without_the_archive_a_code_joins_one_chat_to_an_existing_group(make_app, wecom):
    app = make_app(**CALLBACK_ENV)
    bot = caller(app)
    for chat in (CHAT, "wrElsewhere"):
        bot.deliver(wecom.message(f"@群聊管家 {pairing.begin(app, 'sales')}", chat=chat))
        wake(app)
        bot.deliver(wecom.message(f"@群聊管家 来自 {chat}", chat=chat))
        wake(app)

    assert texts(app, "sales") == [f"@群聊管家 来自 {CHAT}"]
    assert "另一个群" in wecom.answers[2]


def test_a_group_takes_only_one_room(app):
    rooms.enable(app, CHAT, "sales")
    with pytest.raises(UserError, match="already stores"):
        rooms.enable(app, "wrOther", "sales")


def test_the_commands_list_enable_pair_and_disable(both, archive, monkeypatch):
    app, reader, _ = both
    monkeypatch.setattr(App, "open", lambda: app)  # for its clock
    archive.say("zhou.lan", "周五上线")
    read_all(reader)
    wake(app)

    assert command("rooms").stdout == f"{CHAT}\t华东销售群\t2026-06-01 08:00\tnot stored\n"
    assert command("enable", CHAT, "--group", "sales").exit_code == 0
    assert links(app) == {CHAT: ("sales", False)}
    assert command("sync").stdout == "Groups updated: 1.\n"
    assert len(roster(app, "sales")) == 3
    assert pairing.code_in(command("pair", "sales").stdout.splitlines()[-1])
    assert [command("disable", CHAT).exit_code for _ in range(2)] == [0, 1]
