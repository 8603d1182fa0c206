"""Which jobs the service lets run side by side. Each job here goes on until the test ends it."""

import threading
import time
from contextlib import nullcontext

import pytest

from bot import pacing
from bot.service import background
from bot.service.background import Background
from bot.service.jobs import ANSWERS, DIGESTS, SENDS
from storage import jobs
from tests.fakes.model import HANG, FakeModel
from tests.support import eventually


class Jobs:
    def __init__(self, app):
        self.app, self.started, self.ends = app, [], {}

    def add(self, lane, *names, how="computes"):
        with self.app.db.write() as session:
            for name in names:
                self.ends[name] = threading.Event()
                jobs.add(session, jobs.NewJob(name, "test", lane, {"how": how}), self.app.clock())
            self.app.ring(session, lane)

    def run(self, app, job):
        how, end = job.payload["how"], self.ends[job.key]
        self.started.append(job.key)
        if how == "asks":
            app.model.complete("", "", timeout=60)
        with pacing.waiting() if how == "waits" else nullcontext():
            end.wait()

    def stay_at(self, *names):
        eventually(lambda: len(self.started) >= len(names))
        time.sleep(0.3)
        assert sorted(self.started) == sorted(names)


@pytest.fixture
def running(make_app, monkeypatch):
    """Neither the passing of time nor an idle processor lets a job start, unless the test says so."""
    monkeypatch.setattr(pacing, "PATIENCE_SECONDS", 600)
    monkeypatch.setattr(pacing, "_IDLE_SHARE", 0)
    monkeypatch.setattr(background, "tick", lambda _: None)
    with FakeModel(HANG) as model:
        running = Jobs(make_app(GUANJIA_DRAIN_SECONDS=0, **model.env))
        service = Background(running.app)
        service._worker._handlers["test"] = running.run
        service.start()
        yield running
        for end in running.ends.values():
            end.set()
        service.stop()


def test_digests_compute_one_at_a_time_and_hold_up_no_answer_or_send(running):
    running.add(DIGESTS, "first", "second")
    running.stay_at("first")
    running.add(ANSWERS, "answer")
    running.add(SENDS, "send")
    running.stay_at("first", "answer", "send")
    running.ends["first"].set()
    running.stay_at("first", "answer", "send")
    running.ends["answer"].set()
    running.stay_at("first", "answer", "send", "second")


def test_answers_compute_one_at_a_time(running):
    running.add(ANSWERS, "first", "second")
    running.stay_at("first")
    running.ends["first"].set()
    running.stay_at("first", "second")


@pytest.mark.parametrize("how", ["waits", "asks"])
def test_jobs_that_wait_for_a_platform_or_the_model_hold_up_nothing(running, how):
    running.add(ANSWERS, *"abcde", how=how)
    running.add(DIGESTS, *"xyz", how=how)
    running.stay_at(*"abcdexyz")


@pytest.mark.parametrize(("setting", "value"), [("STRETCH_SECONDS", 0), ("PATIENCE_SECONDS", 1), ("_IDLE_SHARE", 0.02)])
def test_a_job_that_is_long_or_stuck_is_not_given_way_to_for_ever(running, monkeypatch, setting, value):
    monkeypatch.setattr(pacing, setting, value)
    running.add(DIGESTS, "stuck", "next")
    running.stay_at("stuck", "next")
