"""Three real servers on one database."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from bot.delivery.outbox import UNKNOWN_OUTCOME, Parcel, enqueue
from bot.delivery.post import Post
from storage import database, jobs
from storage.database import Database
from storage.migrations import _LOCK, head
from storage.tables.work import State
from tests.fakes.model import HANG
from tests.fakes.webhook import PER_MINUTE
from tests.faults.servers import started
from tests.faults.traffic import MINUTES, message, read_prompt
from tests.support import ON_BOTH, eventually

ON_POSTGRES = pytest.mark.parametrize("backend", ["postgres"])


@pytest.fixture
def empty_database(request, backend, tmp_path):
    return request.getfixturevalue("new_postgres")() if backend == "postgres" else f"sqlite:///{tmp_path}/new.db"


@ON_BOTH
def test_servers_that_start_together_on_an_empty_database_migrate_it_once(empty_database):
    with started(3, {"GUANJIA_DATABASE_URL": empty_database}) as servers:
        receipts = [server.http.post("/api/v1/groups/g/messages", json=message("m1")).json() for server in servers]
        logs = "".join(server.log for server in servers)
    assert [receipt["stored"] for receipt in receipts] == [1, 0, 0]
    assert "Traceback" not in logs
    with Database(empty_database).read() as session:
        assert session.scalars(text("SELECT version_num FROM alembic_version")).all() == [head()]


@ON_BOTH
def test_a_start_outwaits_a_migration_that_takes_longer_than_a_lock_is_waited_for(empty_database, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.05)
    with ThreadPoolExecutor(1) as pool:
        with (other := Database(empty_database)).write() as session:
            if other.postgres:
                session.execute(text(f"SELECT pg_advisory_xact_lock({_LOCK})"))
            opening = pool.submit(Database.open, empty_database)
            with pytest.raises(TimeoutError):
                opening.result(3)
        opening.result(120).close()


@ON_POSTGRES
def test_each_group_keeps_its_order_and_each_post_goes_out_once(traffic):
    with started(3, traffic.model.env) as servers, ThreadPoolExecutor(4) as pool:
        list(pool.map(traffic.talk, [servers] * 4))
        traffic.settle()
        working = sum('"outcome": "done"' in server.log for server in servers)
    assert traffic.audit() == ({}, {"minutes posted": 4, "reminder posted": 4, "mentions answered": 16})
    assert working > 1


@ON_POSTGRES
def test_limits_hold_across_processes(app, traffic):
    group, texts = traffic.configure("g", {"enabled": False}), [f"第{number}条" for number in range(PER_MINUTE + 5)]
    asked = traffic.configure("asked", {"enabled": False})
    with started(3, {"GUANJIA_REQUESTS_PER_HOUR": "2"}) as servers:
        with app.db.write() as session:
            for words in texts:
                enqueue(app, session, group, Parcel(words, Post.of(words), group.destinations))
        for number, server in enumerate(servers * 2):
            server.http.post("/api/v1/groups/asked/messages", json=message(f"m{number}", text="@群聊管家 帮助"))

        def held_back():
            with app.db.read() as session:
                unfinished = [job for state in (State.WAITING, State.RUNNING) for job in jobs.listed(session, state)]
            posts = traffic.webhook.posts["g"]
            return len(posts) >= PER_MINUTE and all(job.group_id != asked.id for job in unfinished)

        eventually(held_back, 120)

    # The fake counts as WeCom does, so a post beyond the rate would have been refused there.
    sent = [request for request in traffic.webhook.requests if request.query["key"] == "g"]
    assert traffic.webhook.posts["g"] == texts[: len(sent)]
    assert ["问得比较多" in post for post in traffic.webhook.posts["asked"]] == [False, False, True]


@ON_POSTGRES
def test_the_jobs_of_a_killed_process_are_taken_over(traffic):
    traffic.model.script = HANG
    with started(1, traffic.model.env, lease=3) as (first,):
        traffic.talk([first])
        eventually(lambda: traffic.model.requests)
        with started(2, traffic.model.env, lease=3):
            first.kill()
            traffic.model.script = read_prompt
            traffic.settle()
    assert traffic.audit()[0] == {}
    assert any(job.attempts > 1 for job in traffic.jobs(State.DONE))


@ON_BOTH
def test_minutes_are_not_repeated_by_the_others_when_their_sender_is_killed_before_recording(traffic):
    traffic.webhook.stalling = MINUTES
    with started(1, traffic.model.env, lease=3) as (sender,):
        name = traffic.talk([sender])
        eventually(lambda: traffic.shown(name, MINUTES), 120)
        with started(2, traffic.model.env, lease=3):
            sender.kill()
            traffic.webhook.released.set()
            traffic.settle()

    assert len(traffic.shown(name, MINUTES)) == 1
    assert [job.error for job in traffic.jobs(State.FAILED)] == [UNKNOWN_OUTCOME]
    assert "有一条消息没能发出" in traffic.webhook.posts[f"admin-{name}"][0]
