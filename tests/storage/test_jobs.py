from concurrent.futures import ThreadPoolExecutor

from storage import jobs
from tests.support import ON_BOTH

pytestmark = ON_BOTH


def add(app, key, queue=None):
    with app.db.write() as session:
        return jobs.add(session, jobs.NewJob(key, "kind", "lane", queue=queue), app.clock())


def claim(app):
    with app.db.write() as session:
        return jobs.claim(session, "lane", app.clock())


def finish(app, job):
    with app.db.write() as session:
        return jobs.finish(session, job, app.clock())


def test_a_key_is_added_once_even_after_its_job_is_done(app):
    assert [add(app, "a"), add(app, "a")] == [True, False]
    finish(app, claim(app))
    assert not add(app, "a")
    assert claim(app) is None


def test_a_queue_runs_one_job_at_a_time_in_order_and_holds_up_no_other(app):
    for key, queue in (("a1", "a"), ("a2", "a"), ("b1", "b")):
        add(app, key, queue)
    first, second = claim(app), claim(app)
    assert (first.key, second.key, claim(app)) == ("a1", "b1", None)
    finish(app, first)
    assert claim(app).key == "a2"


def test_a_silent_holders_job_is_taken_over_and_its_late_result_ignored(app, clock):
    add(app, "a")
    lost = claim(app)
    clock.advance(seconds=15)
    with app.db.write() as session:
        jobs.extend(session, [lost.holder], clock())
    clock.advance(seconds=15)
    assert claim(app) is None

    clock.advance(seconds=6)
    taken = claim(app)
    assert taken.attempts == 2
    assert [finish(app, lost), finish(app, taken)] == [False, True]


def test_racing_workers_never_share_a_job(make_app):
    apps = [make_app() for _ in range(3)]
    for number in range(30):
        add(apps[0], f"job{number}")

    def drain(app):
        return [job.key for job in iter(lambda: claim(app), None)]

    with ThreadPoolExecutor(3) as pool:
        keys = [key for taken in pool.map(drain, apps) for key in taken]
    assert sorted(keys) == sorted(f"job{number}" for number in range(30))
