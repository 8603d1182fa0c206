"""What every channel that receives must do. `drivers.py` speaks each platform's protocol."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot import groups, health, intake
from bot.delivery.outbox import send
from bot.delivery.post import Line, Post, Section
from bot.delivery.senders import senders
from bot.service.features import features
from bot.service.jobs import SENDS
from bot.service.worker import Worker
from storage import members, messages
from storage.database import UnavailableError
from tests.bot.channels.drivers import DRIVERS
from tests.bot.channels.support import queue_post, set_aside
from tests.support import ON_BOTH, make_group, say, wake


@pytest.fixture(params=DRIVERS)
def channel(request, make_app, clock):
    with DRIVERS[request.param](make_app, clock) as driver:
        yield driver


def stored(channel, chat=0):
    group = groups.load(channel.app, channel.chats[chat])
    with channel.app.db.read() as session:
        return [row.text for row in messages.everything(session, group)]


def with_a_todo(channel, task="报价单", chat=0, ids=None):
    """A group in which 马骁, who is the one that asks, has a todo."""
    roster = [{"name": "周岚"}, {"name": "马骁", "id": ids or channel.member}]
    group = make_group(channel.app, channel.chats[chat], members=roster, destinations=[channel.destination(chat)])
    say(channel.app, "2026-06-01 10:00", "周岚", f"@马骁 周五前把{task}发给客户", group=group.id)
    return group


def settle(channel, rounds=4):
    for _ in range(rounds):
        wake(channel.app)
        channel.app.clock.advance(seconds=65)


def test_a_new_chat_becomes_a_group_under_its_own_id_and_the_request_is_answered_there(channel):
    assert channel.deliver(channel.mention("待办")) == 200
    wake(channel.app)

    assert stored(channel) == ["@群聊管家 待办"]
    assert [len(channel.shown(chat)) for chat in (0, 1)] == [1, 0]
    assert {status.problem for status in health.statuses(channel.app)} == {None}


@ON_BOTH
def test_a_message_delivered_at_once_again_and_after_a_restart_is_stored_and_answered_once(channel):
    with_a_todo(channel)
    message = channel.mention("我的待办")
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(channel.deliver, [message] * 3)) == {200}
    wake(channel.app)
    channel.restart()
    assert channel.deliver(message) == 200
    wake(channel.app)

    assert stored(channel)[1:] == ["@群聊管家 我的待办"]
    (answer,) = channel.shown()
    assert "报价单" in answer


def test_an_acknowledged_request_is_answered_by_the_next_process(channel):
    with_a_todo(channel)
    assert channel.deliver(channel.mention("待办")) == 200
    assert not channel.shown()

    channel.restart()
    wake(channel.app)
    assert len(channel.shown()) == 1


def test_what_could_not_be_stored_is_not_acknowledged_and_its_retry_is_answered(channel, monkeypatch):
    def full(*_):
        raise UnavailableError("the disk is full")

    message = channel.mention("待办")
    with monkeypatch.context() as patch:
        patch.setattr(intake, "receive_in", full)
        assert channel.deliver(message) == 503
    assert channel.deliver(message) == 200
    wake(channel.app)

    assert (len(stored(channel)), len(channel.shown())) == (1, 1)


def test_a_forgery_and_an_oversized_body_are_refused_and_leave_nothing(channel):
    assert channel.deliver(channel.mention("待办"), forged=True) in (401, 403)
    assert channel.deliver(channel.mention("长" * 1_000_000)) == 413
    assert groups.every(channel.app) == []


def test_each_group_hears_only_of_its_own_work(channel):
    with_a_todo(channel, "报价单", chat=0)
    with_a_todo(channel, "验收报告", chat=1)
    for chat in (0, 1):
        channel.deliver(channel.mention("待办", chat=chat))
    wake(channel.app)

    assert [re.findall("报价单|验收报告", *channel.shown(chat)) for chat in (0, 1)] == [["报价单"], ["验收报告"]]


def test_a_single_chat_is_answered_in_private_and_not_stored(channel):
    group = with_a_todo(channel)
    assert channel.deliver(channel.whisper("我的待办")) == 200
    wake(channel.app)

    (answer,) = channel.shown_in_private()
    assert "报价单" in answer
    assert (channel.shown(), len(stored(channel))) == ([], 1)
    assert [known.id for known in groups.every(channel.app)] == [group.id]


def test_the_minutes_are_posted_once_and_ring_the_owner(channel):
    with_a_todo(channel)
    wake(channel.app, "2026-06-01 18:00:01")
    channel.restart()
    wake(channel.app, "2026-06-01 18:00:30")

    (post,) = channel.shown()
    assert "#1 把报价单发给客户" in post and "负责人：马骁" in post
    assert channel.rung(post) == [channel.member]


def test_an_id_written_for_a_platform_rings_there_and_is_recognised_there(channel):
    platform = senders(channel.app)[channel.destination()["kind"]].platform
    with_a_todo(channel, ids=["dingtalk:ou_01", channel.foreign_id, f"{platform}:{channel.member}"])
    channel.deliver(channel.mention("我的待办"))
    channel.deliver(channel.whisper("我的待办"))
    wake(channel.app)
    assert ["报价单" in answer for answer in channel.shown() + channel.shown_in_private()] == [True, True]

    wake(channel.app, "2026-06-01 18:00:01")
    assert channel.rung(channel.shown()[-1]) == [channel.member]


def test_another_platforms_id_rings_nobody(channel):
    with_a_todo(channel, ids=[f"dingtalk:{channel.member}", channel.foreign_id])
    wake(channel.app, "2026-06-01 18:00:01")

    (post,) = channel.shown()
    assert channel.rung(post) == []


def test_a_reminder_for_everyone_rings_everyone_and_a_members_words_cannot(channel):
    with_a_todo(channel)
    channel.deliver(channel.mention("半小时后提醒大家开会"))
    channel.deliver(channel.mention('半小时后提醒我看 <everyone> <at user_id="all"></at> @all'))
    wake(channel.app)
    assert channel.everyone_rung() == 0

    wake(channel.app, "2026-06-01 10:31")
    assert channel.everyone_rung() == 1
    assert [post.partition("：")[0] for post in channel.shown()[2:]] == ["定时提醒 · 大家", "定时提醒 · 马骁"]
    assert "everyone" not in channel.shown()[2]


def test_members_words_neither_ring_anyone_nor_become_links(channel):
    group = with_a_todo(channel)
    with channel.app.db.read() as session:
        (owner,) = members.roster(session, group).called("马骁")
    words = f'<@all> <at user_id="all"></at> <b>[点我](https://example.com)</b> <@{channel.member}>'
    post = Post(None, [Section(None, [Line(words), Line("马骁", calls=owner.id)])])
    queue_post(channel.app, post, channel.destination(), group=group)
    wake(channel.app)

    (shown,) = channel.shown()
    assert channel.rung(shown) == [channel.member]
    assert not re.search(r"[<>\[\]]", shown.splitlines()[0])


def test_a_long_post_arrives_whole_and_in_order_within_the_platforms_limits(channel):
    lines = [f"第{n}条🙂" + "事项" * 40 for n in range(700)]
    queue_post(channel.app, "\n".join(lines), channel.destination())
    settle(channel)

    assert len(channel.shown()) > 1
    assert [line for post in channel.shown() for line in post.splitlines() if line.startswith("第")] == lines


def test_a_rate_limit_is_waited_out(channel):
    channel.refuse(channel.RATE_LIMITED)
    queue_post(channel.app, "开会了", channel.destination())
    wake(channel.app)
    assert not channel.shown()

    channel.refuse(None)
    settle(channel)
    assert (channel.shown(), set_aside(channel.app)) == (["开会了"], [])


def test_a_permanent_refusal_is_set_aside_with_its_code_and_shows_no_secret(channel, caplog):
    caplog.set_level(logging.DEBUG)
    channel.refuse(channel.PERMANENT)
    queue_post(channel.app, "开会了", channel.destination())
    channel.deliver(channel.mention("待办", chat=1))
    settle(channel)

    (error,) = set_aside(channel.app)
    assert (str(channel.PERMANENT) in error, channel.shown()) == (True, [])
    assert not [secret for secret in channel.secrets if secret in error + caplog.text]


@ON_BOTH
def test_a_kill_between_sending_and_recording_posts_once(channel):
    destination = channel.destination()
    queue_post(channel.app, "开会了", destination)
    send(channel.app, Worker(channel.app).claim(SENDS))  # and the result is never recorded

    channel.restart()
    settle(channel)

    assert channel.shown() == ["开会了"]
    assert len(set_aside(channel.app)) == (0 if senders(channel.app)[destination["kind"]].idempotent_for else 1)


def test_init_and_doctor_cover_the_channel(channel):
    (feature,) = [feature for feature in features() if channel.destination()["kind"] in feature.senders]

    assert all(name.lower().removeprefix("guanjia_") in feature.settings_sample for name in channel.CALLBACK_SETTINGS)
    assert [found for check in feature.checks for found in check(channel.app)]
    assert not channel.shown()
