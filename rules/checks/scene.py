"""The messages that a model was shown, and finding a claim's ground among them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rules.checks import cues
from rules.checks.claims import Claim, Unfounded
from rules.checks.facts import Sources
from rules.checks.names import loosely
from rules.checks.wording import clause, coverage, locate, said, sentence, terms
from rules.ledger import Item
from rules.members import Naming
from rules.messages import Message, in_order
from rules.reading import Reading
from rules.script import plain

NEARBY = 3
"""How many messages on each side of a cited one count as the same exchange."""
BACKGROUND = 30
MIN_COVERAGE = 0.45
_SAME_SUBJECT = 2
_MIN_COVERAGE_ON_ONE_WORD = 0.4
_MIN_COVERAGE_ON_SUBJECT = 0.3
_DISTINCTIVE_QUOTE_CHARS = 5
_CANDIDATES = 12
_MAX_BORROWED = 3
_LABEL = re.compile(r"[a-z双]\d{1,4}|(?<![\d.])\d{1,2}(?:\.\d{1,2}){1,2}(?![\d万千亿元块折米吨倍%kw])")


@dataclass
class Ground:
    """What a claim rests on, and what the checks have found wrong with it so far."""

    cited: list[Message]
    """In time order."""
    cause: Message
    """The unread message that the step is timed by."""
    quoted: Message
    place: tuple[int, int]
    """Where the quote is in `quoted`."""
    doubtful: bool = False
    repairs: list[str] = field(default_factory=list)

    @property
    def evidence(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(message.seq for message in (self.cause, *self.cited)))

    @property
    def clause(self) -> str:
        return said(self.quoted)[slice(*clause(self.quoted, self.place))]

    @property
    def sentence(self) -> str:
        return said(self.quoted)[slice(*sentence(self.quoted, self.place))]

    @property
    def replies(self) -> list[Message]:
        """What others said after the quoted message."""
        later = self.cited[self.cited.index(self.quoted) + 1 :]
        return [message for message in later if message.author != self.quoted.author]

    def doubt(self, reason: str) -> None:
        self.doubtful = True
        self.repairs.append(f"marked as doubtful, because {reason}")

    def cite(self, messages: Iterable[Message]) -> None:
        self.cited = sorted({*self.cited, *messages}, key=in_order)


class Scene:
    """A reading, arranged for the checks. Messages that give the bot orders support nothing."""

    def __init__(self, reading: Reading) -> None:
        self.roster = reading.roster
        self.glossary = reading.glossary
        self._shown = [m for m in (*reading.context, *reading.messages) if not cues.instructs_the_bot(said(m))]
        self._places = {message.seq: place for place, message in enumerate(self._shown)}
        stated = {m.seq: m for m in reading.earlier if not cues.instructs_the_bot(said(m))}
        self._citable = {*self._places, *stated}
        self._known = {**reading.sources, **stated, **{message.seq: message for message in self._shown}}
        self._unread = {message.seq for message in reading.messages}
        self._earlier = [message for message in self._known.values() if message.seq not in self._places]
        self._terms: dict[str, set[str]] = {}

    def unread(self, message: Message) -> bool:
        return message.seq in self._unread

    def usable(self, cited: Sequence[Message]) -> list[Message]:
        """The cited messages that can be evidence, in time order."""
        usable = sorted({message for message in cited if message.seq in self._citable}, key=in_order)
        if cited and not usable:
            raise Unfounded("it rests on a message that gives the bot orders")
        return usable

    def ground(self, claim: Claim) -> Ground:
        """Find the claim's quote, and with it the message that caused the change."""
        cited = self.usable(claim.cited)
        if not cited:
            raise Unfounded("it cites no known message")
        repairs = []
        found = self._quoted(claim.quote, cited)
        if found is None and len(claim.quote) >= _DISTINCTIVE_QUOTE_CHARS:
            found = self._quoted(claim.quote, self.around(cited))
            if found:
                cited = sorted([*cited, found[0]], key=in_order)
                repairs.append("its quote is in a neighbouring message, now cited too")
        unread = [message for message in cited if self.unread(message)]
        if not unread:
            raise Unfounded("it cites no unread message")
        closest = max(unread, key=lambda message: coverage(claim.quote or claim.text, [message], self.roster))
        quoted, place = found or (closest, (0, len(closest.text)))
        cause = next((message for message in unread if in_order(message) >= in_order(quoted)), unread[-1])
        ground = Ground(cited, cause, quoted, place, claim.unsure, repairs)
        if found is None:
            if coverage(claim.quote or claim.text, cited, self.roster) < 0.6:
                raise Unfounded("its quote is not in the cited messages")
            ground.doubt("its quote is not word for word")
        return ground

    def _quoted(self, quote: str, messages: Sequence[Message]) -> tuple[Message, tuple[int, int]] | None:
        ordered = sorted(messages, key=lambda message: not self.unread(message))
        places = ((m, locate(quote, m, exact=exact)) for exact in (True, False) for m in ordered)
        return next(((message, place) for message, place in places if place), None)

    def around(self, messages: Sequence[Message], before: int = NEARBY, after: int = NEARBY) -> list[Message]:
        """The other messages of the same exchange: the neighbours, and those replied to."""
        near = {self._known[message.reply_to] for message in messages if message.reply_to in self._known}
        for message in messages:
            if (place := self._places.get(message.seq)) is not None:
                near.update(self._shown[max(0, place - before) : place + after + 1])
        return sorted(near.difference(messages), key=in_order)

    def namings(self, message: Message) -> list[Naming]:
        return loosely(self.roster).find(said(message))

    def replied_to(self, message: Message) -> Message | None:
        return None if message.reply_to is None else self._known.get(message.reply_to)

    def history(self, item: Item) -> list[Message]:
        return [self._known[seq] for seq in item.evidence if seq in self._known]

    def terms(self, text: str) -> set[str]:
        if text not in self._terms:
            self._terms[text] = terms(text, self.roster)
        return self._terms[text]

    def says(self, text: str, cited: Sequence[Message]) -> bool:
        """Whether the text is made of what these messages say, give or take rewording and what was said around them."""
        direct = coverage(text, cited, self.roster)
        if direct >= 0.6:
            return True
        wanted = self.terms(text)
        related = [message for message in self._background(cited) if wanted & self.terms(message.text)]
        shared = {term for message in cited for term in wanted & self.terms(message.text)}
        if any(term.isascii() and term.isalpha() for term in shared) and any(map(_mostly_latin, cited)):
            return True  # a translation keeps little but the terms
        if shared:
            least = _MIN_COVERAGE_ON_ONE_WORD if len(shared) < _SAME_SUBJECT else _MIN_COVERAGE_ON_SUBJECT
            return coverage(text, [*cited, *related], self.roster) >= least
        # 这个我来 says nothing itself: the task is in the exchange around it.
        near = [message for message in self.around(cited, after=0) if message in related]
        return coverage(text, [*cited, *near], self.roster) >= (0.6 if near else MIN_COVERAGE)

    def support(self, text: str, cited: Sequence[Message]) -> tuple[list[Message], list[str]]:
        """Further messages on the same subject that hold facts of the text, and the facts that are still missing."""
        borrowed: list[Message] = []
        missing = Sources(cited, self.roster).missing(text)
        if not missing:
            return borrowed, missing
        wanted = self.terms(text)
        related = sorted(self._background(cited), key=lambda message: -len(wanted & self.terms(message.text)))
        related = [message for message in related[:_CANDIDATES] if wanted & self.terms(message.text)]
        for message in [*related, *self._labelled(text, missing)]:
            if missing and len(borrowed) < _MAX_BORROWED:
                left = Sources([*cited, *borrowed, message], self.roster).missing(text)
                if len(left) < len(missing):
                    borrowed, missing = [*borrowed, message], left
        return borrowed, missing

    def other_side(self, text: str, cited: Sequence[Message]) -> Message | None:
        """The older message on the same subject that best supplies what a conflict's cited messages leave out."""
        heard = {term for message in cited for term in self.terms(message.text)}
        wanted = self.terms(text)
        missing = len(Sources(cited, self.roster).missing(text))
        older = [m for m in self._known.values() if not self.unread(m) and not cues.instructs_the_bot(said(m))]
        older = [m for m in older if m not in cited and wanted & heard & self.terms(m.text)]
        older.sort(key=lambda message: -len(wanted & self.terms(message.text)))

        def gain(message: Message) -> int:
            facts = missing - len(Sources([*cited, message], self.roster).missing(text))
            return 3 * facts + len((wanted - heard) & self.terms(message.text))

        best = max(older[:_CANDIDATES], key=gain, default=None)
        return best if best and gain(best) else None

    def _labelled(self, text: str, missing: list[str]) -> list[Message]:
        """For a number that is part of a name, as in 双11 or version 5.8, a message that uses that name."""
        labels = [match[0] for match in _LABEL.finditer(plain(text)) if any(fact in match[0] for fact in missing)]
        users = ([message for message in (*self._shown, *self._earlier) if label in said(message)] for label in labels)
        return [messages[0] for messages in users if messages]

    def _background(self, cited: Sequence[Message]) -> list[Message]:
        return list(dict.fromkeys([*self.around(cited, before=BACKGROUND), *self._earlier]))


def _mostly_latin(message: Message) -> bool:
    return sum(char.isascii() for char in message.text) > 0.8 * len(message.text)
