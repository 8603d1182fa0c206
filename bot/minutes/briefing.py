"""Choosing what a reader is shown beside a run of messages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.groups import Group
from rules.ledger import IDLE_AFTER, Action, Item, Key, Kind, Origin, Status, Step, fold
from rules.messages import Message
from rules.own import is_own_post
from rules.reading import Reading
from rules.recall import recalled, statements
from storage import ledger, members, messages
from storage.database import Session

RECALLABLE = 300
"""How many of the newest items of each kind a message can bring back to mind."""
RULES_CONTEXT = 300
"""Two versions of one figure are often given days apart."""
MODEL_CONTEXT = 10
MODEL_CONTEXT_AGE = timedelta(hours=3)
LEAST_MODEL_CONTEXT = 2
SEARCHED = 3000
SEARCHED_AGE = timedelta(days=21)
"""How far back, in messages and in time, a statement that the new messages contradict is looked for."""


@dataclass(frozen=True)
class Briefing:
    reading: Reading
    rule_steps: Sequence[Step] = ()
    """What the rules made of these same messages, which the model's reading replaces."""


def for_rules(
    session: Session, group: Group, part: Sequence[Message], now: datetime, pending: Sequence[Step] = ()
) -> Briefing:
    """`pending` are the steps of earlier messages that the stored ledger does not have."""
    start, context = part[0].time, messages.before(session, group, part[0], RULES_CONTEXT)
    wanted = {*_recalled(session, group, part), *(step.key for step in pending)}
    steps = [*ledger.steps(session, group, ledger.current_keys(session, group, start - IDLE_AFTER) | wanted), *pending]
    near = {seq for message in (*context, *part) for seq in (message.seq, message.reply_to)}
    items = [item for item in fold(steps, now).values() if item.key in wanted or _within_reach(item, start, near)]
    reading = _reading(session, group, part, context, items)
    highest = dict(reading.highest)
    for kind, number in wanted:
        highest[kind] = max(highest[kind], number)
    return Briefing(replace(reading, highest=highest))


def _within_reach(item: Item, moment: datetime, near: set[int | None]) -> bool:
    """The rules parse every item that they are given, but come to a dormant todo only through one of its messages."""
    return item.kind is not Kind.TODO or not item.dormant(moment) or not near.isdisjoint(item.evidence)


def for_model(session: Session, group: Group, part: Sequence[Message], now: datetime, max_items: int) -> Briefing:
    """The ledger as it would stand had the rules not read these messages, but for the items they made of them."""
    start, end, seqs = part[0].time, part[-1].time, {message.seq for message in part}
    earlier = [
        step
        for step in ledger.steps_between(session, group, start, end)
        if step.origin is Origin.RULES and not seqs.isdisjoint(step.evidence[:1])
    ]
    wanted = {step.key for step in earlier} | set(_recalled(session, group, part))
    unseen = {step.id for step in earlier if step.action is not Action.CREATED}
    steps = [
        step
        for step in ledger.steps(session, group, ledger.current_keys(session, group, start - IDLE_AFTER) | wanted)
        if step.id not in unseen and not (step.origin is Origin.RULES and step.time > end)
    ]
    refused = messages.refused(session, group)
    items = [item for item in fold(steps, now).values() if refused.isdisjoint(item.evidence)]
    replied = {message.reply_to for message in part}
    needed = [item for item in items if item.key in wanted or not replied.isdisjoint(item.evidence)]
    live = [item for item in items if item not in needed and _live(item, start)]
    live.sort(key=lambda item: (item.kind is Kind.TODO, item.touched), reverse=True)
    shown = [*needed, *live[: max(0, max_items - len(needed))]]

    before = [
        message for message in messages.before(session, group, part[0], MODEL_CONTEXT) if message.seq not in refused
    ]
    context = [message for message in before if start - message.time < MODEL_CONTEXT_AGE]
    reading = _reading(session, group, part, max(context, before[-LEAST_MODEL_CONTEXT:], key=len), shown, refused)
    shown_keys = {item.key for item in shown}
    replaced = [step for step in earlier if step.key in shown_keys]
    provisional = frozenset(step.key for step in replaced if step.action is Action.CREATED)
    stated = _stated(session, group, reading, refused)
    return Briefing(replace(reading, provisional=provisional, earlier=stated), replaced)


def _stated(session: Session, group: Group, reading: Reading, refused: Collection[int]) -> list[Message]:
    first = (*reading.context, *reading.messages)[0]
    oldest = reading.messages[0].time - SEARCHED_AGE
    past = [m for m in messages.before(session, group, first, SEARCHED) if m.time >= oldest and m.seq not in refused]
    found = statements(reading.messages, past, reading.roster, reading.items)
    return [readable(group, message) for message in found]


def _live(item: Item, moment: datetime) -> bool:
    """An answered question counts too, since it is often asked again in words that would not recall it."""
    return item.status in (Status.OPEN, Status.ANSWERED) and not item.dormant(moment)


def _recalled(session: Session, group: Group, part: Sequence[Message]) -> list[Key]:
    wordings = {key: text for kind in Kind for key, text in ledger.texts(session, group, kind, RECALLABLE).items()}
    return recalled((message.text for message in part), wordings, limit=8 + len(part) // 25)


def _reading(
    session: Session,
    group: Group,
    part: Sequence[Message],
    context: Sequence[Message],
    items: Sequence[Item],
    withheld: Collection[int] = (),
) -> Reading:
    cited = {seq for item in items for seq in item.evidence} | {
        message.reply_to for message in part if message.reply_to
    }
    sources = messages.by_seq(session, group, cited.difference(withheld))
    return Reading(
        roster=members.roster(session, group),
        messages=[readable(group, message) for message in part],
        glossary=group.config.glossary,
        context=[readable(group, message) for message in context],
        items=sorted(items, key=lambda item: item.key),
        sources={seq: readable(group, message) for seq, message in sources.items()},
        highest=ledger.highest(session, group),
    )


def readable(group: Group, message: Message) -> Message:
    """The message with private numbers masked, and without a quotation of our own post."""
    quote = message.quote
    if quote:
        quote = None if is_own_post(quote.text) else replace(quote, text=group.mask(quote.text))
    text = group.mask(message.text)
    return message if (text, quote) == (message.text, message.quote) else replace(message, text=text, quote=quote)
