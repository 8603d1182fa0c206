"""What a member has rejected stays rejected when the same talk comes again, whoever reads it."""

from collections.abc import Sequence

from rules.duplicates import same
from rules.ledger import Action, Item, Origin, Status, Step
from rules.reading import Reading
from rules.tokens import tokens


def without_rejected(reading: Reading, steps: Sequence[Step]) -> list[Step]:
    """The steps, less those of any new item that repeats a rejected one."""
    rejected = [
        item for item in reading.items if item.status is Status.WITHDRAWN and item.steps[-1].origin is Origin.MEMBER
    ]
    said = {message.seq: message.text for message in (*reading.sources.values(), *reading.messages)}
    repeats = {
        step.key
        for step in steps
        if step.action is Action.CREATED
        and step.key not in reading.provisional
        and any(_repeats(step, item, said) for item in rejected)
    }
    return [step for step in steps if step.key not in repeats]


def _repeats(step: Step, item: Item, said: dict[int, str]) -> bool:
    """It has the same wording, or is another wording of the same words. Another owner makes it a new task."""
    first, text = item.created, step.text or ""
    if step.key.kind is not item.kind or step.owner not in (first.owner, item.owner):
        return False
    old, new = (said.get(one.evidence[0], "") if one.evidence else "" for one in (first, step))
    related = not set(tokens(text)).isdisjoint(tokens(item.text))
    return same(text, item.text) or (related and bool(old) and same(old, new))
