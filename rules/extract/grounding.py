"""Holds what the rules have worded to the check that a model's wording must pass.

An item's evidence only grows, and topics that are merged pool theirs, so what passes here passes later too.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from rules.checks import unsupported
from rules.extract.book import RECENT
from rules.extract.lines import LONGEST_MESSAGE
from rules.ledger import Action, Key, Kind, Step, Topic
from rules.messages import Message, in_order
from rules.reading import Findings, Reading
from rules.script import plain

_WORDING = (Action.CREATED, Action.REWORDED)
_ASIDE = re.compile("（[^（）]{1,40}）$")
_CLAUSE = re.compile(r"(?:[^，,。；;！!？?\n]|(?<=\d),(?=\d))+[？?]?")


def grounded(findings: Findings, reading: Reading) -> Findings:
    """The findings, with no name, number, link or time that their cited messages do not support."""
    ground = _Ground(reading)
    steps = [sound for step in findings.steps if (sound := ground.step(step))]
    topics = [topic for topic in findings.topics if ground.supports(topic)]
    return Findings(steps, topics, findings.warnings)


class _Ground:
    def __init__(self, reading: Reading) -> None:
        self._roster = reading.roster
        self._talk = (*reading.context, *reading.messages)
        self._messages = {**reading.sources, **{message.seq: message for message in self._talk}}
        self._known = {item.key: item for item in reading.items}
        self._added: dict[Key, list[int]] = {}

    def step(self, step: Step) -> Step | None:
        owner = self._roster.name(step.owner)
        if owner and self._missing(owner, self._cited(step)):
            step = self._citing(step, owner, reworded=True) or replace(step, owner=None)
            if step.action is Action.REASSIGNED and step.owner is None:
                return None
        if step.due and self._missing(step.due.text, self._cited(step)):
            step = self._citing(step, step.due.text) or replace(step, due=None)
            if step.action is Action.DUE_MOVED and step.due is None:
                return None
        if step.text and step.action in _WORDING and self._missing(step.text, self._cited(step)):
            step = self._citing(step, step.text) or replace(step, text=self._plainer(step, step.text))
        self._added.setdefault(step.key, []).extend(step.evidence)
        return step

    def supports(self, topic: Topic) -> bool:
        return not any(self._missing(text, topic.evidence) for text in (topic.title, topic.summary))

    def _cited(self, step: Step) -> list[int]:
        known = self._known.get(step.key)
        return [*step.evidence, *self._added.get(step.key, ()), *(known.evidence if known else ())]

    def _held(self, seqs: Iterable[int | None]) -> list[Message]:
        return [self._messages[seq] for seq in dict.fromkeys(seqs) if seq is not None and seq in self._messages]

    def _missing(self, text: str, seqs: Iterable[int]) -> list[str]:
        return unsupported(text, sorted(self._held(seqs), key=in_order), self._roster)

    def _citing(self, step: Step, text: str, *, reworded: bool = False) -> Step | None:
        """The step with the messages that the text's facts came from, if they can all be found.

        Unless it may be `reworded`, as an owner's name is, a message must hold the fact as it is written. Every
        message supports its own day and speaker, which does not make it their source.
        """
        if step.key.kind is Kind.QUESTION:
            return None  # whatever it cited would count as one more asking
        for fact in self._missing(text, self._cited(step)):
            holders = (old for old in self._near(step) if reworded or plain(fact) in plain(old.text))
            if source := next((old for old in holders if not self._missing(fact, [old.seq])), None):
                step = replace(step, evidence=tuple(dict.fromkeys((*step.evidence, source.seq))))
        return None if self._missing(text, self._cited(step)) else step

    def _near(self, step: Step) -> Iterator[Message]:
        """What the step's messages reply to, and then the talk just before it, latest first."""
        yield from self._held(message.reply_to for message in self._held(step.evidence))
        at = self._places.get(step.evidence[0], 0)
        yield from reversed(self._talk[max(0, at - RECENT) : at])

    @cached_property
    def _places(self) -> dict[int, int]:
        return {message.seq: at for at, message in enumerate(self._talk)}

    def _plainer(self, step: Step, text: str) -> str:
        """The wording without the subject or the aside that the rules added, or else the speakers' own words."""
        conflict = step.key.kind is Kind.CONFLICT
        heading = "说法对不上：" if conflict else ""
        for shorter in (_ASIDE.sub("", text), text.partition("：")[2] and heading + text.partition("：")[2]):
            if shorter and not self._missing(shorter, self._cited(step)):
                return shorter
        said = self._held(step.evidence)
        if not conflict:
            return self._own_words(said[0], text)
        sides = sorted(said, key=in_order)
        return heading + "，".join(
            f"{self._roster.name(side.author) or '有人'}说“{self._own_words(side, text)}”" for side in sides
        )

    def _own_words(self, message: Message, text: str) -> str:
        """The clause of a message that is nearest to a wording."""
        clauses = [clause.strip() for clause in _CLAUSE.findall(message.text[:LONGEST_MESSAGE])]
        clauses.sort(key=lambda clause: -len(set(clause) & set(text)))
        return next((words for words in clauses if words and not self._missing(words, [message.seq])), message.text)
