"""How a candidate's steps differ from the live reader's."""

from collections.abc import Sequence
from dataclasses import dataclass

from rules.ledger import Action, Step
from rules.reading import Reading


@dataclass(frozen=True)
class Comparison:
    same: list[str]
    only_live: list[str]
    only_candidate: list[str]

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(lines) for name, lines in vars(self).items()}

    @property
    def text(self) -> str:
        signed = (("-", self.only_live), ("+", self.only_candidate), ("=", self.same))
        return "\n".join(f"{sign} {line}" for sign, lines in signed for line in lines)


def compare(reading: Reading, live: Sequence[Step], candidate: Sequence[Step]) -> Comparison:
    """Wording and new items' numbers may differ freely. Steps that only add evidence are left out."""
    known = {item.key for item in reading.items} - reading.provisional

    def change(step: Step) -> tuple[object, ...]:
        item = step.key if step.key in known else step.key.kind
        return item, step.action, step.owner, step.due and step.due.iso, step.doubtful

    unmatched = [step for step in candidate if step.action is not Action.NOTED]
    same, only_live = [], []
    for step in (step for step in live if step.action is not Action.NOTED):
        twins = [own for own in unmatched if change(own) == change(step) and {*own.evidence} & {*step.evidence}]
        if twins:
            unmatched.remove(twins[0])
            same.append(_line(reading, twins[0], candidate))
        else:
            only_live.append(_line(reading, step, live))
    return Comparison(same, only_live, [_line(reading, step, candidate) for step in unmatched])


def _line(reading: Reading, step: Step, beside: Sequence[Step]) -> str:
    wordings = {item.key: item.text for item in reading.items} | {
        other.key: other.text for other in beside if other.action is Action.CREATED
    }
    details = [
        wordings.get(step.key),
        step.text if step.action is not Action.CREATED else None,
        reading.roster.name(step.owner),
        (step.due.iso or step.due.text) if step.due else None,
        "unsure" if step.doubtful else None,
    ]
    return f"{step.key.kind} {step.action}: {' · '.join(filter(None, details))}"
