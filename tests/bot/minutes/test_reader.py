"""Reading with a model that works, fails and comes back."""

import itertools
import json
import re
from datetime import timedelta

import pytest

from bot import groups, intake
from bot.minutes.digest import digest
from bot.minutes.view import Period, make
from bot.runs import Run
from rules.messages import Incoming
from storage import runs
from tests.fakes.model import FAILURES, HANG, FakeModel, Reply
from tests.support import ON_BOTH, local, make_group, say

ASSIGNMENT = "@马骁 周五前把报价单发给客户"
PROMISE = "我明天把演示环境搭好"
TASKS = {"把报价单发给客户": ("给客户发报价单", "马骁", "周五前"), "把演示环境搭好": ("搭建演示环境", "林晓", "明天")}


def careful(prompt):
    """A model that finds the two tasks above among the new messages."""
    changes = []
    for line in prompt.partition("【新消息】")[2].splitlines():
        for quote, (text, owner, due) in TASKS.items():
            if quote in line:
                change = {"op": "todo", "id": f"N{len(changes) + 1}", "msgs": [int(re.match(r"\d+", line)[0])]}
                changes.append(change | {"quote": quote, "text": text, "owner": owner, "due": due})
    return {"changes": changes, "topics": []}


def written(prompt):
    return json.dumps(careful(prompt), ensure_ascii=False)


@pytest.fixture
def model():
    with FakeModel(careful) as fake:
        yield fake


@pytest.fixture
def app(make_app, model):
    app = make_app(**model.env, GUANJIA_MODEL_TIMEOUT=5)
    make_group(app)
    return app


def two_tasks(app):
    say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT)
    say(app, "2026-06-01 09:10", "林晓", PROMISE)


def minutes(app, until="2026-06-01 23:00"):
    return digest(app, groups.load(app, "g"), Period(local("2026-06-01"), local(until)))


def todos(result):
    return [(todo["number"], todo["task"], todo["owner"], todo["due"]) for todo in result.json["todos"]]


BOTH_TODOS = [(1, "给客户发报价单", "马骁", "2026-06-05"), (2, "搭建演示环境", "林晓", "2026-06-02")]


@ON_BOTH
def test_one_call_reads_the_day_and_a_second_run_needs_none(app, model):
    two_tasks(app)
    first, second = minutes(app), minutes(app)

    assert todos(first) == todos(second) == BOTH_TODOS
    assert (first.json["mode"], second.json["mode"], len(model.requests)) == ("model", "model", 1)
    assert "规则模式" not in first.post.text
    with app.db.read() as session:
        run = runs.get(session, first.json["request_id"])
    (call,) = run.calls
    assert (call["model"], call["user"], run.output) == ("fake-model", model.prompts[0], first.post.text)
    assert call["prompt_version"] and "报价单" in call["reply"] and run.prompt_tokens > 0


def test_a_key_without_a_named_model_sends_nothing(make_app, model):
    app = make_app(**model.env | {"GUANJIA_MODEL": ""})
    make_group(app)
    two_tasks(app)
    assert "（规则模式）" in minutes(app).post.text
    assert not model.requests


@pytest.mark.parametrize(
    "wrap",
    [
        "```json\n{}\n```".format,
        "<think>先找待办</think>{}".format,
        lambda text: text.replace("给客户发报价单", '给客户发"报价单"'),
    ],
)
def test_a_reply_in_a_fence_after_thinking_or_with_a_bare_quote_is_used(app, model, wrap):
    model.script = lambda prompt: wrap(written(prompt))
    two_tasks(app)
    result = minutes(app)
    assert (result.json["mode"], len(result.json["todos"]), len(model.requests)) == ("model", 2, 1)


def test_a_reply_cut_mid_item_keeps_the_sound_item_and_admits_the_loss(app, model):
    model.script = lambda prompt: Reply(written(prompt).partition("搭建演")[0], "length")
    two_tasks(app)
    result = minutes(app)

    assert BOTH_TODOS[0] in todos(result)
    assert "回复不完整" in result.post.text
    assert any("cut off" in warning for warning in result.json["warnings"])


def test_rubbish_is_retried_once(app, model):
    steps = iter(["好的，我来总结一下"])
    model.script = lambda prompt: next(steps, None) or careful(prompt)
    two_tasks(app)
    assert todos(minutes(app)) == BOTH_TODOS
    assert len(model.requests) == 2


@ON_BOTH
@pytest.mark.parametrize(
    "failure", ["胡言乱语", HANG, FAILURES["no_balance"]["deepseek"]], ids=["rubbish", "hang", "402"]
)
def test_the_rules_stand_in_and_nothing_is_doubled_when_the_model_is_back(make_app, app, model, failure):
    model.script = failure
    two_tasks(app)
    away = minutes(make_app(GUANJIA_MODEL_TIMEOUT=1) if failure is HANG else app)
    assert away.json["mode"] == "rules"
    assert "模型暂不可用，本期为规则模式" in away.post.text
    assert [(todo[0], todo[2]) for todo in todos(away)] == [(1, "马骁"), (2, "林晓")]

    model.script = careful
    back = minutes(app, "2026-06-02 18:00")
    assert (back.json["mode"], todos(back)) == ("model", BOTH_TODOS)


def test_the_model_can_withdraw_a_provisional_todo_and_its_number_is_not_used_again(app, model):
    model.script = "胡言乱语"
    say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT)
    minutes(app)
    model.script = {"changes": [{"op": "drop", "id": "T1", "msgs": [1], "quote": "报价单"}]}
    assert todos(minutes(app)) == []

    model.script = careful
    say(app, "2026-06-01 23:10", "林晓", PROMISE)
    assert todos(minutes(app, "2026-06-01 23:30")) == [BOTH_TODOS[1]]


def test_a_day_that_the_model_never_manages_does_not_block_the_next(app, model):
    model.script = lambda prompt: "胡言乱语" if "报价单" in prompt.partition("【新消息】")[2] else careful(prompt)
    say(app, "2026-06-01 09:00", "周岚", ASSIGNMENT)
    minutes(app)
    say(app, "2026-06-02 09:00", "林晓", PROMISE)
    result = digest(app, groups.load(app, "g"), Period(local("2026-06-02"), local("2026-06-02 18:00")))

    assert result.json["mode"] == "model"
    assert todos(result)[1] == (2, "搭建演示环境", "林晓", "2026-06-03")


def chatter(count, first, last):
    texts = [first, *(f"第{number}车货到了{number % 7 + 1}号库" for number in range(count - 2)), last]
    senders = ["周岚", *["马骁"] * (count - 2), "林晓"]
    start = local("2026-06-01 08:00")
    return [
        Incoming(start + timedelta(seconds=10 * number), sender, text, id=f"m{number + 1}")
        for number, (sender, text) in enumerate(zip(senders, texts, strict=True))
    ]


def test_a_message_that_moderation_refuses_is_left_to_the_rules_for_good(app, model):
    model.moderation = "第15车"
    intake.import_messages(app, groups.load(app, "g"), chatter(30, ASSIGNMENT, PROMISE))
    result = minutes(app)
    assert todos(result) == BOTH_TODOS
    assert "其中 1 条模型未能处理" in result.post.text
    assert any("message m17" in warning for warning in result.json["warnings"])

    model.requests.clear()
    say(app, "2026-06-02 09:00", "马骁", "今天去客户那边")
    assert minutes(app, "2026-06-02 18:00").json["warnings"] == []
    assert len(model.requests) == 1


def test_a_provider_with_a_lower_output_cap_still_reads(app, model):
    model.max_tokens = 4096
    two_tasks(app)
    assert todos(minutes(app)) == BOTH_TODOS


def test_a_day_beyond_the_window_with_one_timeout_loses_no_message(make_app, app, model):
    calls = itertools.count()
    model.context = 8000
    model.script = lambda prompt: HANG if next(calls) == 2 else careful(prompt)
    app = make_app(GUANJIA_MODEL_TIMEOUT=3)
    intake.import_messages(app, groups.load(app, "g"), chatter(3000, ASSIGNMENT, PROMISE))
    result = minutes(app)

    assert [(todo[1], todo[2]) for todo in todos(result)] == [("给客户发报价单", "马骁"), ("搭建演示环境", "林晓")]
    assert set(result.minutes.readers) == {"model", "rules"}
    assert sum(result.minutes.readers.values()) == 3000


def test_somebody_who_is_waiting_waits_for_two_calls_at_most(app, model):
    group = groups.load(app, "g")
    intake.import_messages(app, group, chatter(1500, ASSIGNMENT, PROMISE))
    result = make(Run(app, group, "answer"), Period(local("2026-06-01"), local("2026-06-01 23:00")), hurry=60)

    assert len(model.requests) == 2
    assert [result.roster.name(item.owner) for item in result.items] == ["马骁", "林晓"]


def test_invented_todos_are_not_posted(app, model):
    todo = {"op": "todo", "quote": "早", "text": "给客户发报价单", "owner": "马骁"}
    model.script = {"changes": [todo | {"id": "N1", "msgs": [1]}, todo | {"id": "N2", "msgs": [999]}]}
    say(app, "2026-06-01 09:00", "马骁", "早")
    result = minutes(app)

    assert (todos(result), result.minutes.eventful) == ([], False)
    assert len(result.json["warnings"]) >= 2


@ON_BOTH
def test_a_reading_is_void_if_another_process_read_the_same_messages_meanwhile(make_app, app, model):
    other = make_app(GUANJIA_MODEL="")

    def overtaken(prompt):
        minutes(other)
        return careful(prompt)

    model.script = overtaken
    two_tasks(app)
    assert [todo[0] for todo in todos(minutes(app))] == [1, 2]


def test_card_numbers_reach_neither_the_model_nor_the_post(app, model):
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把货款打到6222021234567890128")
    model.script = "胡言乱语"
    result = minutes(app)
    assert "货款" in result.post.text
    assert "1234567890" not in result.post.text + model.prompts[0] + json.dumps(result.json)


def test_history_beyond_thirty_days_is_read_only_when_its_period_is_asked_for(app, model):
    group = groups.load(app, "g")
    intake.import_messages(app, group, [Incoming(local("2026-03-02 09:00"), "周岚", ASSIGNMENT)])
    assert (todos(minutes(app)), model.requests) == ([], [])

    march = digest(app, group, Period(local("2026-03-01"), local("2026-03-31")))
    assert todos(march) == [(1, "给客户发报价单", "马骁", "2026-03-06")]
