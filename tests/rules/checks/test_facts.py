import pytest

from rules.checks import unsupported
from tests.prompts.talk import ROSTER, chat


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("给到四十二万", "报价42万"),
        ("报价42万", "报价420,000元"),
        ("给到42", "报价42万"),
        ("预算3万5", "预算3.5万"),
        ("两万四千六一吨", "每吨24600元"),
        ("一千零五件", "1005件"),
        ("月薪12k", "月薪1.2万"),
        ("八五折", "8.5折"),
        ("一本省八毛", "每本节省0.8元"),
        ("能装一百八", "可装180千瓦"),
        ("统一到27号关账", "统一于6月27日关账"),
        ("二月的单子，六成是老客", "二月六成订单来自老客"),
        ("刷到1米8", "高度1.8米"),
        ("税率六个点", "税率6%"),
        ("要一个半小时", "需要1.5小时"),
        ("數量１２０箱", "数量120箱"),
        ("小马去", "马骁去"),
        ("立群去", "陈立群去"),
        ("老陈去", "陈立群去"),
        ("我去", "周岚去"),
        ("周五交", "6月5日交"),
        ("6月12号交", "下周五交"),
        ("晚上6点半以后", "18:30以后"),
        ("见 https://a.example.com/x。", "见https://a.example.com/x，请查收"),
        ("大家一起看看", "两人一起，十分顺利，万一不行再说"),
        ("先订票再订房", "1. 订票 2. 订房"),
    ],
)
def test_a_fact_may_be_reworded(said, written):
    assert unsupported(written, chat(f"周岚: {said}"), ROSTER) == []


@pytest.mark.parametrize(
    ("said", "written", "fact"),
    [
        ("报价42万", "报价24万", "24万"),
        ("报价42万", "报价42元", "42"),
        ("报价11.5万", "报价115万", "115万"),
        ("试用14天", "试用二十一天", "二十一"),
        ("小马去", "许静去", "许静"),
        ("客户同意了", "客户刘经理同意了", "刘经理"),
        ("周五交", "周四交", "周四"),
        ("周五交", "下周五交", "下周五"),
        ("周五交", "6月6日交", "6月6日"),
        ("周五下午3点开会", "周五下午4点开会", "周五下午4点"),
        ("见 https://a.example.com/x1", "见 https://a.example.com/x", "https://a.example.com/x"),
        ("见网盘", "见 pan.example.com", "pan.example.com"),
        ("见 https://a.example.com/500", "共500件", "500"),
    ],
)
def test_a_changed_or_invented_fact_is_named(said, written, fact):
    assert unsupported(written, chat(f"周岚: {said}"), ROSTER) == [fact]


def test_no_messages_support_no_fact():
    assert unsupported("马骁周五付3万", [], ROSTER) == ["马骁", "周五", "3万"]
