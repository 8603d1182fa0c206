"""A real server that is killed or told to stop."""

import signal

import pytest

from bot.delivery.outbox import UNKNOWN_OUTCOME
from storage.tables.work import State
from tests.benchmarks.kills import LEASE_SECONDS, kill_repeatedly
from tests.fakes.model import HANG
from tests.faults.servers import Server
from tests.faults.traffic import MINUTES, REMINDER, read_prompt
from tests.support import eventually


def test_random_kills_break_no_promise(traffic):
    with Server(traffic.model.env, lease=LEASE_SECONDS) as server:
        kill_repeatedly(traffic, server, kills=5, seed=1)
    broken, outcomes = traffic.audit()
    assert broken == {} and outcomes["mentions answered"] >= 4


@pytest.mark.parametrize(
    ("mark", "copies", "errors"), [(REMINDER, 1, [UNKNOWN_OUTCOME]), ("已记", 2, [])], ids=["reminder", "answer"]
)
def test_after_a_kill_between_sending_and_recording_only_an_answer_is_sent_again(traffic, mark, copies, errors):
    traffic.webhook.stalling = mark
    with Server(traffic.model.env, lease=LEASE_SECONDS) as server:
        name = traffic.talk([server])
        eventually(lambda: traffic.shown(name, mark), 120)
        server.kill()
        assert traffic.note_kill() == 1
        traffic.webhook.released.set()
        server.start()
        traffic.settle()

    assert len(traffic.shown(name, mark)) == copies
    assert [job.error for job in traffic.jobs(State.FAILED)] == errors
    assert traffic.audit()[0] == {}


def test_sigterm_lets_a_post_that_is_on_its_way_finish(traffic):
    traffic.webhook.stalling = MINUTES
    with Server(traffic.model.env | {"GUANJIA_DRAIN_SECONDS": "120"}) as server:
        name = traffic.talk([server])
        eventually(lambda: traffic.shown(name, MINUTES), 120)
        server.process.terminate()
        eventually(lambda: not server.healthy())
        server.process.join(1)
        assert server.process.is_alive()
        traffic.webhook.released.set()
        server.process.join(120)
        assert server.process.exitcode == -signal.SIGTERM
        assert traffic.jobs(State.RUNNING) == []
        server.start()
        traffic.settle()

    assert traffic.audit() == ({}, {"minutes posted": 1, "reminder posted": 1, "mentions answered": 4})


def test_sigterm_does_not_wait_for_good_for_a_model_that_hangs(traffic):
    traffic.model.script = HANG
    settings = {"GUANJIA_DRAIN_SECONDS": "0.5", "GUANJIA_MODEL_TIMEOUT": "600", "GUANJIA_ANSWER_TIMEOUT": "600"}
    with Server(traffic.model.env | settings, lease=LEASE_SECONDS) as server:
        traffic.talk([server])
        eventually(lambda: traffic.model.requests)
        server.process.terminate()
        server.process.join(120)
        assert not server.process.is_alive() and traffic.jobs(State.RUNNING)
        traffic.model.script = read_prompt
        server.start()
        traffic.settle()

    assert traffic.audit()[0] == {}
