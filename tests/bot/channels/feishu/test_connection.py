import logging

import pytest

from bot.channels import leased
from bot.channels.feishu import connection, events
from bot.delivery import alerts
from storage.database import UnavailableError
from tests.bot.channels.feishu.support import Bot
from tests.bot.channels.support import running
from tests.fakes.feishu import APP_SECRET, BOT, FakeFeishu
from tests.fakes.feishu_socket import SERVICE, TICKET, FakeFeishuSocket
from tests.support import ON_BOTH, Service, eventually, wake

BY_SOCKET = {"GUANJIA_FEISHU_LONG_CONNECTION": "true", "GUANJIA_FEISHU_VERIFICATION_TOKEN": ""}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for module, name in ((connection, "FIRST_WAIT_SECONDS"), (connection, "POLL_SECONDS"), (leased, "RETRY_SECONDS")):
        monkeypatch.setattr(module, name, 0.005)


@pytest.fixture
def socket(feishu):
    with FakeFeishuSocket(feishu) as fake:
        yield fake


@pytest.fixture
def bot(make_app, feishu):
    return Bot(make_app(**feishu.settings | BY_SOCKET))


def listening(app):
    return running(connection.run, app)


def test_events_whole_or_split_are_committed_before_they_are_acknowledged(bot, feishu, socket):
    with listening(bot.app):
        eventually(lambda: socket.pings)
        long = feishu.say("ou_ma", "很长的一段话" * 500)
        assert socket.push(feishu.say("ou_zhou", "早")) == socket.push(long, pieces=3) == socket.push(long) == 200
        assert bot.texts() == ["早", "很长的一段话" * 500]

    assert [(ping.service, ping.headers) for ping in socket.pings] == [(SERVICE, {"type": "ping"})]
    assert bot.problems()["飞书长连接"] is None


def test_what_cannot_be_stored_is_not_acknowledged_and_the_connection_lives_on(bot, feishu, socket, monkeypatch):
    def full(*_):
        raise UnavailableError("the disk is full")

    event = feishu.say("ou_zhou", "早")
    with listening(bot.app):
        eventually(lambda: socket.pings)
        with monkeypatch.context() as patch:
            patch.setattr(events.intake, "receive_in", full)
            assert socket.push(event) == 500
        assert (socket.push(b"not json"), socket.push(event)) == (400, 200)

    assert (bot.texts(), socket.opened) == (["早"], 1)


def test_after_a_long_break_it_reconnects_and_the_gap_is_read(bot, feishu, socket, clock):
    with listening(bot.app):
        eventually(lambda: socket.pings)
        socket.push(feishu.say("ou_zhou", "早"))
        wake(bot.app)

        def meanwhile():
            clock.advance(hours=1)
            feishu.say("ou_ma", "断线时说的")
            wake(bot.app)  # the running service must not take itself for listening

        feishu.before["endpoint"] = meanwhile
        socket.hang_up()
        eventually(lambda: bot.jobs("feishu-history"))
    wake(bot.app)

    assert bot.texts() == ["早", "断线时说的"]


def test_a_connection_that_keeps_failing_is_shown_and_reported_without_its_secrets(bot, feishu, caplog):
    caplog.set_level(logging.DEBUG)
    feishu.socket_url = f"{feishu.url.replace('http', 'ws')}/gone?ticket={TICKET}"
    feishu.failing["endpoint"] = [514]
    with listening(bot.app):
        (alert,) = eventually(lambda: alerts.recent(bot.app))

    assert "飞书长连接连不上" in alert.text
    assert "凭证与基础信息" in caplog.text
    shown = caplog.text + alert.text + bot.problems()["飞书长连接"]
    assert not [secret for secret in (TICKET, APP_SECRET) if secret in shown]


@ON_BOTH
def test_of_two_processes_one_connects_and_the_other_takes_over(bot, make_app, feishu, socket):
    first = listening(bot.app)
    first.__enter__()
    eventually(lambda: socket.pings)
    with listening(make_app()):
        assert socket.push(feishu.say("ou_zhou", "早")) == 200
        assert socket.opened == 1
        first.__exit__(None, None, None)
        eventually(lambda: len(socket.pings) == 2)
        assert socket.push(feishu.say("ou_ma", "好")) == 200

    assert bot.texts() == ["早", "好"]


def test_the_connection_of_a_dead_process_is_taken_over_when_its_lease_runs_out(bot, socket, clock):
    dead, rival = (leased.Lease(bot.app, connection.LEASE_NAME, connection.LEASE) for _ in range(2))
    assert (dead.held(), rival.held()) == (True, False)

    with listening(bot.app):
        clock.advance(seconds=31)
        eventually(lambda: socket.pings)
        assert not rival.held()


def test_the_real_service_answers_a_mention_that_came_by_socket(database_url):
    with FakeFeishu() as feishu, FakeFeishuSocket(feishu) as socket, Service(feishu.settings | BY_SOCKET) as service:
        eventually(lambda: socket.pings)
        socket.push(feishu.say("ou_zhou", "@_user_1 我周五前把报价单发给客户", at=["ou_ma"]))
        socket.push(feishu.say("ou_ma", "@_user_1 待办", at=[BOT]))

        (answer,) = eventually(lambda: feishu.texts())
        assert "报价单" in answer
        assert "Traceback" not in service.log
