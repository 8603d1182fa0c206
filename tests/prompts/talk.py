"""A few lines of chat and a model's reply to them, for tests of the minutes prompt and its checks."""

import json
from datetime import datetime, timedelta

from prompts.minutes import build
from prompts.templates import load
from rules.ledger import Action, Key, Kind, Origin, Step, advance, fold, start
from rules.members import Member, Roster
from rules.messages import Message
from rules.reading import Reading

MONDAY = datetime(2026, 6, 1, 10)
ROSTER = Roster(
    [Member(1, "周岚", aliases=("周总",)), Member(2, "马骁", aliases=("小马",)), Member(3, "陈立群"), Member(4, "许静")]
)


def chat(*lines, at=MONDAY, seq=1, roster=ROSTER):
    """Messages a minute apart, from lines like "周岚: 早"."""
    pairs = enumerate((line.split(": ", 1) for line in lines), seq)
    return [
        Message(n, f"m{n}", at + timedelta(minutes=n - seq), roster.called(name)[0].id, name, text)
        for n, (name, text) in pairs
    ]


def item(text, owner=None, *, kind=Kind.TODO, number=1, due=None, then=None, evidence=(900,), at=None):
    """An item that 周岚 made three days before, and optionally one more step."""
    time = at or MONDAY - timedelta(days=3)
    member = ROSTER.called(owner)[0].id if owner else None
    made = start(Step(Key(kind, number), Action.CREATED, time, evidence, Origin.RULES, 1, text, member, due))
    return advance(made, Step(made.key, then, time, (), Origin.MEMBER)) if then else made


def prompt_for(messages, *, roster=ROSTER, items=(), **reading):
    messages = chat(*messages) if isinstance(messages[0], str) else messages
    highest = {kind: max((i.number for i in items if i.kind is kind), default=0) for kind in Kind}
    return build(Reading(roster, messages, items=items, highest=highest, **reading), load("minutes"))


def read(messages, *changes, topics=(), **reading):
    return prompt_for(messages, **reading).read(json.dumps({"changes": changes, "topics": topics}))


def change(op, name, msgs, quote, **fields):
    return {"op": op, "id": name, "msgs": msgs, "quote": quote, **fields}


def after(before, findings):
    """An item as the findings leave it."""
    return fold([*before.steps, *findings.steps])[before.key]
