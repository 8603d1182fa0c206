import json
import tomllib
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.extract import extract
from rules.extract.lines import LONGEST_MESSAGE
from rules.extract.words import grammar, verbs
from rules.ledger import Action, Key, Kind, Origin, fold
from rules.members import Member, Roster
from rules.messages import Message
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat, read_in_parts

TUNING = Path(__file__).parents[2] / "data" / "tuning"
PIECES = [
    *sorted(word for words in grammar.BY_TAG.values() for word in sorted(words)[:4]),
    *sorted(verbs.GENERAL | verbs.COMPLEMENTS),
    *(
        "@马骁",
        "李姐",
        "周五前",
        "明天",
        "样品",
        "3万",
        "就定",
        "不对",
        "交给",
        "让",
        "把",
        "要",
        "一下",
        "\n1. ",
        "[文件] ",
    ),
    *" ，？(—🐶",
]


def labelled_chat(name):
    group = tomllib.loads((TUNING / name / "group.toml").read_text(encoding="utf-8"))
    roster = Roster(Member(i, m["name"], aliases=tuple(m.get("aliases", ()))) for i, m in enumerate(group["members"]))
    rows = [json.loads(line) for line in (TUNING / name / "chat.jsonl").read_text(encoding="utf-8").splitlines()]
    seqs = {row["id"]: seq for seq, row in enumerate(rows)}
    messages = [
        Message(
            seq,
            row["id"],
            datetime.fromisoformat(row["time"]),
            roster.called(row["sender"])[0].id,
            row["sender"],
            row["text"],
            seqs.get(row.get("reply_to")),
        )
        for seq, row in enumerate(rows)
    ]
    return roster, messages, group["glossary"]


@pytest.mark.parametrize("name", ["ad-agency", "freight-desk"])
def test_reading_an_hour_at_a_time_gives_the_same_ledger_as_all_at_once(name):
    roster, messages, glossary = labelled_chat(name)
    whole = fold(extract(Reading(roster, messages, glossary)).steps)
    hourly = fold(read_in_parts(roster, messages, lambda message: (message.time.date(), message.time.hour), glossary))
    assert len(whole) > 20
    assert hourly == whole


def test_a_request_in_the_context_is_accepted_in_the_next_reading():
    steps = read_in_parts(ROSTER, chat("周岚: 会议室得提前订一下", "李梅: 我订"), lambda message: message.seq)
    assert [(step.action, step.evidence, step.by, step.owner) for step in steps] == [(Action.CREATED, (2, 1), 1, 3)]


def test_context_alone_causes_no_step():
    *context, last = chat("周岚: 小马 周五前出报告", "李梅: 早")
    assert extract(Reading(ROSTER, [last], context=context)).steps == []


def test_new_items_are_numbered_after_the_highest():
    (step,) = extract(Reading(ROSTER, chat("周岚: 小马 周五前出报告"), highest={Kind.TODO: 41})).steps
    assert (step.key, step.origin) == (Key(Kind.TODO, 42), Origin.RULES)


def test_an_overlong_message_is_read_in_part_and_says_so():
    findings = extract(Reading(ROSTER, chat("周岚: 小马 周五前出报告。" + "附" * LONGEST_MESSAGE)))
    assert [step.text for step in findings.steps] == ["出报告"]
    assert findings.warnings == ["Only the first 4000 characters of message m1 were read."]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join) | st.text(max_size=12), min_size=1, max_size=5)
)
def test_any_text_gives_steps_that_are_worded_and_cite_real_messages(texts):
    messages = chat(*(f"{ROSTER.name(i % 3 + 1)}: {text}" for i, text in enumerate(texts)))
    for step in extract(Reading(ROSTER, messages)).steps:
        assert step.text or step.action is not Action.CREATED
        assert step.evidence
        assert set(step.evidence) <= {message.seq for message in messages}
