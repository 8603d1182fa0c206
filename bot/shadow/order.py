"""The job that asks for a shadow run. It refers to messages and steps, and holds nobody's words."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from bot.groups import Group
from bot.minutes.briefing import readable
from bot.runs import SHADOW, Run
from bot.shadow.settings import candidate
from rules.ledger import Key, Kind, Step, fold
from rules.reading import Reading
from storage import jobs, members, messages, runs
from storage.database import Session


class Order(BaseModel):
    live_run: str
    messages: list[int]
    context: list[int]
    earlier: list[int]
    sources: list[int]
    shown: list[Step]
    """The steps of the items that the live reader was shown."""
    found: list[Step]
    """What it added."""
    provisional: list[Key]
    highest: dict[Kind, int]

    def restore(self, session: Session, group: Group) -> tuple[Reading, list[Step]] | None:
        """The live reading and its steps. None if any of it has since been recalled, omitted or erased."""
        seqs, steps = {*self.messages, *self.context, *self.earlier, *self.sources}, [*self.shown, *self.found]
        said = {seq: readable(group, message) for seq, message in messages.by_seq(session, group, seqs).items()}
        words = runs.step_words(session, group.id, [step.id or 0 for step in steps])
        if len(said) < len(seqs) or len(words) < len(steps):
            return None
        reading = Reading(
            roster=members.roster(session, group),
            messages=[said[seq] for seq in self.messages],
            glossary=group.config.glossary,
            context=[said[seq] for seq in self.context],
            earlier=[said[seq] for seq in self.earlier],
            items=list(fold(_worded(step, *words[step.id or 0]) for step in self.shown).values()),
            sources={seq: said[seq] for seq in self.sources},
            provisional=frozenset(self.provisional),
            highest=self.highest,
        )
        return reading, [_worded(step, *words[step.id or 0]) for step in self.found]


def order_shadow(session: Session, run: Run, reading: Reading, found: Sequence[Step]) -> None:
    """Have the candidate, if there is one, read this later. `found` are the live reader's steps, as stored."""
    if not candidate(run.app).named:
        return
    order = Order(
        live_run=run.id,
        messages=[message.seq for message in reading.messages],
        context=[message.seq for message in reading.context],
        earlier=[message.seq for message in reading.earlier],
        sources=list(reading.sources),
        shown=[_worded(step, None, "") for item in reading.items for step in item.steps],
        found=[_worded(step, None, "") for step in found],
        provisional=sorted(reading.provisional),
        highest=dict(reading.highest),
    )
    key, payload = f"{SHADOW}:{run.id}:{order.messages[0]}", order.model_dump(mode="json")
    jobs.add(session, jobs.NewJob(key, SHADOW, SHADOW, payload, run.group.id), run.app.clock())


def _worded(step: Step, text: str | None, due_text: str) -> Step:
    return replace(step, text=text, due=step.due and replace(step.due, text=due_text))
