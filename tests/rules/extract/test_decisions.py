import pytest

from rules.ledger import Kind, Status
from tests.rules.extract.chats import chat, items, only


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["周岚: 那就这样，供应商选华丰，账期45天"], "供应商选华丰，账期45天"),
        (["周岚: 最近太乱了 定个规矩 超过五千的采购必须我签字"], "超过五千的采购必须周岚签字"),
        (["周岚: 以后周报一律周五交"], "以后周报一律周五交"),
        (["马骁: 建议晨会改成隔天开", "周岚: 同意"], "晨会改成隔天开"),
        (["周岚: 团建预算人均500", "周岚: 就这么定"], "团建预算人均500"),
    ],
)
def test_what_is_settled_is_kept_in_the_speakers_words(lines, text):
    assert [item.text for item in items(chat(*lines), Kind.DECISION) if item.status is Status.OPEN] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "年会是不是定在18号了？",
        "年会地点还没决定",
        "听说年会定在三亚",
        "要不年会就定三亚",
        "我把闹钟改到7点了",
        "年会就定在月球🐶",
    ],
)
def test_a_question_a_rumour_or_a_proposal_is_no_decision(text):
    assert items(chat(f"马骁: {text}"), Kind.DECISION) == []


def test_a_change_overturns_only_the_decision_on_its_subject():
    made = items(chat("周岚: 年会定在1月18号", "周岚: 供应商就选华丰", "+周岚: 原定日期作废，年会改到1月25号"))
    assert [item.status for item in made] == [Status.OVERTURNED, Status.OPEN, Status.OPEN]


def test_a_restated_decision_stays_one():
    assert only(Kind.DECISION, "周岚: 年会场地定在江湾酒店", "+李梅: 年会场地定在江湾酒店").evidence == (1, 2)
