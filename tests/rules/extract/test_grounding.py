from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.checks import unsupported
from rules.checks.names import TITLES
from rules.extract import extract
from rules.extract.grounding import grounded
from rules.extract.nicknames import Nicknames
from rules.extract.words import listed
from rules.ledger import Action, Due, Key, Kind, Origin, Step, Topic, fold
from rules.reading import Findings, Reading
from tests.rules.extract.chats import ROSTER, START, chat, items


def step(kind=Kind.TODO, action=Action.CREATED, evidence=(2,), **fields):
    return Step(Key(kind, 1), action, START, evidence, Origin.RULES, **fields)


def kept(messages, *steps):
    return grounded(Findings(list(steps)), Reading(ROSTER, messages)).steps


@pytest.mark.parametrize(
    ("earlier", "fields"),
    [
        ("李梅: 样品有300件", {"text": "寄出300件样品"}),
        ("李梅: 王经理在催样品", {"text": "给王经理寄样品"}),
        ("李梅: 地址在 https://a.example.com/x", {"text": "按https://a.example.com/x寄样品"}),
        ("李梅: 样品下周五要", {"text": "寄样品", "due": Due("下周五")}),
        ("李梅: 样品在我这", {"text": "寄样品", "owner": 3}),
    ],
)
def test_the_message_that_a_fact_came_from_is_cited(earlier, fields):
    assert kept(chat(earlier, "周岚: 那就寄出去"), step(**fields)) == [step(evidence=(2, 1), **fields)]


def test_a_question_gains_no_asker_and_keeps_its_askers_words():
    messages = chat("李梅: 样品有300件", "马骁: 对了，样品寄哪里？")
    assert kept(messages, step(Kind.QUESTION, text="300件样品寄哪里？")) == [step(Kind.QUESTION, text="样品寄哪里？")]


@pytest.mark.parametrize(
    ("kind", "text", "plainer"),
    [
        (Kind.TODO, "寄样品（共12件）", "寄样品"),
        (Kind.TODO, "寄12…", "寄1200件样品"),
        (Kind.DECISION, "12号仓：寄样品", "寄样品"),
        (Kind.CONFLICT, "12的数量对不上：周岚说“1200件”", "说法对不上：周岚说“1200件”"),
        (Kind.CONFLICT, "数量对不上：周岚说“寄12…”", "说法对不上：周岚说“寄1200件样品”"),
    ],
)
def test_a_fact_that_nobody_gave_leaves_the_wording(kind, text, plainer):
    assert kept(chat("李梅: 早", "周岚: 好，寄1200件样品"), step(kind, text=text)) == [step(kind, text=plainer)]


def test_an_owner_or_a_deadline_that_nobody_gave_is_dropped():
    steps = [
        step(text="寄样品", owner=4, due=Due("下周五")),
        step(action=Action.REASSIGNED, owner=4),
        step(action=Action.DUE_MOVED, due=Due("下周五")),
    ]
    assert kept(chat("李梅: 早", "周岚: 寄样品"), *steps) == [step(text="寄样品")]


def test_a_later_step_may_rest_on_what_its_item_already_cites():
    messages = chat("周岚: 样品下周五寄，老陈也看着", "周岚: 还是照原来的")
    first, later = step(evidence=(1,), text="寄样品"), step(action=Action.DUE_MOVED, due=Due("下周五"))
    reading = Reading(ROSTER, messages[1:], items=list(fold([first]).values()), sources={1: messages[0]})
    assert grounded(Findings([later]), reading).steps == [later]


def test_a_topic_with_a_cut_number_is_dropped():
    cut, whole = (Topic("地砖", f"到了{count}（李梅）", START, (1,), Origin.RULES) for count in ("12…", "1200片"))
    assert grounded(Findings(topics=[cut, whole]), Reading(ROSTER, chat("李梅: 地砖到了1200片"))).topics == [whole]


def test_a_topic_names_its_speaker_as_the_roster_does():
    (message,) = chat("李梅: 地砖到货少了两箱，厂家说后天补齐")
    (topic,) = extract(Reading(ROSTER, [replace(message, sender="采购2部 Mei")])).topics
    assert topic.summary.endswith("（李梅）")


@pytest.mark.parametrize("title", TITLES)
def test_the_check_knows_every_nickname_that_gives_an_owner(title):
    (message,) = chat(f"周岚: 陈{title}，你明天把合同寄出去")
    assert [naming.members[0].name for naming in Nicknames(ROSTER).find(message.text.replace("，", ","))] == ["陈涛"]
    assert unsupported("陈涛", [message], ROSTER) == []


WORDS = sorted(listed("老陈 李姐 王经理 你 把 样品 一万二千件 1200块 3.5万 下周五前 明天 寄出去 不对 是 就定 多少 ，"))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=25), min_size=1, max_size=4))
def test_no_chat_gives_an_unsupported_fact(said):
    messages = chat(*(f"{('周岚', '马骁')[i % 2]}: {''.join(words)}" for i, words in enumerate(said)))
    for item in items(messages):
        cited = [message for message in messages if message.seq in item.evidence]
        for text in filter(None, (item.text, ROSTER.name(item.owner), item.due and item.due.text)):
            assert unsupported(text, cited, ROSTER) == []
