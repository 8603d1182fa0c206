import pytest

from bot.answers.request import Reply
from bot.delivery.post import Post
from bot.documents.lookup import DIFFERS, consult
from prompts.replies import UnusableReply
from tests.bot.documents.support import shelve
from tests.support import ON_BOTH, make_group, say

POLICY = """# 差旅办法
## 一、住宿
| 城市 | 住宿限额（每晚） |
|---|---|
| 北京、上海 | 500元 |
| 其他城市 | 350元 |
## 二、借款
出差前可申请备用金，每人最高6,000元。试用期员工不得借款。收款卡号6222021001116245702。
"""
NOTHING = Reply(Post.of("没找到。"), "lookup", "not_found")
HOTEL = "去上海住酒店一晚最多多少钱"


@pytest.fixture
def ask(app):
    group = make_group(app)
    shelve(app, group, "差旅.md", POLICY)
    return lambda text: consult(app, group, text, group.now(app))


def test_an_answer_quotes_the_row_and_cites_its_file_and_section(ask):
    reply = ask(HOTEL).joined(NOTHING)
    assert reply.post.text == "《差旅.md》一、住宿：\n城市：北京、上海；住宿限额（每晚）：500元\n（规则模式）"
    assert (reply.status, reply.sources) == ("ok", ["差旅.md"])


@pytest.mark.parametrize(
    "text", ["去日本住酒店一晚最多多少钱", "年假有几天", "酒店电话是多少", "花了多少钱", "", "？？"]
)
def test_what_the_documents_do_not_say_stays_not_found(ask, text):
    assert ask(text).joined(NOTHING) is NOTHING


@ON_BOTH
def test_a_message_that_contradicts_the_document_is_shown_beside_it(app, ask):
    seq = say(app, "2026-06-02 10:00", "周岚", "7月1日起上海的住宿标准调整为每晚650元")
    say(app, "2026-06-02 10:05", "周岚", "上海的住宿标准调整为每晚990元", group="other")
    (section,) = ask(HOTEL).joined(NOTHING).post.sections
    assert "500元" in section.lines[1].text
    assert [(line.text, line.evidence) for line in section.lines[2:-1]] == [
        (DIFFERS, ()),
        ("· 7月1日起上海的住宿标准调整为每晚650元（周岚 10:00）", (seq,)),
    ]


@pytest.mark.parametrize(
    ("said", "contradicts"),
    [
        ("上海住宿现在每晚最多600", True),
        ("备用金取消了，上海住宿的报销也暂停", True),
        ("上海住宿标准调整为每晚500元", False),
        ("上海住宿标准是不是改成600了？", False),
        ("我昨晚在上海住的酒店480元", False),
        ("上海的会改到周五了", False),
    ],
)
def test_only_a_statement_of_another_rule_contradicts(app, ask, said, contradicts):
    say(app, "2026-06-02 10:00", "周岚", said)
    assert (DIFFERS in ask(HOTEL).joined(NOTHING).post.text) == contradicts


def test_an_answer_from_the_chat_is_kept_below_the_documents(ask):
    reply = ask(HOTEL).joined(Reply(Post.of("· 上海订协议酒店（周岚 10:00）"), "lookup"))
    assert reply.post.text.endswith("500元\n群里的相关记录：\n· 上海订协议酒店（周岚 10:00）")


def test_a_prompt_shows_numbered_passages_within_its_budget_and_no_card_number(ask):
    found = ask("备用金最多能借多少")
    text = found.for_prompt().text
    assert text.startswith("【文档】\n<差旅.md 一、住宿>\nD1 城市：北京、上海；住宿限额（每晚）：500元\nD2 ")
    assert "6222021001116245702" not in text
    assert [shown.passage.section for shown in found.for_prompt(90).passages] == ["二、借款"]


@pytest.mark.parametrize(
    ("docs", "text"),
    [
        ([{"id": "D3", "quote": "每人最高6000元"}], "出差前可申请备用金，每人最高6,000元。"),
        ([{"id": "D1", "quote": "试用期员工"}], "试用期员工不得借款。"),
        ([{"id": "D1", "quote": "北京、上海；500元"}], "城市：北京、上海；住宿限额（每晚）：500元"),
        (["D2"], "城市：其他城市；住宿限额（每晚）：350元"),
    ],
)
def test_a_models_quotation_becomes_the_documents_whole_sentence(ask, docs, text):
    assert [excerpt.text for excerpt in ask(HOTEL).for_prompt().read(docs)] == [text]


@pytest.mark.parametrize("docs", [[{"id": "D3", "quote": "每人最高9000元"}], ["D9"], ["D0"], [{"id": None}], 77])
def test_a_quotation_that_is_in_no_document_is_unusable(ask, docs):
    with pytest.raises(UnusableReply):
        ask(HOTEL).for_prompt().read(docs)
