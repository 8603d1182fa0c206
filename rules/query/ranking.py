"""Ranking messages and items against a question. A message is read with the others of its thread."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rules.extract import talk
from rules.ledger import Item, Status
from rules.messages import Message, in_order
from rules.query.matching import Credits, Matcher, best_of
from rules.query.pool import MAX_TEXT, Pool
from rules.query.question import Question
from rules.query.threads import Threads
from rules.query.traits import Traits, codes, parts, traits
from rules.query.weights import Signs
from rules.script import plain

__all__ = ["CODED", "Hit", "ItemHit", "Pool", "Ranking", "codes", "describe", "rank"]

SEEDS = 20
"""So many of the messages that hold most of the subject are hits by themselves."""
FOLLOWED = 10
"""The links of so many messages are followed."""
WEAK = 0.12
"""A link with less than this chance is dropped."""
LOOSE_TIE = 0.2
# The powers of a link's chance with which a tie, and the subject's words, pass along it.
TYING = 0.6
READING = 0.4
QUOTING = 0.9
SWAPPED = 0.6
CODED = 3
"""The codes in so many of the best messages are followed up."""

Links = Mapping[int, Mapping[int, float]]
"""By the seqs of two messages, the chance that they are about one matter."""


@dataclass(frozen=True, slots=True)
class Hit:
    message: Message
    own: float
    """The share of the subject in its own words."""
    share: float
    """The share when it is read in its thread."""
    tie: float
    """From 0 to 1, how firmly it belongs with the messages that hold most of the subject."""
    head: float
    """How far it holds the subject's last noun, which in Chinese is the thing itself."""
    swaps: bool
    """It has another word in the place of one of the subject's."""
    gives: bool
    """It holds the kind of fact wanted."""
    traits: Traits
    text: str
    """In plain form; of a list, only the entry that is about the subject."""

    @property
    def seq(self) -> int:
        return self.message.seq

    @property
    def marks(self) -> frozenset[str]:
        return self.traits.marks

    @property
    def asks(self) -> bool:
        return "asks" in self.marks

    @property
    def idle(self) -> bool:
        """It only acknowledges, or chats."""
        return "idle" in self.marks


@dataclass(frozen=True, slots=True)
class ItemHit:
    item: Item
    own: float
    share: float
    """With the messages that it cites."""


@dataclass(frozen=True)
class Ranking:
    question: Question
    hits: Sequence[Hit]
    """The best worded first, as are the items."""
    items: Sequence[ItemHit]
    links: Links = field(default_factory=dict)
    coverage: Signs = field(default_factory=dict)
    """Which parts of the subject the group ever spoke of."""
    follows: bool = False
    """The question is taken as going on from an earlier one."""


def rank(question: Question, pool: Pool) -> Ranking:
    return _Ranker(question, pool).ranking() if question.terms else Ranking(question, [], [])


def describe(question: Question, pool: Pool, seq: int, share: float) -> Hit:
    """A message that is known to be about the subject, as a hit."""
    text = pool.texts[seq]
    return Hit(
        pool.messages[seq],
        share,
        share,
        share,
        share,
        False,
        question.is_given(text),
        traits(text, question.roster),
        text,
    )


class _Ranker:
    def __init__(self, question: Question, pool: Pool) -> None:
        self._question, self._pool = question, pool
        frequency = {
            needle: max(pool.frequency.get(needle, 0), len(pool.holding(needle))) for needle in question.needles
        }
        for letter in {term.text for term in question.terms if len(term.text) == 1}:  # these are not in the index
            frequency[letter] = len(pool.holding(letter)) * max(1, pool.size // max(1, len(pool.texts)))
        self._matcher = matcher = Matcher(question, frequency, max(pool.size, len(pool.messages)))
        self._credits: dict[int, Credits] = {}
        self._focus: dict[int, str] = {}
        holders = {seq for needle in matcher.worth_finding for seq in pool.holding(needle)}
        if all(term.members or term.days for term in question.terms):
            holders = set(pool.messages)
        holders.update(seq for seq, message in pool.messages.items() if message.quote)
        shares = {seq: matcher.share(found) for seq in holders if matcher.names_subject(found := self._own(seq))}
        best = sorted(shares, key=lambda seq: (shares[seq], seq), reverse=True)[:SEEDS]
        self._seeds = {seq: (shares[seq] / shares[best[0]]) ** 2 for seq in best}
        for seq in best[1:]:
            if shares[seq] < shares[best[0]] and matcher.swaps(pool.texts[seq], self._own(seq)):
                self._seeds[seq] *= SWAPPED
        self._threads = Threads(pool, question.roster, self._focus)

    def ranking(self) -> Ranking:
        pool, matcher = self._pool, self._matcher
        ties, links = self._follow()
        order = sorted(ties, key=lambda seq: in_order(pool.messages[seq]))
        read = {seq: self._own(seq) for seq in order}
        for seq in (*order, *reversed(order)):
            sources = [
                (read[other], link**READING) for other, link in links.get(seq, {}).items() if self._passes_on(other)
            ]
            read[seq] = best_of([(read[seq], 1.0), *sources])
        hits = [self._hit(seq, read[seq], ties[seq]) for seq in order if not talk.instructs_bot(pool.texts[seq])]
        own = {hit.seq: hit.own for hit in hits}
        support = {seq: sum(link * own.get(other, 0) for other, link in links.get(seq, {}).items()) for seq in own}
        hits.sort(key=lambda hit: (hit.own + 0.3 * hit.share + 0.05 * support[hit.seq], in_order(hit.message)))
        hits.reverse()
        items = [matched for item in pool.items if (matched := self._item(item))]
        items.sort(key=lambda matched: (matched.share + matched.own, matched.item.touched), reverse=True)
        fullest = max(hits, key=lambda hit: hit.share, default=None)
        coverage = matcher.coverage(self._own(hits[0].seq), read[fullest.seq]) if fullest else {}
        return Ranking(self._question, hits, items, links, coverage)

    def _follow(self) -> tuple[dict[int, float], Links]:
        """From the best messages along their links, the most firmly tied first."""
        ties, waiting = dict(self._seeds), set(self._seeds)
        links: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for _ in range(FOLLOWED):
            seq = max(waiting, key=lambda seq: (ties[seq], seq), default=None)
            if seq is None or ties[seq] < LOOSE_TIE:
                break
            waiting.remove(seq)
            for other, found in self._threads.links(seq).items():
                link = found + (1 - found) * self._in_common(seq, other)
                if link >= WEAK and (other in ties or ties[seq] * link**TYING >= LOOSE_TIE):
                    links[seq][other] = links[other][seq] = link
                    if other not in ties and self._passes_on(other):
                        waiting.add(other)
                    ties[other] = max(ties.get(other, 0), ties[seq] * link**TYING)
        return ties, dict(links)

    def _in_common(self, seq: int, other: int) -> float:
        """Two messages are the likelier to be about one matter if the words that they share are the question's."""
        if other not in self._seeds or seq not in self._seeds:
            return 0.0
        return self._matcher.telling([min(pair) for pair in zip(self._own(seq), self._own(other), strict=True)])

    def _passes_on(self, seq: int) -> bool:
        """A list would join all its matters into one thread."""
        return "lists" not in self._threads.traits(seq).marks

    def _own(self, seq: int) -> Credits:
        if seq not in self._credits:
            matcher, message, text = self._matcher, self._pool.messages[seq], self._pool.texts[seq]
            found = matcher.credits(text, message)
            if len(text) > 30 and len(entries := parts(text)) > 2 and matcher.names_subject(found):
                self._focus[seq] = max(entries, key=lambda entry: matcher.share(matcher.credits(entry)))
                found = best_of([(matcher.credits(self._focus[seq], message), 1.0), (found, 0.7)])
            if message.quote:
                found = best_of([(found, 1.0), (matcher.credits(plain(message.quote.text[:MAX_TEXT])), QUOTING)])
            self._credits[seq] = found
        return self._credits[seq]

    def _hit(self, seq: int, read: Credits, tie: float) -> Hit:
        matcher, text = self._matcher, self._focus.get(seq) or self._pool.texts[seq]
        own, gives = self._own(seq), self._question.is_given(text)
        scores = matcher.share(own), matcher.fit(read), tie, matcher.head(own), matcher.swaps(text, own)
        return Hit(self._pool.messages[seq], *scores, gives, self._threads.traits(seq), text)

    def _item(self, item: Item) -> ItemHit | None:
        matcher = self._matcher
        worded = matcher.credits(plain(item.text))
        cited = [(self._own(seq), QUOTING) for seq in item.evidence if seq in self._seeds]
        if item.status is Status.WITHDRAWN or not (cited or matcher.names_subject(worded)):
            return None
        owned = [float(item.owner in term.members) for term in self._question.terms]
        own = best_of([(worded, 1.0), (owned, 1.0)])
        return ItemHit(item, matcher.share(own), matcher.fit(best_of([(own, 1.0), *cited])))
