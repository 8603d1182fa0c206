"""Small chats for the reader's tests, and the ledger that it makes of them."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby

from rules.extract import extract
from rules.ledger import Kind, Status, fold
from rules.members import Member, Roster
from rules.messages import Message
from rules.reading import Reading

ROSTER = Roster(
    [
        Member(1, "周岚", aliases=("周总",)),
        Member(2, "马骁", aliases=("小马",)),
        Member(3, "李梅", aliases=("李姐",)),
        Member(4, "陈涛", aliases=("老陈",)),
    ]
)
START = datetime(2026, 6, 2, 9)
"""A Tuesday."""


def chat(*lines):
    """Messages three minutes apart from lines such as "周岚: 早". Each leading + moves on a day."""
    messages, time = [], START
    for seq, line in enumerate(lines, 1):
        sender, text = line.lstrip("+").split(": ", 1)
        time += timedelta(days=len(line) - len(line.lstrip("+")), minutes=3)
        messages.append(Message(seq, f"m{seq}", time, ROSTER.called(sender)[0].id, sender, text))
    return messages


def with_last(messages, **fields):
    return [*messages[:-1], replace(messages[-1], **fields)]


def items(messages, kind=None, roster=ROSTER):
    made = fold(extract(Reading(roster, messages)).steps).values()
    return [item for item in made if kind in (None, item.kind) and item.status is not Status.WITHDRAWN]


def todos(*lines):
    """Each todo as (task, owner, due)."""
    return [(item.text, ROSTER.name(item.owner), item.due and item.due.iso) for item in items(chat(*lines), Kind.TODO)]


def only(kind, *lines):
    (item,) = items(chat(*lines), kind)
    return item


def read_in_parts(roster, messages, part_of, glossary=()):
    """The steps from one reading for each run of messages that `part_of` maps to one value."""
    steps, read = [], []
    for _, run in groupby(messages, part_of):
        part, known = list(run), fold(steps)
        wanted = {seq for item in known.values() for seq in item.evidence} | {message.reply_to for message in part}
        sources = {message.seq: message for message in read if message.seq in wanted}
        highest = {key.kind: key.number for key in known}
        steps += extract(
            Reading(roster, part, glossary, read[-30:], list(known.values()), sources, highest=highest)
        ).steps
        read += part
    return steps
