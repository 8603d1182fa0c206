import json

from bot.answers.request import Reply
from bot.delivery.post import Post
from bot.documents.lookup import consult
from bot.evaluation.documents import score_contracts, score_handbook
from bot.model import ModelSettings
from bot.settings import Settings
from tests.bot.documents.support import CONTRACTS, HANDBOOK


def from_documents(app, group, asker, text):
    reply = consult(app, group, text, group.now(app)).joined(Reply(Post.of(""), "lookup", "not_found"))
    return {"reply": reply.post.text, "status": reply.status, "sources": reply.sources}


def test_the_rules_read_the_tuning_contracts():
    assert score_contracts(CONTRACTS, Settings.load(), ModelSettings.load()).failures == []


def test_the_rules_answer_the_tuning_handbook():
    figures = score_handbook(HANDBOOK, Settings.load(), ModelSettings.load(), from_documents).figures()
    assert figures["handbook questions"] >= 0.9


def test_a_wrong_field_a_false_one_and_a_missed_mismatch_each_cost(tmp_path):
    (tmp_path / "a.txt").write_text("合同总价为100元。\n争议由法院管辖。", encoding="utf-8")
    labels = {"must": {"amount": ["200元"]}, "absent": ["disputes", "term"], "amount_mismatch": True}
    (tmp_path / "expected.json").write_text(json.dumps({"a.txt": labels}))
    figures = score_contracts(tmp_path, Settings.load(), ModelSettings.load()).figures()
    assert figures == {"contract fields": 1 / 3, "quotations in the file": 1, "amount checks": 0}
