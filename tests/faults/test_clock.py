"""The clock is wrong for a while, and is then put right."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import apscheduler.schedulers.base
import pytest

from bot import intake
from bot.delivery.outbox import Parcel, enqueue
from bot.delivery.post import Post
from bot.service import background
from bot.service.background import Background, tick
from bot.service.jobs import SENDS
from bot.service.worker import Worker
from rules.messages import Incoming
from storage import jobs, leases, shared
from storage.tables.work import State
from tests.fakes.server import Response
from tests.faults.traffic import MINUTES, REMINDER, SlowWebhook
from tests.support import ON_BOTH, eventually, make_group, say, wake

AHEAD = pytest.mark.parametrize("error", [timedelta(hours=8), timedelta(days=400)], ids=["8 hours", "400 days"])


@pytest.fixture
def group(app, webhook):
    return make_group(app, destinations=[webhook.destination()], reminders={"enabled": False, "weekly_report": False})


def queue(app, group, text):
    with app.db.write() as session:
        enqueue(app, session, group, Parcel(text, Post.of(text), group.destinations))


def shown(webhook, mark):
    return [post for post in webhook.posts["k1"] if mark in post]


@ON_BOTH
@AHEAD
@pytest.mark.parametrize("state", ["new", "retrying", "left by a killed process"])
def test_a_job_dated_by_a_fast_clock_does_not_block_its_queue(app, clock, group, webhook, error, state):
    clock.now += error
    queue(app, group, "第一条")
    if state == "retrying":
        webhook.failing["k1"] = Response("down", 503)
        Worker(app).run_ready()
        webhook.failing.clear()
    elif state != "new":
        Worker(app).claim(SENDS)
    clock.now -= error
    queue(app, group, "第二条")

    wake(app)
    clock.now += jobs.LEASE
    wake(app)
    assert webhook.posts["k1"] == ["第一条", "第二条"]


def test_a_job_that_is_meant_for_later_keeps_its_time(app, clock):
    later = clock() + timedelta(days=3)
    with app.db.write() as session:
        jobs.add(session, jobs.NewJob("later", "kind", SENDS, run_at=later), clock())
    tick(app)
    with app.db.read() as session:
        assert jobs.by_key(session, "later").run_at == later


@ON_BOTH
def test_a_process_does_not_take_over_its_own_job_when_the_clock_leaps(app, clock):
    with SlowWebhook() as webhook, ThreadPoolExecutor(1) as pool:
        webhook.stalling, worker = "纪要", Worker(app)
        queue(app, make_group(app, destinations=[webhook.destination()]), "纪要")
        pool.submit(worker.run_ready)
        eventually(lambda: webhook.posts["k1"])
        clock.advance(hours=1)
        again = worker.claim(SENDS)
        webhook.released.set()

    assert again is None
    with app.db.read() as session:
        assert len(jobs.listed(session, State.DONE)) == 1


@ON_BOTH
@AHEAD
def test_the_lease_of_a_process_that_died_under_a_fast_clock_is_free(app, clock, error):
    length = timedelta(seconds=30)
    with app.db.write() as session:
        assert shared.hold(session, "socket", "dead", clock() + error, length)
        assert leases.held(session, "socket", clock()) == set()
        assert shared.hold(session, "socket", "heir", clock(), length)
        assert not shared.hold(session, "socket", "slightly behind", clock() - timedelta(seconds=10), length)


@AHEAD
def test_a_rate_used_up_under_a_fast_clock_is_free_and_still_a_limit(app, clock, error):
    with app.db.write() as session:
        assert not shared.spend(session, "rate", clock() + error, 1, timedelta(minutes=1))
        assert not shared.spend(session, "rate", clock(), 1, timedelta(minutes=1))
        assert shared.spend(session, "rate", clock(), 1, timedelta(minutes=1))


def test_minutes_are_not_posted_again_when_their_time_comes_twice(app, group, webhook):
    say(app, "2026-06-01 10:00", "周岚", "@马骁 明天把报价单发给客户")
    for moment in ("2026-06-01 18:01", "2026-06-01 17:30", "2026-06-01 18:01", "2020-01-01 18:01", "2026-06-01 18:02"):
        wake(app, moment)
    assert len(shown(webhook, MINUTES)) == 1


def test_minutes_go_on_after_a_post_under_a_fast_clock(app, clock, group, webhook):
    say(app, "2026-06-01 10:00", "周岚", "@马骁 明天把报价单发给客户")
    wake(app, "2026-06-15 18:01")
    assert len(shown(webhook, MINUTES)) == 1

    clock.set("2026-06-01 11:00")
    say(app, "2026-06-02 10:00", "周岚", "@林晓 周五前把案例集整理出来")
    wake(app, "2026-06-02 18:01")
    assert len(shown(webhook, MINUTES)) == 2 and "案例集" in shown(webhook, MINUTES)[1]


@ON_BOTH
def test_a_repeating_reminder_goes_on_after_a_year_that_did_not_happen(app, group, webhook):
    wish = Incoming(group.now(app), "林晓", "@群聊管家 每天上午十点提醒我看工单", id="r1")
    intake.receive(app, "g", intake.NATIVE, [intake.Arrival(wish, request=True, reply=group.destinations)])
    wake(app)
    wake(app, "2027-06-01 11:00")
    assert len(shown(webhook, REMINDER)) == 1

    for moment in ("2026-06-01 11:00", "2026-06-02 10:00", "2026-06-02 10:01"):
        wake(app, moment)
    assert len(shown(webhook, REMINDER)) == 2


@pytest.mark.parametrize("years", [-50, 50])
def test_the_service_keeps_ticking_after_a_jump(make_app, monkeypatch, years):
    offset, ticks = [timedelta()], []

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + offset[0]

    monkeypatch.setattr(apscheduler.schedulers.base, "datetime", Shifted)
    monkeypatch.setattr(background, "tick", ticks.append)
    monkeypatch.setattr(background, "system_clock", lambda: Shifted.now().astimezone())
    monkeypatch.setattr(jobs, "LEASE", timedelta(seconds=0.4))
    service = Background(make_app(GUANJIA_TICK_SECONDS=0.05))
    service.start()
    try:
        eventually(lambda: len(ticks) > 2)
        offset[0] = timedelta(days=365 * years)
        before = len(ticks)
        eventually(lambda: len(ticks) > before + 5, 30)
    finally:
        service.stop()
