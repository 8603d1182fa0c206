import json
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.evaluation.scores import Scores, score
from prompts.minutes_reply import CHANGES, CREATIONS
from prompts.replies import UnusableReply
from rules.ledger import Action, Due, Key, Kind, Origin, Step
from rules.members import Member, Roster
from tests.fakes.oracle import TUNING, Chat, Oracle, as_minutes, recorded, tuning_chats
from tests.prompts.talk import MONDAY, change, chat, item, prompt_for, read

TALK = ["周岚: @马骁 报价单周五前发我", "马骁: 好"]
TODO = change("todo", "N1", [1, 2], "报价单周五前发我", text="发报价单", owner="马骁", due="周五前")


def test_the_prefix_is_the_same_whatever_the_messages():
    first, second = prompt_for(TALK, glossary=["POC"]), prompt_for(["许静: 早"], glossary=["POC"], items=[item("订票")])
    assert first.system == second.system
    assert first.system.endswith("【成员】周岚(周总) 马骁(小马) 陈立群 许静\n【术语】POC")


def test_the_prompt_shows_the_ledger_the_context_and_the_unread_messages():
    items = [
        item("订会议室", "许静", number=12, due=Due("周三", date(2026, 6, 3))),
        item("发报价单", "马骁", number=13, evidence=(2, 3)),
        item("请客", number=14, then=Action.WITHDRAWN),
        item("试用期14天", kind=Kind.DECISION, number=3),
    ]
    earlier, *unread = chat("许静: 早", *TALK)
    prompt = prompt_for(unread, context=[earlier], items=items, provisional=frozenset([items[1].key]))
    assert prompt.user.splitlines() == [
        *("【台账】", "待办", "T12 订会议室 许静 6/3", "T13 发报价单 马骁<暂定，据2,3>", "T14 请客 无人<已否决>"),
        *("结论", "D3 试用期14天", "【上文，已处理】", "# 2026-06-01 周一", "1 许静:早"),
        *("【新消息】", "# 2026-06-01 周一", "2 周岚:@马骁 报价单周五前<6/5>发我", "3 马骁:好"),
    ]


def test_a_right_reply_becomes_a_step_under_the_next_number():
    findings = read(TALK, TODO, items=[item("订票", number=11)])
    due = Due("周五前", date(2026, 6, 5))
    assert findings.steps == [
        Step(Key(Kind.TODO, 12), Action.CREATED, MONDAY, (1, 2), Origin.MODEL, 1, "发报价单", 2, due)
    ]
    assert findings.warnings == []


def test_a_reply_typed_loosely_reads_the_same():
    loose = TODO | {"op": "TODO", "msgs": "1, #2", "owner": "@小马", "due": "周五前<6/5>", "date": None, "unsure": None}
    assert read(TALK, loose) == read(TALK, TODO)


def test_a_malformed_entry_costs_only_itself():
    findings = read(TALK, {"op": "explode"}, "text", TODO | {"text": {"a": 1}}, TODO)
    assert [step.text for step in findings.steps] == ["发报价单"]
    assert len(findings.warnings) == 3


def test_a_cut_reply_keeps_its_sound_items_and_admits_the_loss():
    findings = prompt_for(TALK).read(f'```json\n{{"changes": [{json.dumps(TODO)}, {{"op": "todo", "text": "发')
    assert len(findings.steps) == 1
    assert "cut off" in findings.warnings[0]


@pytest.mark.parametrize("reply", ['{"answer": "好"}', '{"changes": ["甲", "乙"]}', '{"changes": [], "topics": [{"ti'])
def test_a_reply_with_nothing_of_the_schema_is_unusable(reply):
    with pytest.raises(UnusableReply):
        prompt_for(TALK).read(reply)


def test_a_model_that_echoes_the_instructions_is_unusable():
    prompt = prompt_for(TALK * 5)
    with pytest.raises(UnusableReply, match="only 0 of"):
        prompt.read(prompt.system)


def test_a_quiet_day_needs_no_entries():
    assert read(["周岚: 早"]).steps == []


def test_namesakes_are_told_apart():
    roster = Roster([Member(1, "周岚"), Member(5, "陈晨"), Member(8, "陈晨")])
    message = replace(chat("陈晨: 报价单我来发", roster=roster)[0], author=8)
    assert "1 陈晨#2:" in prompt_for([message], roster=roster).user
    for owner in ("陈晨#2", "陈晨"):
        todo = change("todo", "N1", [1], "我来发", text="发报价单", owner=owner)
        assert read([message], todo, roster=roster).steps[0].owner == 8


def test_topics_of_several_days_each_keep_their_day():
    messages = chat("许静: 仓库漏水了") + chat("马骁: 客户续约了", at=MONDAY + timedelta(days=1), seq=2)
    topics = [
        {"title": "仓库", "summary": "仓库漏水", "msgs": [1]},
        {"title": "续约", "summary": "客户已续约", "msgs": [2]},
    ]
    assert [topic.time.day for topic in read(messages, topics=topics).topics] == [1, 2]


_WORDS = st.sampled_from(["", "好", "报价单", "周五前", "马骁", "马骁、许静", "？", "3万", "\ud83d", None, 3, [], {}])
_ENTRY = st.fixed_dictionaries(
    {
        "op": st.sampled_from([*CREATIONS, *CHANGES]),
        "id": st.sampled_from(["N1", "T1", "T2", "Q1", "D1", "C9", ""]),
        "msgs": st.lists(st.integers(0, 5), max_size=3),
        "quote": st.sampled_from(["报价单", "好", "发了吗", ""]),
    },
    optional=dict.fromkeys(["text", "owner", "due", "date"], _WORDS),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(_ENTRY, max_size=3))
def test_whatever_the_reply_every_step_is_timed_by_an_unread_message(entries):
    earlier, *unread = chat("许静: 报价单发了吗", *TALK, "许静: 报价单发了吗")
    items = [item("发报价单", "马骁"), item("报价单发了吗", kind=Kind.QUESTION), item("报价单", kind=Kind.DECISION)]
    with suppress(UnusableReply):
        for step in read(unread, *entries, context=[earlier], items=items).steps:
            assert step.time in [message.time for message in unread if message.seq == step.evidence[0]]


def test_right_replies_read_day_by_day_lose_next_to_nothing_in_the_checks():
    total = Scores()
    for labelled in tuning_chats():
        steps = [step for *_, findings in labelled.replay(Oracle(labelled)) for step in findings.steps]
        total += score(as_minutes(labelled, steps), labelled.gold)
    figures = total.figures()
    assert min(figures[name] for name in ("todo F1", "owner", "due", "status", "decision F1")) >= 0.98


@pytest.mark.parametrize("name", ["ad-agency", "freight-desk"])
def test_a_large_models_own_wording_passes_unchanged(name):
    labelled = Chat.load(TUNING / name)
    [(_, _, findings)] = labelled.replay(lambda _: recorded(labelled), [labelled.messages])
    assert findings.warnings == []
    assert score(as_minutes(labelled, findings.steps), labelled.gold).failures == ()


def test_twelve_daily_digests_stay_within_the_token_budget():
    labelled = Chat.load(TUNING / "saas-sales")
    estimates = [prompt.tokens for prompt, *_ in labelled.replay(Oracle(labelled))]
    assert len(estimates) == 12
    assert sum(estimates) <= 24_000 * 1.07  # the estimate is at least that much above Qwen's count on this chat
