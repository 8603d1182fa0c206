"""Jobs that fail, and jobs that meet a second fault while recovering from a first."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bot import groups
from bot.delivery import alerts
from bot.delivery.outbox import UNKNOWN_OUTCOME, Parcel, enqueue
from bot.delivery.post import Post
from bot.minutes import schedule
from bot.service import worker
from bot.service.jobs import SENDS
from bot.service.worker import Worker
from storage import jobs
from storage.database import UnavailableError
from storage.tables.work import State
from tests.support import guanjia, make_group, say, wake


@pytest.fixture
def group(app, webhook):
    quiet = {"enabled": False, "weekly_report": False}
    return make_group(app, destinations=[webhook.destination()], alerts=[webhook.destination("admin")], reminders=quiet)


def set_aside(app):
    with app.db.read() as session:
        return jobs.listed(session, State.FAILED)


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def killed_while_sending(app, group):
    with app.db.write() as session:
        enqueue(app, session, group, Parcel("minutes", Post.of("纪要"), group.destinations))
    job = Worker(app).claim(SENDS)
    with app.db.write() as session:
        jobs.begin_flight(session, job)
    app.clock.now += jobs.LEASE


def test_a_job_that_always_fails_is_set_aside_and_shown_and_can_be_retried(app, clock, group, webhook, monkeypatch):
    say(app, "2026-06-01 10:00", "周岚", "@马骁 明天把报价单发给客户")
    with monkeypatch.context() as broken:
        broken.setattr(schedule, "digest", raising(KeyError("报价单")))
        for minute in range(0, 50, 5):
            wake(app, f"2026-06-01 18:{minute:02}")

    (job,) = set_aside(app)
    assert job.attempts == worker.MAX_SURPRISES
    (told,) = webhook.posts["admin"]
    assert f"guanjia jobs retry {job.id}" in told and "报价单" not in told
    assert "minutes\tset aside\tUnexpected KeyError" in guanjia("jobs", "list").stdout

    with app.db.write() as session:
        jobs.retry(session, job.id, clock())
    wake(app)
    assert len(webhook.posts["k1"]) == 1


def test_a_job_that_kills_its_process_every_time_is_set_aside(app, clock, group, webhook):
    with app.db.write() as session:
        enqueue(app, session, group, Parcel("answer", Post.of("回答"), group.destinations, repeatable=True))
    for _ in range(worker.MAX_ATTEMPTS):
        assert Worker(app).claim(SENDS)
        clock.now += jobs.LEASE
    wake(app)
    assert len(set_aside(app)) == len(webhook.posts["admin"]) == 1


def test_an_outage_during_a_takeover_does_not_forget_that_the_post_may_have_arrived(app, group, webhook, monkeypatch):
    killed_while_sending(app, group)
    with monkeypatch.context() as outage:
        outage.setattr(groups, "load", raising(UnavailableError("down")))
        Worker(app).run_ready()
    app.clock.advance(minutes=1)
    Worker(app).run_ready()

    assert webhook.posts["k1"] == []
    assert [job.error for job in set_aside(app)] == [UNKNOWN_OUTCOME]


def test_a_kill_while_setting_a_job_aside_does_not_leave_the_administrator_untold(app, group, monkeypatch):
    killed_while_sending(app, group)
    with monkeypatch.context() as kill, pytest.raises(SystemExit):
        kill.setattr(worker, "alert", raising(SystemExit()))
        Worker(app).run_ready()
    app.clock.now += jobs.LEASE
    Worker(app).run_ready()

    assert len(set_aside(app)) == len(alerts.recent(app)) == 1


@pytest.mark.parametrize("backend", ["postgres"])
def test_two_jobs_of_a_queue_do_not_run_together_when_the_older_is_committed_last(app, clock):
    def claim():
        with app.db.write() as session:
            return jobs.claim(session, SENDS, clock())

    with app.db.write() as slow:
        jobs.add(slow, jobs.NewJob("older", "kind", SENDS, queue="q"), clock())
        with app.db.write() as session:
            jobs.add(session, jobs.NewJob("newer", "kind", SENDS, queue="q"), clock())
        with ThreadPoolExecutor(1) as pool, app.db.write() as first:
            assert jobs.claim(first, SENDS, clock()).key == "newer"
            slow.commit()
            assert pool.submit(claim).result(60) is None
