"""`guanjia eval`."""

import json
import re
import shutil
import threading
from datetime import date

import pytest

from bot.errors import UserError
from bot.evaluation.labels import load_chat
from bot.evaluation.plain import plain_post
from bot.evaluation.setups import Setup
from tests.bot.evaluation.support import GOLD, QUOTATION, command, evaluated, reader, write_chat
from tests.fakes.model import FAILURES, FakeModel
from tests.support import DATA, guanjia


@pytest.fixture
def chat(tmp_path):
    return write_chat(tmp_path / "data" / "sales")


@pytest.fixture
def model(monkeypatch):
    with FakeModel(reader) as fake:
        for name, value in fake.env.items():
            monkeypatch.setenv(name, value)
        yield fake


def test_a_folder_is_scored_part_by_part_and_its_failures_are_named(chat):
    routes = [{"text": "今天的纪要", "route": "minutes"}, {"text": "我的待办", "route": "lookup"}]
    (chat.parent / "routes.jsonl").write_text("\n".join(map(json.dumps, routes)) + "\n\n", "utf-8-sig")
    time = {"text": "明天交", "now": "2026-06-01T09:00", "accept": [{"start": "2026-06-02"}]}
    (chat.parent / "times-work.jsonl").write_text(json.dumps(time))
    text = command("eval", chat.parent, "--failures")

    for row in (
        "todo F1 +1.000",
        "request pass rate +1.000",
        "route accuracy +0.500",
        "misroutes +1",
        "time accuracy +1",
    ):
        assert re.search(f"^{row}", text, re.MULTILINE), row
    assert "routes.jsonl: wrong route: 我的待办: todos, not lookup" in text
    assert "todo F1" not in command("eval", chat.parent, "--only", "routes,times")


def test_a_model_is_asked_once_a_day_or_once_for_the_whole(chat, model):
    (daily,), (whole,) = evaluated(chat), evaluated(chat, "--whole", "--only", "minutes")
    figures = daily["figures"]

    assert (figures["todo F1"], figures["request pass rate"], daily["fallbacks"]) == (1, 1, [])
    assert (figures["minutes: calls"], figures["requests: calls"], whole["figures"]["minutes: calls"]) == (2, 1, 1)
    assert 0 < figures["minutes: tokens outside the prefix"] < figures["minutes: prompt tokens"] / 2


def test_a_comparison_lists_what_only_one_side_gets_wrong(chat, model):
    model.script = lambda prompt: {"changes": []} if "演示环境" in prompt else reader(prompt)
    text = command("eval", chat, "--against", "rules", "--only", "minutes")

    assert re.search(r"todo recall +0.500 \(1/2\) +1.000 \(2/2\)", text)
    assert text.endswith("Only current fails (1):\n  sales: missed todo [m2]: 搭演示环境\n")


def test_each_side_has_its_own_model_and_prompts(chat, model, tmp_path):
    (tmp_path / "minutes.txt").write_text("version: 9\n只输出JSON。", "utf-8")
    command("eval", chat, "--whole", "--only", "minutes", "--against", f"model=small,prompts={tmp_path}")
    sent = {request.json["model"]: request.json["messages"][0]["content"] for request in model.requests}
    assert {name: system.startswith("只输出JSON。") for name, system in sent.items()} == {
        "fake-model": False,
        "small": True,
    }


def test_a_fall_back_to_the_rules_is_never_passed_off_as_the_models_score(chat, model):
    model.script = FAILURES["no_balance"]["deepseek"]
    text = command("eval", chat)

    assert "WARNING: not all of current is the model's work" in text
    assert "sales: in the end the rules had read 2 of 2 messages" in text
    assert "sales: the rules answered r1" in text and "no balance" in text


def test_a_day_that_the_model_made_up_for_later_is_still_reported(chat, model):
    model.script = lambda prompt: "??" if len(model.requests) <= 2 else reader(prompt)
    (result,) = evaluated(chat, "--only", "minutes")
    assert [note.partition(" messages")[0] for note in result["fallbacks"]] == [
        "sales: on 2026-06-01 the rules had read 1 of 1"
    ]


def test_the_plain_prompt_is_scored_unchecked_and_its_inventions_are_counted(chat, model):
    model.script = {"todos": [QUOTATION | {"task": "发88万的报价单", "evidence": "m1"}, "junk"], "topics": None}
    plain, rules = evaluated(chat, "--using", "plain", "--against", "rules")

    assert [plain["figures"][name] for name in ("todo recall", "invented facts", "minutes: calls")] == [0.5, 1, 1]
    assert [failure["kind"] for failure in plain["fails_alone"]] == ["missed todo", "invented fact"]
    assert rules["fails_alone"] == [] and "m2 09:10 林晓：我明天把演示环境搭好" in model.prompts[0]


def test_the_plain_post_sees_nothing_after_its_day(chat, model):
    model.script = "6月1日纪要\n"
    assert plain_post(Setup.parse(), load_chat(chat, "Asia/Shanghai"), date(2026, 6, 1)) == "6月1日纪要"
    assert "报价单" in model.prompts[0] and "演示环境" not in model.prompts[0]
    assert "response_format" not in model.requests[0].json


def test_chats_are_read_at_the_same_time(chat, model):
    write_chat(chat.with_name("second"))
    both = threading.Barrier(2, timeout=60)
    model.script = lambda prompt: (both.wait(), reader(prompt))[1]
    (result,) = evaluated(chat.parent, "--jobs", 2, "--only", "minutes")
    assert (result["counts"]["todo recall"], result["fallbacks"]) == ({"hits": 4, "total": 4}, [])


def test_two_processes_send_the_very_same_prompts(chat, model):
    for seed in "12":
        assert guanjia("eval", chat, "--against", "plain", env={"PYTHONHASHSEED": seed}).returncode == 0
    bodies = [request.body for request in model.requests]
    assert sorted(bodies[: len(bodies) // 2]) == sorted(bodies[len(bodies) // 2 :]) != []


def test_a_contract_that_the_rules_read_instead_is_reported(tmp_path, model):
    shutil.copytree(DATA / "tuning" / "documents" / "contracts", tmp_path / "data" / "contracts")
    model.script = "??"
    (result,) = evaluated(tmp_path / "data")
    assert (result["figures"]["contracts: calls"], len(result["fallbacks"])) == (3, 3)
    assert result["counts"]["contract fields"]["total"] == 24


def with_todo(**fields):
    return json.dumps({"todos": [GOLD["todos"][0] | fields]})


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("gold.json", None, "Cannot read .*gold.json"),
        ("group.toml", None, "Cannot read .*group.toml"),
        ("chat.jsonl", None, "Cannot read .*chat.jsonl"),
        ("gold.json", "{", "gold.json is not JSON"),
        ("gold.json", "[]", "gold.json must be a JSON object"),
        ("gold.json", '{"todo": []}', "gold.json: todo: no such key"),
        ("gold.json", with_todo(key="报价单"), r"gold.json: todos\.0\.key"),
        ("gold.json", with_todo(due="周五"), r"gold.json: todos\.0\.due"),
        ("gold.json", with_todo(evidence=["m7"]), r"gold.json: todos\.0\.evidence: chat.jsonl has no message m7"),
        ("gold.json", json.dumps({"requests": GOLD["requests"]}), "gold.json: now"),
        ("routes.jsonl", '\n{"text": "x", "route": "y"}', "routes.jsonl, line 2: route"),
        ("times.jsonl", '{"text": "x", "accept": []}', "times.jsonl, line 1: now"),
        ("expected.json", '{"a.txt": {"must": {}, "absent": []}}', "expected.json, a.txt: amount_mismatch"),
        ("questions.json", "{}", "questions.json must be a JSON list"),
    ],
)
def test_a_bad_label_file_is_named_with_its_field_before_any_call(chat, model, name, content, error):
    if content is None:
        (chat / name).unlink()
    else:
        (chat / name).write_text(content)
    with pytest.raises(UserError, match=error):
        command("eval", chat)
    assert not model.requests


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("plain", "needs a model"),
        ("model=", "no configuration"),
        ("gpt", "no configuration"),
        ("prompts=x", "x is not"),
    ],
)
def test_a_configuration_that_cannot_run_is_refused(name, error):
    with pytest.raises(UserError, match=error):
        Setup.parse(name)


def test_a_folder_without_labels_is_an_error_and_not_a_perfect_score(tmp_path):
    with pytest.raises(UserError, match="holds no labelled data"):
        command("eval", tmp_path)
