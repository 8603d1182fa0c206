"""A group's daily token budget."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from bot import groups
from bot.delivery import alerts
from bot.guards.budget import Budget
from bot.guards.settings import LimitError
from bot.minutes.reader import catch_up
from bot.runs import Run
from storage import messages
from storage.tables.messages import Reader
from tests.bot.commands.support import tell
from tests.bot.minutes.test_reader import ASSIGNMENT, PROMISE, minutes, two_tasks
from tests.fakes.model import FAILURES, HANG
from tests.support import ON_BOTH, local, make_group, say, wake


def spent(app, group="g"):
    with app.db.read() as session:
        return Budget(app, groups.load(app, group)).spent(session)


@ON_BOTH
def test_past_its_budget_a_group_gets_the_rules_until_midnight_and_the_administrator_is_told(make_app, model, webhook):
    app = make_app(**model.env)
    make_group(app, daily_tokens=100, alerts=[webhook.destination()])
    say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT)
    first = minutes(app)
    assert spent(app) == first.run.usage["prompt_tokens"] + first.run.usage["completion_tokens"]

    say(app, "2026-06-01 09:10", "林晓", PROMISE)
    second, answer = minutes(app), tell(app, "周岚", "报价单进展怎么样了")
    wake(app)
    assert (len(second.json["todos"]), len(model.requests)) == (2, 1)
    assert "规则模式" in second.post.text and "规则模式" in answer and "daily budget" in second.json["warnings"][0]
    (told,) = webhook.posts["k1"]
    assert "每日上限（100 tokens）" in told and "失败" not in told

    app.clock.set("2026-06-02 00:01")
    assert "规则模式" not in tell(app, "周岚", "报价单进展怎么样了")


def test_the_default_applies_to_each_group_apart_and_a_groups_own_budget_outranks_it(make_app, model):
    app = make_app(**model.env, GUANJIA_DAILY_TOKENS=100)
    for name, own in {"a": None, "b": None, "rich": 100_000, "none": 0}.items():
        group, calls = make_group(app, name, daily_tokens=own), len(model.requests)
        for text in (ASSIGNMENT, PROMISE):
            say(app, "2026-06-01 09:00", "周岚", text, group=name)
            catch_up(Run(app, group, "todos"), group.now(app))  # a run that nobody saves
        assert len(model.requests) - calls == {"rich": 2, "none": 0}.get(name, 1)
    assert sorted(alert.group_id for alert in alerts.recent(app)) == ["a", "b"]


@pytest.mark.parametrize(("reply", "billed"), [("??", True), (HANG, True), (FAILURES["no_balance"]["glm"], False)])
def test_a_failed_call_counts_unless_the_provider_turned_it_away(make_app, model, reply, billed):
    app = make_app(**model.env, GUANJIA_MODEL_TIMEOUT=0.5 if reply is HANG else 60)
    make_group(app)
    two_tasks(app)
    model.script = reply
    assert minutes(app).json["mode"] == "rules"
    assert spent(app) > 500 if billed else spent(app) == 0


@ON_BOTH
def test_calls_that_start_together_cannot_all_take_the_last_of_the_budget(make_app):
    apps = [make_app(), make_app()]
    group = make_group(apps[0], daily_tokens=250)

    def reserve(app):
        with suppress(LimitError):
            Budget(app, group).reserve(100)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(reserve, apps * 4))
    assert spent(apps[0]) == 300


def test_a_backlog_larger_than_the_budget_is_reread_bit_by_bit_and_never_starves_new_messages(make_app, model):
    app = make_app(**model.env)
    make_group(app, daily_tokens=0)
    for minute in range(40):
        say(app, f"2026-06-01 09:{minute:02}", "马骁", f"第{minute}批货的情况：" + "仓库那边还在清点数量，" * 20)
    minutes(app)
    group, backlog = make_group(app, daily_tokens=9000), [40]

    for day in ("2026-06-02", "2026-06-03"):
        say(app, f"{day} 09:00", "林晓", PROMISE)
        minutes(app, f"{day} 23:00")
        with app.db.read() as session:
            assert messages.readers(session, group, local(day), local(f"{day} 23:00")) == {Reader.MODEL: 1}
            backlog.append(messages.readers(session, group, local("2026-06-01"), local(day))[Reader.RULES])
    assert backlog[0] > backlog[1] > backlog[2] and not alerts.recent(app)
