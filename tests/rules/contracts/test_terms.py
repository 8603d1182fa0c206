from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rules.contracts.money import sums
from rules.contracts.terms import Reading, is_contract
from rules.passages.blocks import Block, row

TOTAL = "第一条 合同总价为100,000元（大写：壹拾万元整）。"


def blocks(*lines):
    return [row(line, opens=False) if isinstance(line, tuple) else Block(line) for line in ("服务合同", *lines)]


def terms(*lines):
    return Reading(blocks(*lines)).terms()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("壹佰零伍万零叁佰元整", "1050300"),
        ("拾万元", "100000"),
        ("壹亿贰仟万圆整", "120000000"),
        ("玖仟捌佰元零伍角陆分", "9800.56"),
        ("十八万元", "180000"),
        ("45.8万元", "458000"),
        ("¥ 1,260,000.50", "1260000.5"),
    ],
)
def test_a_sum_is_read_however_it_is_written(text, value):
    assert [item.value for item in sums(text)] == [Decimal(value)]


@pytest.mark.parametrize(
    ("lines", "where"),
    [
        (["第十二条 争议解决", "由甲方所在地法院管辖。"], "第十二条"),
        (["七、其他", "1、一式两份。", "2、争议由甲方所在地法院管辖。"], "第七条第2项"),
        (["第三章 附则", "第9条 争议由甲方所在地法院管辖。"], "第9条"),
        (["8 其他", "8.1 一式两份。", "8.2 争议由甲方所在地法院管辖。"], "第8.2条"),
        (["其他事项", "双方如果发生争议，协商不成的，由甲方所在地法院管辖。"], "“其他事项”部分"),
        (["一式两份。", "争议由甲方所在地法院管辖。"], "第2段"),
    ],
)
def test_a_quotation_has_its_clause_number_in_any_numbering(lines, where):
    disputes = terms(*lines).fields["disputes"]
    assert (disputes.where, disputes.quote) == (where, lines[-1])


@pytest.mark.parametrize(
    "lines",
    [
        ["托 运 人：青禾建材有限公司", "地址：南山路1号", "承 运 人：远帆物流有限公司"],
        ["甲方（委托方）：", "青禾建材有限公司", "乙方：", "远帆物流有限公司"],
        [("需方", "青禾建材有限公司"), ("供方", "远帆物流有限公司")],
        ["本协议由青禾建材有限公司（以下简称“品牌方”）与远帆物流有限公司（以下简称“代理方”）签订。"],
    ],
)
def test_parties_go_by_many_names(lines):
    parties = terms(*lines, TOTAL).fields["parties"]
    assert all(name in parties.quote and name in parties.shown for name in ("青禾建材", "远帆物流"))
    assert "南山路" not in parties.shown


def test_the_total_is_no_deposit_rate_or_cap():
    found = terms(
        "1. 押金为人民币贰拾万元整（¥200,000元）。",
        "2. 每月服务费8,000元。",
        "3. 全年合计96,000元。",
        "4. 赔偿总额不超过500,000元。",
    )
    assert found.fields["amount"].quote == "3. 全年合计96,000元。"


def test_a_total_in_a_table_is_compared_with_the_words_below_it():
    found = terms(("项目", "金额（万元）"), ("设计", "12"), ("合计", "12"), "合计人民币（大写）：贰拾壹万元整")
    assert (found.amount_mismatch, found.fields["amount"].quote) == (True, "合计 12\n合计人民币（大写）：贰拾壹万元整")


def test_a_miswritten_deposit_is_a_problem_but_no_mismatch_of_the_total():
    found = terms(TOTAL, "第二条 押金伍仟元整（¥6,000元）。")
    assert (found.amount_mismatch, [problem.chinese[:3] for problem in found.problems]) == (False, ["第二条"])


def test_renewal_inside_the_term_clause_is_a_field_of_its_own():
    term, renewal = "自2027年1月1日起至2027年12月31日止。", "期满前30日双方无异议的，自动顺延一年。"
    fields = terms("第二条 合同期限", term + renewal).fields
    assert (fields["term"].quote, fields["renewal"].quote) == (term, renewal)


def test_clauses_that_only_look_alike_are_reported_missing():
    found = terms(
        TOTAL, "第二条 质保期为两年。", "第三条 因不可抗力停工的，工期顺延，双方互不赔偿。", "第四条 未尽事宜协商解决。"
    )
    assert [field for field, quotation in found.fields.items() if quotation] == ["amount"]


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["签约后支付30%，验收后支付60%，质保期满支付5%。"], "合计95%"),
        (["签约后付三成，验收后付八成。"], "合计110%"),
        (["首款30,000元；", "尾款60,000元。"], "合计90,000，与合同总额100,000对不上"),
        ([("期次", "金额（元）"), ("一", "40,000"), ("二", "70,000"), ("合计", "110,000")], "合计110,000"),
        (["签约后支付30%，即40,000元；验收后支付70%，即60,000元。"], "总额的30%应为30,000"),
        (["签约后支付30%，计叁万元整（¥30,000元）；验收后支付70%。税率6%，乙方开具6%的增值税发票。"], None),
        (["签约后支付30%，余款验收后付清。"], None),
        (["签约后支付20%；完工后付至80%；结算后付至97%；剩余3%一年后支付。"], None),
        (["分四期支付，每期25,000元；首期25,000元于签约时支付。"], None),
        (["签约后支付50%，验收后支付50%。逾期付款的，每日加收0.1%。"], None),
        (["签约后支付定金20,000元，验收后支付总价的80%。"], None),
    ],
)
def test_instalments_must_add_up(lines, problem):
    problems = [found.chinese for found in terms(TOTAL, "第二条 付款方式", *lines).problems]
    assert [problem in text for text in problems] == [True] if problem else problems == []


def test_a_long_clause_is_quoted_where_it_says_most():
    penalty = "乙方逾期的，每日支付0.5%的违约金。"
    liability = terms("第五条 违约责任", *["双方均应诚信行事，妥善保管对方提供的资料。"] * 60, penalty).fields[
        "liability"
    ]
    assert (penalty in liability.quote, len(liability.quote) <= 600, liability.partial) == (True, True, True)


PIECES = [
    "第一条 ",
    "1.1 ",
    "一、",
    "甲方：",
    "违约责任",
    "总价",
    "100元",
    "壹万元",
    "30%",
    "支付",
    "。",
    "；",
    "：",
    "法院",
    "啊" * 250,
]
LINES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map(lambda pieces: "".join(pieces).strip())


@given(st.lists(LINES | st.tuples(LINES, LINES), max_size=8))
def test_every_quotation_is_in_the_text_and_short_enough(lines):
    text = "\n".join(block.text for block in blocks(*lines))
    for quotation in filter(None, terms(*lines).fields.values()):
        assert quotation.quote in text
        assert 0 < len(quotation.quote) <= 600


@pytest.mark.parametrize(
    ("name", "expected"), [("采购合同(1)", True), ("合作协议书v2终稿", True), ("合同管理办法", False)]
)
def test_a_contract_is_known_by_its_name(name, expected):
    assert is_contract(name, [Block("一式两份。")]) == expected
