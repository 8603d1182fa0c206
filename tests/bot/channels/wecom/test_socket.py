import pytest

from bot import groups, health
from bot.channels import leased
from bot.channels.wecom import connection, keeper
from bot.channels.wecom.checks import checks
from storage.database import UnavailableError
from storage.tables.work import State
from tests.bot.channels.wecom.support import caller, connected, jobs_in, post, texts, told
from tests.fakes.wecom import CALLBACK_ENV, CHAT, event, message
from tests.support import ON_BOTH, eventually, make_group, say, wake

HOME = {"kind": "wecom-bot", "target": CHAT}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(keeper, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(leased, "RETRY_SECONDS", 0.05)


@pytest.fixture
def app(make_app, socket):
    app = make_app(**socket.env)
    with connected(app):
        eventually(lambda: online(app))
        yield app


def online(app):
    return connection.slot(app).connection and problem(app) is None


def problem(app):
    return next((status.problem for status in health.statuses(app)), "nothing noted")


def ask(app, socket, text="@群聊管家 我的待办"):
    before = len(texts(app))
    socket.deliver(message(text))
    eventually(lambda: len(texts(app)) > before)


def as_time_passes(app, condition, seconds=1):
    def holds():
        return condition() or app.clock.advance(seconds=seconds)

    eventually(holds)


def test_a_mention_is_replied_to_and_the_minutes_are_pushed_to_its_chat(app, socket):
    make_group(app, CHAT)
    ask(app, socket)
    wake(app)
    say(app, "2026-06-01 08:00", "周岚", "@马骁 周五前把报价单发给客户", group=CHAT)
    wake(app, "2026-06-01 18:00")

    (first, answer), (second, minutes) = socket.posts[CHAT]
    assert (first, second) == ("aibot_respond_msg", "aibot_send_msg")
    assert answer["feedback"]["id"] and "报价单" in minutes["content"] and "<@" not in minutes["content"]


def test_a_visitor_is_welcomed_and_junk_frames_are_survived(app, socket):
    for junk in ("", "[]", b"\xff", '{"cmd": "x"}', '{"cmd": "x", "headers": 1, "body": {"msgtype": "text"}}'):
        socket.current.send(junk)
    socket.deliver(event("enter_chat"))

    assert "群聊管家" in eventually(lambda: socket.welcomes)[0]
    assert socket.subscriptions == 1


def test_after_a_clean_close_it_reconnects_and_pushes_the_answer_that_it_owed(app, socket):
    ask(app, socket)
    socket.drop()
    eventually(lambda: problem(app))
    wake(app)
    assert [job.error for job in jobs_in(app, State.WAITING, "send")] == ["The long connection to WeCom is down"]

    as_time_passes(app, lambda: online(app))
    app.clock.advance(seconds=2)
    wake(app)

    assert [command for command, _ in socket.posts[CHAT]] == ["aibot_send_msg"]


def test_an_unanswered_heartbeat_ends_the_connection(app, socket):
    as_time_passes(app, lambda: socket.pings, seconds=10)
    assert socket.subscriptions == 1
    socket.deaf = True
    as_time_passes(app, lambda: "heartbeat" in (problem(app) or "") or socket.attempts > 1, seconds=5)
    socket.deaf = False

    as_time_passes(app, lambda: socket.subscriptions == 2)


def test_a_socket_that_has_lost_its_subscription_is_opened_anew(app, socket):
    ask(app, socket)
    socket.current = None
    wake(app)
    as_time_passes(app, lambda: socket.subscriptions == 2 and online(app))
    app.clock.advance(seconds=2)
    wake(app)

    assert len(socket.posts[CHAT]) == 1


def test_when_displaced_it_tells_the_administrator_and_stays_away_five_minutes(app, socket):
    socket.displace()
    eventually(lambda: "顶掉" in told(app))
    began = app.clock()
    as_time_passes(app, lambda: socket.subscriptions == 2, seconds=10)

    assert (app.clock() - began).total_seconds() >= 300


def test_retries_slow_down_and_only_a_long_outage_is_reported(app, socket):
    socket.refusing = -1
    socket.drop()
    began = app.clock()
    as_time_passes(app, lambda: socket.attempts >= 6)
    assert (app.clock() - began).total_seconds() >= 1 + 1.5 + 1.5**2 + 1.5**3 + 1.5**4
    assert not told(app)

    as_time_passes(app, lambda: "连不上" in told(app), seconds=30)
    assert (app.clock() - began).total_seconds() >= 600


def test_a_wrong_secret_is_reported_at_once_with_the_next_step(make_app, socket):
    app = make_app(**socket.env | {"GUANJIA_WECOM_BOT_SECRET": "wrong-secret"})
    with connected(app):
        eventually(lambda: "853000" in told(app))
        assert [(check.ok, "Copy both" in check.detail) for check in checks(app)] == [(False, True)]
    assert socket.attempts == 1 and "wrong-secret" not in told(app)


@ON_BOTH
def test_one_process_has_the_socket_and_sends_what_another_was_given(make_app, socket):
    first, second = make_app(**socket.env), make_app()
    with connected(first):
        eventually(lambda: online(first))
        with connected(second):
            ask(first, socket)
            for _ in range(40):  # more tries than the chat's rate allows sends
                wake(second)
                first.clock.advance(seconds=0.25)
            assert not socket.posts
            wake(first)
            assert (len(socket.posts[CHAT]), socket.attempts) == (1, 1)
            assert [check.ok for check in checks(second)] == [True] and socket.attempts == 1
    with connected(second):
        eventually(lambda: socket.subscriptions == 2)
    assert not told(first)


def test_replies_and_pushes_share_the_chats_rate(app, socket):
    ask(app, socket)
    wake(app)
    for number in range(31):
        post(app, f"p{number}", f"第{number}条", HOME)
    wake(app)
    assert len(socket.posts[CHAT]) == 30
    app.clock.advance(seconds=63)
    wake(app)

    assert socket.texts(CHAT)[1:] == [f"第{number}条" for number in range(31)]
    assert not any(job.attempts > 1 for job in jobs_in(app, State.DONE))


def test_a_message_that_comes_while_the_database_is_away_is_stored_afterwards(app, socket, monkeypatch):
    refused = []

    def refuse():
        refused.append(1)
        raise UnavailableError("database is locked")

    with monkeypatch.context() as patch:
        patch.setattr(app.db, "write", refuse)
        socket.deliver(message("@群聊管家 我的待办"))
        eventually(lambda: len(refused) > 2)

    assert eventually(lambda: texts(app)) == ["@群聊管家 我的待办"]


def test_a_bot_switched_to_callbacks_no_longer_offers_to_push(app, socket, make_app):
    ask(app, socket)
    assert [place.model_dump(exclude_none=True) for place in groups.load(app, CHAT).destinations] == [HOME]
    caller(make_app(**CALLBACK_ENV)).deliver(message("@群聊管家 在吗"))
    assert groups.load(app, CHAT).destinations == []
