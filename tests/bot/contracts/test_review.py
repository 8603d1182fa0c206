import json

import pytest

from bot.contracts.review import review_unstored
from bot.documents.readers import read
from bot.model import ModelSettings
from bot.settings import Settings
from rules.contracts.cues import Field
from tests.bot.documents.support import CONTRACTS
from tests.fakes.model import FakeModel, error
from tests.support import guanjia

TEXT = """合作协议
甲方：青禾文化有限公司，收款卡号6222021001116245702
乙方：远帆科技有限公司
第一条 合同总价为50,000元（大写：伍万元整）。
第二条 东西做好以后，乙方亲自拿给甲方。
第三条 违约责任
乙方迟延的，每日支付0.3%的违约金。
"""
SILENT = dict.fromkeys(Field) | {"parties": "青禾文化有限公司"}


@pytest.fixture
def reviewed(monkeypatch):
    def review(reply, text=TEXT, **environment):
        with FakeModel(reply) as model:
            for name, value in (model.env | environment).items():
                monkeypatch.setenv(name, value)
            result = review_unstored(Settings.load(), ModelSettings.load(), "协议", read(text.encode())).json
        return result, model.prompts

    return review


def test_the_command_gives_quotations_and_the_mismatch_and_stores_nothing(tmp_path):
    result = json.loads(guanjia("contract", CONTRACTS / "办公设备采购合同.docx", "--json").stdout)
    assert (result["amount_mismatch"], result["fields"]["amount"]["where"]) == (True, "第二条")
    assert result["warnings"] == ["The amount in words (468,000) differs from the figure (486,000) in 第二条."]
    assert list(tmp_path.iterdir()) == []


def test_one_call_finds_a_clause_that_the_rules_missed_and_sees_no_card_number(reviewed):
    result, (prompt,) = reviewed(SILENT | {"delivery": "东西做好以后,……拿给甲方"})
    assert result["fields"]["delivery"] == {"quote": "第二条 东西做好以后，乙方亲自拿给甲方。", "where": "第二条"}
    assert (result["mode"], result["fields"]["renewal"]) == ("model", None)
    assert "6222021001116245702" not in prompt


@pytest.mark.parametrize("quote", ["每日支付3%的违约金", "每日支付03%的违约金", None, "违约"])
def test_an_altered_or_overlooked_clause_keeps_the_rules_quotation(reviewed, quote):
    result, _ = reviewed(SILENT | {"liability": quote, "disputes": "争议提交北京仲裁委员会。"})
    assert result["fields"]["liability"]["quote"] == "乙方迟延的，每日支付0.3%的违约金。"
    assert result["fields"]["disputes"] is None
    assert any("disputes is not in the file" in warning for warning in result["warnings"])


@pytest.mark.parametrize("reply", ["好的", {"amount": "总价一百万元"}, error(401, "bad key")])
def test_a_failed_call_falls_back_to_the_rules_without_a_second(reviewed, reply):
    result, prompts = reviewed(reply)
    assert (result["mode"], len(prompts), result["fields"]["amount"]["where"]) == ("rules", 1, "第一条")


def test_a_contract_beyond_the_window_still_takes_one_call_with_its_key_clauses(reviewed):
    text = TEXT + "附件一\n" + "乙方的工作人员须遵守现场的各项管理规定。\n" * 500 + "争议提交北京仲裁委员会仲裁。"
    result, (prompt,) = reviewed(SILENT, text, GUANJIA_MODEL_CONTEXT="2048")
    assert ("北京仲裁委员会" in prompt, "伍万元整" in prompt, len(prompt) < 1500) == (True, True, True)
    assert "GUANJIA_MODEL_CONTEXT" in result["warnings"][0]
