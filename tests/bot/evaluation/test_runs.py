"""`guanjia runs`, and what becomes of a correction."""

import json
from contextlib import closing
from sqlite3 import connect

import pytest

from bot import groups
from bot.commands.edits import Actor, edit
from bot.errors import UserError
from bot.minutes.reader import catch_up
from bot.runs import Run
from rules.ledger import Action, Key, Kind
from tests.bot.commands.support import member, tell
from tests.bot.evaluation.support import command, evaluated
from tests.bot.minutes.test_reader import ASSIGNMENT, careful, minutes, todos, two_tasks
from tests.fakes.model import FAILURES, KEY, FakeModel
from tests.support import ON_BOTH, make_group, say

ALL_TIME = ("--days", 3650)


@pytest.fixture
def model():
    with FakeModel(careful) as fake:
        yield fake


@pytest.fixture
def run_id(make_app, model):
    app = make_app(**model.env)
    make_group(app)
    two_tasks(app)
    return minutes(app).run.id


def correct(app, number, action, **new):
    edit(app, groups.load(app, "g"), Actor.administrator(), Key(Kind.TODO, number), action, **new)


def dump(tmp_path):
    with closing(connect(tmp_path / "guanjia.db")) as database:
        return list(database.iterdump())


@ON_BOTH
def test_a_run_is_listed_and_shown_with_its_prompt_reply_and_output(run_id, model):
    (listed,) = json.loads(command("runs", "list", "--group", "g", "--json"))
    shown = command("runs", "show", run_id)

    assert (listed["request_id"], listed["mode"], listed["calls"]) == (run_id, "model", 1)
    assert model.prompts[0] in shown and '"op": "todo"' in shown and "负责人：马骁" in shown and KEY not in shown
    assert json.loads(command("runs", "show", run_id, "--json"))["calls"][0]["user"] == model.prompts[0]
    assert f"{run_id}\t2026-06-01T09:10:00\tg\tminutes" in command("runs", "list")


def test_a_replay_shows_the_difference_and_changes_nothing(run_id, model, tmp_path):
    before = dump(tmp_path)
    assert "The reply is the same." in command("runs", "replay", run_id)
    model.script = lambda prompt: {"changes": careful(prompt)["changes"][:1]}
    lines = command("runs", "replay", run_id, "--model", "small").splitlines()

    assert lines[1].startswith("+++ replay: small")
    assert ["搭建演示环境" in line for line in lines[2:] if line[0] in "+-"] == [True]
    assert model.requests[2].json["messages"] == model.requests[0].json["messages"]
    assert dump(tmp_path) == before


def test_a_replay_with_other_instructions_keeps_the_roster_and_the_messages(run_id, model, tmp_path, monkeypatch):
    (tmp_path / "minutes.txt").write_text("version: 9\n只输出JSON。", "utf-8")
    command("runs", "replay", run_id, "--prompts", tmp_path)
    monkeypatch.setenv("GUANJIA_PROMPT_FOLDER", str(tmp_path))
    command("runs", "replay", run_id, "--current")

    for request in model.requests[1:]:
        assert request.json["messages"][0]["content"].startswith("只输出JSON。\n【成员】周岚")
    assert model.prompts == model.prompts[:1] * 3


def test_what_cannot_be_shown_or_replayed_says_why(run_id, model, monkeypatch):
    model.script = FAILURES["no_balance"]["deepseek"]
    for arguments, error in [
        (("show", "nope"), "There is no run 'nope'"),
        (("list", "--group", "nope"), "There is no group"),
        (("replay", run_id, "--prompts", "."), "holds no minutes.txt"),
        (("replay", run_id), "no balance"),
    ]:
        with pytest.raises(UserError, match=error):
            command("runs", *arguments)
    monkeypatch.delenv("GUANJIA_MODEL")
    with pytest.raises(UserError, match="needs a model"):
        command("runs", "replay", run_id)


@ON_BOTH
def test_the_correction_rate_counts_outputs_and_not_receipts_or_retractions(app):
    make_group(app)
    two_tasks(app)
    minutes(app)
    correct(app, 1, Action.WITHDRAWN)
    correct(app, 2, Action.WITHDRAWN)
    for text in ("我的待办", "不对", "撤销"):
        tell(app, "马骁", text)
    text = command("runs", "feedback", *ALL_TIME)

    assert "wrong\t管理员 (console)\ttodo 1\t不是待办" in text and "马骁 (chat)" not in text
    assert "minutes by rules: 100.0% (1 of 1 runs)" in text and "all: 50.0% (1 of 2 runs)" in text


def test_a_correction_is_kept_even_if_the_reading_showed_nothing(app):
    group = make_group(app)
    two_tasks(app)
    catch_up(Run(app, group, "todos"), group.now(app))
    correct(app, 1, Action.WITHDRAWN)
    assert "todos by rules: 100.0%" in command("runs", "feedback", *ALL_TIME)


@ON_BOTH
def test_exported_corrections_fail_where_people_corrected_and_nowhere_else(app, webhook, tmp_path):
    make_group(app, destinations=[webhook.destination("secret")])
    two_tasks(app)
    say(app, "2026-06-01 09:20", "周岚", "@林晓 周三前整理一下验收报告")
    minutes(app)
    correct(app, 1, Action.REASSIGNED, owner=member(app, "林晓").id)
    correct(app, 2, Action.WITHDRAWN)
    tell(app, "马骁", "验收报告进展怎么样了")
    tell(app, "马骁", "不对")
    command("runs", "export", tmp_path / "cases", *ALL_TIME)
    (result,) = evaluated(tmp_path / "cases")

    assert sorted(failure["kind"] for failure in result["failures"]) == ["extra todo", "failed request", "wrong owner"]
    assert (result["counts"]["todo recall"], result["figures"]["due"]) == ({"hits": 1, "total": 1}, None)
    assert not any("secret" in path.read_text("utf-8") for path in tmp_path.glob("cases/*/*"))


def test_a_second_export_keeps_labels_that_somebody_has_improved(app, tmp_path):
    make_group(app)
    two_tasks(app)
    gold = tmp_path / "cases" / minutes(app).run.id / "gold.json"
    correct(app, 1, Action.REWORDED, text="把报价单发给泊远")
    command("runs", "export", tmp_path / "cases", *ALL_TIME)
    assert "泊远" in json.loads(gold.read_bytes())["todos"][0]["key"]

    gold.write_text("{}")
    command("runs", "export", tmp_path / "cases", *ALL_TIME)
    assert gold.read_text() == "{}"


@pytest.mark.parametrize("again", ["reread", "2026-06-01 15:00", "2026-06-03 09:00", "2026-06-22 09:00"])
@pytest.mark.parametrize(
    ("first", "then"), [("rules", "rules"), ("rules", "model"), ("model", "model"), ("model", "rules")]
)
def test_a_rejected_todo_does_not_come_back(make_app, model, first, then, again):
    environments = {"rules": {"GUANJIA_MODEL": ""}, "model": model.env}
    app = make_app(**environments[first])
    make_group(app)
    two_tasks(app)
    minutes(app)
    app.clock.set("2026-06-01 12:00")
    correct(app, 1, Action.WITHDRAWN)

    app = make_app(**environments[then])
    if again != "reread":
        say(app, again, "周岚", ASSIGNMENT)
    assert [owner for _, _, owner, _ in todos(minutes(app, "2026-06-22 23:00"))] == ["林晓"]


def test_a_rejection_outlasts_another_wording_but_not_another_owner(make_app, model, run_id):
    app = make_app()
    app.clock.set("2026-06-01 12:00")
    correct(app, 1, Action.WITHDRAWN)
    model.script = lambda prompt: {"changes": [careful(prompt)["changes"][0] | {"text": "向客户发送报价单"}]}
    say(app, "2026-06-02 09:00", "周岚", ASSIGNMENT)
    assert len(todos(minutes(app, "2026-06-02 23:00"))) == 1

    app = make_app(GUANJIA_MODEL="")
    say(app, "2026-06-03 09:00", "周岚", ASSIGNMENT.replace("马骁", "林晓"))
    assert [owner for _, _, owner, _ in todos(minutes(app, "2026-06-03 23:00"))] == ["林晓", "林晓"]
