"""The limit on concurrent model calls."""

import subprocess
from contextlib import ExitStack
from datetime import timedelta

from bot.app import system_clock
from bot.delivery import alerts
from bot.guards import slots
from bot.guards.slots import BusyError, Priority, slot
from tests.bot.commands.support import tell
from tests.bot.minutes.test_reader import minutes, two_tasks
from tests.fakes.model import FAILURES, HANG
from tests.support import GUANJIA, ON_BOTH, eventually, make_group


def free(app, priority=Priority.BACKGROUND):
    try:
        with slot(app, priority, 0):
            return True
    except BusyError:
        return False


@ON_BOTH
def test_digests_of_any_process_leave_a_slot_for_answers(make_app, model):
    other = make_app(**model.env, GUANJIA_MODEL_CALLS=2)
    app = make_app(GUANJIA_MODEL_TIMEOUT=0.3)
    make_group(app)
    two_tasks(app)
    with slot(other, Priority.BACKGROUND, 0):
        result = minutes(app)
        assert (result.json["mode"], model.requests) == ("rules", [])
        assert "GUANJIA_MODEL_CALLS" in result.json["warnings"][0] and "已达上限" in alerts.recent(app)[0].text
        assert "规则模式" not in tell(app, "周岚", "报价单进展怎么样了")
        with slot(other, Priority.WAITED_FOR, 0):
            assert not free(app, Priority.WAITED_FOR)


def test_a_call_waits_for_a_slot_to_come_free(make_app, monkeypatch):
    app = make_app(GUANJIA_MODEL_CALLS=2)
    with ExitStack() as first:
        first.enter_context(slot(app, Priority.BACKGROUND, 0))
        monkeypatch.setattr(slots.time, "sleep", lambda _: first.close())
        with slot(app, Priority.BACKGROUND, 60) as waited:
            assert waited > 0


def test_by_default_three_busy_processes_and_their_shadows_are_not_throttled(app):
    each = [Priority.SHADOW] + [Priority.BACKGROUND] * 4 + [Priority.WAITED_FOR] * 8
    with ExitStack() as held:
        assert {held.enter_context(slot(app, priority, 0)) for priority in each * 3} == {0}


def test_a_failed_call_gives_its_slot_back(make_app, model):
    app = make_app(**model.env, GUANJIA_MODEL_CALLS=2)
    make_group(app)
    two_tasks(app)
    model.script = FAILURES["no_balance"]["glm"]
    assert minutes(app).run.calls and free(app)


def test_a_call_longer_than_the_lease_keeps_its_slot(make_app, monkeypatch):
    app = make_app(GUANJIA_MODEL_CALLS=2)
    monkeypatch.setattr(slots, "LEASE", timedelta(seconds=0.1))
    now = [system_clock()]
    monkeypatch.setattr(slots, "system_clock", lambda: now[0])
    with slot(app, Priority.BACKGROUND, 0):
        now[0] += timedelta(hours=1)

        def renewed():
            with app.db.read() as session:
                return slots.leases.held(session, "model-call:", now[0])

        assert eventually(renewed) and not free(app)


@ON_BOTH
def test_the_slot_of_a_killed_process_comes_free(make_app, model, monkeypatch):
    app = make_app(**model.env, GUANJIA_MODEL_CALLS=2)
    make_group(app)
    two_tasks(app)
    model.script = HANG
    with subprocess.Popen([*GUANJIA, "minutes", "--group", "g", "--now", "2026-06-01T23:00"]) as process:
        try:
            eventually(lambda: model.requests)
        finally:
            process.kill()
    assert not free(app)

    monkeypatch.setattr(slots, "system_clock", lambda: system_clock() + slots.LEASE)
    assert free(app)
