"""A candidate that reads beside the live model."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from bot import groups
from bot.delivery import alerts
from bot.errors import UserError
from bot.guards.budget import Budget
from bot.shadow import work
from bot.shadow.feature import FEATURE
from storage import hiding, jobs, ledger, runs
from storage.tables.messages import Hidden
from storage.tables.work import State
from tests.bot.evaluation.support import command
from tests.bot.minutes.test_reader import ASSIGNMENT, BOTH_TODOS, PROMISE, careful, minutes, todos, two_tasks
from tests.fakes.model import FAILURES, HANG, FakeModel
from tests.support import ON_BOTH, eventually, make_group, say, wake


@pytest.fixture
def model():
    with FakeModel(careful) as fake:
        yield fake


@pytest.fixture
def app(make_app, model, webhook):
    app = make_app(**model.env, GUANJIA_SHADOW_MODEL="candidate")
    make_group(app, destinations=[webhook.destination()])
    return app


def shadows(app):
    with app.db.read() as session:
        return runs.latest(session, kind="shadow")


def live_state(app):
    group = groups.load(app, "g")
    with app.db.read() as session:
        return ledger.version(session, group), Budget(app, group).spent(session), alerts.recent(app)


@ON_BOTH
def test_the_candidate_reads_later_is_compared_and_changes_nothing(app, model, webhook):
    two_tasks(app)
    wake(app, "2026-06-01 18:00:01")
    assert (len(webhook.posts["k1"]), len(model.requests)) == (1, 1)
    before = live_state(app)

    model.script = lambda prompt: {"changes": careful(prompt)["changes"][:1]}
    assert work.run_next(app) and not work.run_next(app)
    wake(app)

    assert [request.json["model"] for request in model.requests] == ["fake-model", "candidate"]
    assert (live_state(app), len(webhook.posts["k1"]), todos(minutes(app))) == (before, 1, BOTH_TODOS)
    report = command("runs", "shadow", "--days", 3650)
    assert "  - todo created: 搭建演示环境 · 林晓 · 2026-06-02\n" in report
    assert "readings 1, failed 0, same 1, only live 1, only candidate 0" in report


@ON_BOTH
def test_the_candidate_gets_the_live_prompt_though_the_ledger_has_moved_since(app, model):
    say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT, id="first")
    minutes(app)
    model.script = "??"
    say(app, "2026-06-01 10:00", "林晓", PROMISE, reply_to="first")
    minutes(app)
    model.script = careful
    minutes(app)
    live = [model.prompts[0], model.prompts[-1]]
    assert "暂定" in live[1] and "T1" in live[1]

    while work.run_next(app):
        pass
    assert model.prompts[-2:] == live
    assert [(run.request["same"], run.request["only_live"]) for run in shadows(app)] == [(1, 0), (1, 0)]


def test_a_candidate_prompt_goes_to_the_live_model_from_the_services_own_thread(make_app, model, tmp_path):
    (tmp_path / "minutes.txt").write_text("version: 9\n只输出JSON。", "utf-8")
    app, stopping = make_app(**model.env, GUANJIA_SHADOW_PROMPT_FOLDER=tmp_path), Event()
    make_group(app)
    two_tasks(app)
    minutes(app)
    with ThreadPoolExecutor() as pool:
        pool.submit(FEATURE.loops[0], app, stopping)
        try:
            (run,) = eventually(lambda: shadows(app))
        finally:
            stopping.set()
    assert run.request["candidate"].startswith("fake-model, prompt 9+")
    assert run.calls[0]["system"].startswith("只输出JSON。")


def test_the_job_holds_no_words_and_a_recalled_message_never_reaches_the_candidate(app, model):
    seq = say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT)
    minutes(app)
    with app.db.write() as session:
        (job,) = jobs.listed(session, State.WAITING, kind="shadow")
        hiding.hide(session, groups.load(app, "g"), seq, Hidden.RECALLED)

    assert json.dumps(job.payload, ensure_ascii=False).isascii()
    assert work.run_next(app) and (len(model.requests), shadows(app)) == (1, [])


@pytest.mark.parametrize("reply", ["??", FAILURES["no_balance"]["glm"]])
def test_a_failing_candidate_is_recorded_and_alarms_nobody(app, model, reply):
    two_tasks(app)
    minutes(app)
    before, model.script = live_state(app), reply
    assert work.run_next(app) and not work.run_next(app)
    assert live_state(app) == before and "failed 1" in command("runs", "shadow", "--days", 3650)


def test_a_hanging_candidate_does_not_hold_up_the_next_post(app, model, webhook):
    say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT)
    minutes(app)
    model.script = lambda prompt: HANG if len(model.requests) == 2 else careful(prompt)
    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(work.run_next, app)
        try:
            eventually(lambda: len(model.requests) == 2)
            say(app, "2026-06-01 09:10", "林晓", PROMISE)
            wake(app, "2026-06-01 18:00:01")
            assert "搭建演示环境" in webhook.posts["k1"][0] and not hanging.done()
        finally:
            model.stopping.set()


def test_without_a_candidate_there_is_no_job(make_app, model):
    app = make_app(**model.env)
    make_group(app)
    two_tasks(app)
    minutes(app)
    assert not work.run_next(app)


@pytest.mark.parametrize(
    ("setting", "error"),
    [
        ({"GUANJIA_MODEL": ""}, "needs GUANJIA_MODEL"),
        ({"GUANJIA_SHADOW_PROMPT_FOLDER": "nowhere"}, "holds no minutes.txt"),
        ({"GUANJIA_MODEL_CALLS": 2}, "3 or more"),
        ({"GUANJIA_DAILY_TOKENS": "lots"}, "daily_tokens"),
    ],
)
def test_settings_that_could_never_work_stop_the_start(make_app, model, setting, error):
    with pytest.raises(UserError, match=error):
        FEATURE.startups[0](make_app(**model.env | {"GUANJIA_SHADOW_MODEL": "candidate"} | setting))
