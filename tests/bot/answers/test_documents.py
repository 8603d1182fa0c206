"""Lookups that draw on documents, through the whole answering path."""

from bot.answers.pipeline import answer, request_from
from bot.documents import shelf
from rules.own import is_own_post
from tests.fakes.model import FakeModel
from tests.support import make_group, say

HANDBOOK = "# 差旅制度\n\n## 住宿\n\n一线城市住宿标准为每晚500元。\n\n## 交通\n\n高铁限二等座。\n".encode()
QUESTION = "一线城市住宿标准是多少"


def stocked(app):
    group = make_group(app)
    shelf.add(app, group, shelf.Upload.of("差旅.md", HANDBOOK))
    return group


def ask(app, group, text=QUESTION):
    return answer(app, group, request_from(app, group, "马骁", text)).json


def test_the_rules_cite_the_section_and_show_a_later_message_that_differs(app):
    group = stocked(app)
    say(app, "2026-06-02 09:00", "周岚", "通知：一线城市住宿标准从今天起改为每晚600元", id="m1")
    result = ask(app, group)

    assert (result["sources"], result["evidence"]) == (["差旅.md"], ["m1"])
    assert all(words in result["reply"] for words in ("住宿", "500元", "600元", "周岚"))
    assert is_own_post(result["reply"])
    assert ask(app, make_group(app, "other"))["status"] == "not_found"


def test_the_model_answers_from_a_passage_in_one_call_and_a_repeat_needs_none(make_app):
    reply = {"found": True, "answer": "每晚500元。", "msgs": [], "docs": [{"id": "D1", "quote": "住宿标准为每晚500元"}]}
    with FakeModel(reply) as model:
        app = make_app(**model.env)
        group = stocked(app)
        first, again = ask(app, group), ask(app, group)

    assert (first["mode"], first["sources"], len(model.requests)) == ("model", ["差旅.md"], 1)
    assert first["reply"].startswith("每晚500元。\n《差旅.md》")
    assert (again["reply"], again["sources"]) == (first["reply"], first["sources"])


def test_an_invented_quotation_gives_way_to_the_documents_own_words(make_app):
    reply = {"found": True, "answer": "每晚800元。", "docs": [{"id": "D1", "quote": "总监及以上每晚800元"}]}
    with FakeModel(reply) as model:
        app = make_app(**model.env)
        result = ask(app, stocked(app))

    assert result["mode"] == "rules"
    assert "500元" in result["reply"]
    assert "800" not in result["reply"]
