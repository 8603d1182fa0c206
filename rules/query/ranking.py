"""Ranking messages and items against a question. A message is read with those that it answers or goes on from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property, lru_cache

from rules.extract import is_small_talk, talk
from rules.extract.words import cues
from rules.ledger import Item, Kind, Status
from rules.messages import Message, in_order
from rules.query import words
from rules.query.matching import Matcher, best_of, holds
from rules.query.question import Question
from rules.script import plain

SAME_TALK = timedelta(minutes=40)
SAME_BREATH = timedelta(minutes=6)
MAX_TEXT = 2000
REACTION_CHARS = 6
"""A message that says more than this before its 好了 has a subject of its own."""
# How far a message is taken to be about what another message says.
ANSWERING = 0.9
GOING_ON = 0.8
SAME_ITEM = 0.75
NEARBY = 0.45
CODED = 3
"""The codes in so many of the best messages are followed up."""

_CODE = re.compile(r"(?<=[a-z号#])-?(\d{4,20})(?![\d.])")


@dataclass(frozen=True)
class Pool:
    """The part of a group's history that was loaded for one question."""

    messages: Mapping[int, Message]
    previous: Mapping[int, int]
    """By seq, the message just before, where that was loaded too."""
    items: Sequence[Item] = ()
    frequency: Mapping[str, int] = field(default_factory=dict)
    """How many messages of the whole history hold each needle."""
    size: int = 0

    @cached_property
    def texts(self) -> dict[int, str]:
        """In plain form."""
        return {seq: plain(message.text[:MAX_TEXT]) for seq, message in self.messages.items()}

    @cached_property
    def following(self) -> dict[int, int]:
        return {earlier: later for later, earlier in self.previous.items()}

    @cached_property
    def replies(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for message in self.messages.values():
            if message.reply_to is not None:
                found[message.reply_to].append(message.seq)
        return dict(found)

    @cached_property
    def citing(self) -> dict[int, list[Item]]:
        found = defaultdict(list)
        for item in self.items:
            for seq in item.evidence:
                found[seq].append(item)
        return dict(found)

    def before(self, seq: int, count: int) -> list[Message]:
        """The messages just before in the same talk, nearest first."""
        return self._walk(self.previous, seq, count)

    def after(self, seq: int, count: int) -> list[Message]:
        return self._walk(self.following, seq, count)

    def corrected(self, message: Message) -> Message | None:
        """For a message that owns up to a slip, its author's last statement."""
        if message.reply_to is not None or not words.CORRECTING.search(self.texts[message.seq]):
            return None
        return next((earlier for earlier in self.before(message.seq, 4) if earlier.author == message.author), None)

    def _walk(self, links: Mapping[int, int], seq: int, count: int) -> list[Message]:
        found = [self.messages[seq]]
        while len(found) <= count and (step := self.messages.get(links.get(found[-1].seq, -1))):
            if abs(step.time - found[-1].time) > SAME_TALK:
                break
            found.append(step)
        return found[1:]


@dataclass(frozen=True, slots=True)
class Hit:
    message: Message
    own: float
    """The share of the subject in its own words."""
    share: float
    """The share when it is read in context."""
    basis: Message | None
    """The message that it goes on from, if that adds to the share."""
    gives: bool
    """It holds the kind of fact wanted."""
    asks: bool
    idle: bool
    """It only acknowledges, or chats."""

    @property
    def seq(self) -> int:
        return self.message.seq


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
    """Best first, as are the items."""
    items: Sequence[ItemHit]


@lru_cache(maxsize=2048)
def asks(text: str) -> bool:
    """Whether plain text asks for something."""
    clauses = talk.without_media(text).replace(",", " ").replace("。", " ").split()[:40]
    return any(cues.ASKING.search(clause) or words.PLEADING.search(clause) for clause in clauses)


def codes(text: str) -> list[str]:
    """The digits of the order, ticket and bug numbers in plain text, by which later talk may name the matter."""
    return _CODE.findall(talk.without_media(text))[:2]


def rank(question: Question, pool: Pool) -> Ranking:
    return _Ranker(question, pool).ranking() if question.terms else Ranking(question, [], [])


def describe(question: Question, pool: Pool, seq: int, share: float) -> Hit:
    """A message that is known to be about the subject, as a hit."""
    text, gives = pool.texts[seq], words.GIVES.get(question.want or "")
    fits = gives is None or gives.search(text) is not None
    return Hit(pool.messages[seq], share, share, None, fits, asks(text), is_small_talk(text))


class _Ranker:
    def __init__(self, question: Question, pool: Pool) -> None:
        self._pool = pool
        frequency = {
            needle: max(pool.frequency.get(needle, 0), sum(holds(text, needle) for text in pool.texts.values()))
            for needle in question.needles
        }
        for letter in {term.text for term in question.terms if len(term.text) == 1}:  # these are not in the index
            sampled = sum(letter in text for text in pool.texts.values())
            frequency[letter] = sampled * max(1, pool.size // max(1, len(pool.texts)))
        self._matcher = matcher = Matcher(question, frequency, max(pool.size, len(pool.messages)))
        self._own = {seq: matcher.credits(pool.texts[seq], message) for seq, message in pool.messages.items()}
        self._naming = {seq for seq, found in self._own.items() if matcher.names_subject(found)}
        self._best = sorted(self._naming, key=lambda seq: (matcher.share(self._own[seq]), seq), reverse=True)[:40]
        self._codes: dict[str, list[Message]] = defaultdict(list)
        for seq in self._best[:CODED]:
            for code in codes(pool.texts[seq]):
                self._codes[code].append(pool.messages[seq])
        self._worded = {item.key: matcher.credits(plain(item.text)) for item in pool.items}

    def ranking(self) -> Ranking:
        found: dict[int, Hit] = {}
        for message in sorted((self._pool.messages[seq] for seq in self._candidates()), key=in_order):
            if hit := self._hit(message, found):
                found[message.seq] = hit
        hits = list(found.values())
        hits.sort(key=lambda hit: (hit.share + 0.3 * hit.own, hit.message.time, hit.seq), reverse=True)
        items = [matched for item in self._pool.items if (matched := self._item(item))]
        items.sort(key=lambda matched: (matched.share + matched.own, matched.item.touched), reverse=True)
        return Ranking(self._matcher.question, hits, items)

    def _candidates(self) -> set[int]:
        pool = self._pool
        found = {*self._best, *(seq for code in self._codes for seq, text in pool.texts.items() if code in text)}
        for seq in self._best[:15]:
            found.update(message.seq for message in pool.after(seq, 4))
            found.update(pool.replies.get(seq, ()))
            found.update(cited for item in pool.citing.get(seq, ()) for cited in item.evidence[-8:])
        quoting = {seq for seq, message in pool.messages.items() if message.quote}
        return (found | quoting) & pool.messages.keys()

    def _hit(self, message: Message, earlier: Mapping[int, Hit]) -> Hit | None:
        matcher, text, own = self._matcher, self._pool.texts[message.seq], self._own[message.seq]
        links = [(other, trust) for other, trust in self._links(message) if other.seq in self._naming]
        sources = [(own, 1.0), *((self._own[other.seq], trust) for other, trust in links)]
        if message.quote and matcher.names_subject(quoted := matcher.credits(plain(message.quote.text[:MAX_TEXT]))):
            sources.append((quoted, ANSWERING))
        if message.seq not in self._naming and all(trust <= NEARBY for _, trust in sources[1:]):
            return None
        if talk.instructs_bot(text):
            return None
        gains = [
            (matcher.share(best_of([(own, 1.0), (self._own[other.seq], trust)])), other)
            for other, trust in links
            if trust >= GOING_ON
        ]
        gain, basis = max(gains, key=lambda pair: pair[0], default=(0.0, None))
        share, own_share = matcher.fit(best_of(sources)), matcher.share(own)
        # An answer or a correction is about whatever its question or its slip was about, context and all.
        inherited = [earlier[other.seq].share for other, trust in links if trust == ANSWERING and other.seq in earlier]
        share = max([share, *(ANSWERING * known for known in inherited)])
        basis = basis if gain > own_share + 0.2 else None
        return Hit(message, own_share, share, basis, matcher.gives(text), asks(text), is_small_talk(text))

    def _links(self, message: Message) -> Iterator[tuple[Message, float]]:
        pool = self._pool
        if parent := pool.messages.get(message.reply_to or -1):
            yield parent, ANSWERING
        else:
            yield from self._spoken_before(message)
        for later in pool.after(message.seq, 2):
            yield later, GOING_ON - 0.1 if _one_breath(message, later) else NEARBY
        for item in pool.citing.get(message.seq, ()):
            trust = ANSWERING if item.kind is Kind.QUESTION and message.seq in item.answers else SAME_ITEM
            cited = item.evidence
            # A step that mentions the subject in passing does not make the whole item about it.
            about = cited[0] in self._naming or self._matcher.names_subject(self._worded[item.key])
            if about or item.kind is not Kind.TODO:
                others = filter(None, map(pool.messages.get, (*cited[:3], *cited[-5:])))
                yield from ((other, trust if other.time <= message.time else NEARBY) for other in others)
        if corrected := pool.corrected(message):
            yield corrected, ANSWERING
        for code, holders in self._codes.items():
            if holds(pool.texts[message.seq], code):
                yield from ((holder, ANSWERING) for holder in holders if holder.time < message.time)

    def _spoken_before(self, message: Message) -> Iterator[tuple[Message, float]]:
        pool = self._pool
        reacts = words.REACTING.search(pool.texts[message.seq][:REACTION_CHARS]) is not None
        unbroken = True
        for distance, earlier in enumerate(pool.before(message.seq, 3)):
            if unbroken and _one_breath(earlier, message):
                yield earlier, GOING_ON
            elif unbroken and earlier.seq in self._naming and self._awaits_answer(earlier):
                yield earlier, ANSWERING if earlier.author != message.author else NEARBY
            elif reacts and (unbroken or distance == 1):
                yield earlier, GOING_ON
            else:
                yield earlier, NEARBY
            unbroken = unbroken and (earlier.author == message.author or len(pool.texts[earlier.seq]) <= 4)

    def _awaits_answer(self, message: Message) -> bool:
        """A polite request is worded as a question, but whoever speaks next need not be answering it."""
        assigns = any(
            item.kind is Kind.TODO and item.created.evidence[:1] == (message.seq,)
            for item in self._pool.citing.get(message.seq, ())
        )
        return not assigns and asks(self._pool.texts[message.seq])

    def _item(self, item: Item) -> ItemHit | None:
        matcher, worded = self._matcher, self._worded[item.key]
        cited = [(self._own[seq], ANSWERING) for seq in item.evidence if seq in self._naming]
        if item.status is Status.WITHDRAWN or not (cited or matcher.names_subject(worded)):
            return None
        owned = [float(item.owner in term.members) for term in matcher.question.terms]
        own = best_of([(worded, 1.0), (owned, 1.0)])
        return ItemHit(item, matcher.share(own), matcher.fit(best_of([(own, 1.0), *cited])))


def _one_breath(first: Message, second: Message) -> bool:
    return first.author == second.author and second.time - first.time <= SAME_BREATH and second.reply_to is None
