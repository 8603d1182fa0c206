"""A real server whose database is locked, full or restarted."""

import resource
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from bot import groups
from bot.app import App
from storage import database, messages
from storage.database import Database, LockedError
from tests.faults.servers import Server, private_postgres
from tests.faults.traffic import message, traffic_for
from tests.support import eventually, make_group

ON_LINUX = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")


def post(server, key, group="side"):
    return server.http.post(f"/api/v1/groups/{group}/messages", json=message(key, text=f"第{key}条" + "字" * 500))


def stored(app):
    with app.db.read() as session:
        return sorted(row.text[1:-501] for row in messages.everything(session, groups.load(app, "side")))


def test_once_one_writer_has_waited_in_vain_the_next_do_not_wait_until_the_lock_is_gone(database_url, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    ours = Database(database_url)
    with closing(sqlite3.connect(ours.url.database, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(LockedError), ours.write():
            pass
        with ours.read() as session:  # the pool's only connection, which would now wait for an hour
            session.connection().exec_driver_sql("PRAGMA busy_timeout = 3600000")
        with ThreadPoolExecutor(1) as pool:
            refusal = pool.submit(ours.write().__enter__)
            try:
                assert isinstance(refusal.exception(60), LockedError)
            finally:
                other.execute("ROLLBACK")
    with ours.write() as session:
        assert session.connection().exec_driver_sql("PRAGMA busy_timeout").scalar() == 100


@ON_LINUX
def test_a_locked_file_gives_503_with_a_bounded_number_of_threads_and_then_recovers(app):
    with Server(lock_wait=1) as server, ThreadPoolExecutor(100) as pool:
        threads = Path(f"/proc/{server.process.pid}/task")
        with closing(sqlite3.connect(app.db.url.database, isolation_level=None, timeout=60)) as other:
            other.execute("BEGIN IMMEDIATE")
            refusals = list(pool.map(lambda number: post(server, str(number)), range(100)))
            assert {(reply.status_code, reply.headers["Retry-After"]) for reply in refusals} == {(503, "5")}
            assert len(list(threads.iterdir())) < 60
            assert not server.healthy()
        eventually(lambda: post(server, "after").status_code == 200)
    assert stored(app) == ["after"]


@pytest.mark.parametrize("backend", ["postgres"])
def test_a_row_that_stays_locked_stops_only_its_own_group(app):
    make_group(app, "side")
    with Server(lock_wait=1) as server:
        with app.db.write() as session:
            groups.ensure(app, session, "side")
            assert [post(server, "1").status_code, post(server, "1", "other").status_code] == [503, 200]
        assert post(server, "1").status_code == 200


@ON_LINUX
def test_a_full_disk_refuses_and_never_acknowledges_and_all_goes_on_once_there_is_room(app, traffic):
    with Server(traffic.model.env, lease=3) as server:
        with traffic.flowing([server], clients=1):
            eventually(lambda: len(traffic.acknowledged) > 3)
            before = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
            replies = {"first": post(server, "first").status_code}
            # Writes are first cut off halfway, and then fail altogether.
            for room in (Path(f"{app.db.url.database}-wal").stat().st_size + 100_000, 0):
                server.healthy()  # a check that repeats a recent one must still write
                resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, before[1]))
                replies |= {f"{room}-{n}": post(server, f"{room}-{n}").status_code for n in range(10)}
            healthy = server.healthy()
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, before)
        traffic.settle()
        assert server.healthy() and not healthy

    assert set(replies.values()) == {200, 503} and replies["0-0"] == 503
    assert stored(app) == sorted(key for key, status in replies.items() if status == 200)
    assert traffic.audit()[0] == {}
    with app.db.read() as session:
        assert session.connection().exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


@pytest.mark.usefixtures("new_postgres")  # it skips the test where there is no PostgreSQL
def test_a_crash_of_postgresql_under_traffic_loses_nothing_and_needs_no_restart():
    with private_postgres() as (url, down), closing((app := App.open(url)).db), traffic_for(app) as traffic:
        with Server(traffic.model.env | {"GUANJIA_DATABASE_URL": url}, lease=3) as server:
            with traffic.flowing([server]):
                eventually(lambda: traffic.model.requests)
                with down():
                    refusal, healthy = post(server, "1"), server.healthy()
            traffic.settle()
            assert server.healthy()
        assert (refusal.status_code, healthy) == (503, False)
        assert "127.0.0.1" not in refusal.text
        assert traffic.audit()[0] == {}
