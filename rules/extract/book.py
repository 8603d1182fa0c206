"""The reader's working state: the items so far, an index of their words, and the talk just before.

All of it can be rebuilt from a reading's items, sources and context, and the reader never looks ahead. So it makes
little difference how a chat is cut into readings.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import islice
from math import sqrt
from sys import intern
from typing import Any

from rules.extract.lines import Line, Parser
from rules.extract.nouns import Nouns
from rules.extract.words import chatter, grammar
from rules.ledger import IDLE_AFTER, Action, Due, Item, Key, Kind, Numbering, Origin, Status, Step, advance, start
from rules.messages import Message, in_order
from rules.reading import Reading
from rules.tokens import tokens

RECENT = 20
"""How many messages back a message without a reply mark can attach."""
REMEMBERED = timedelta(days=30)
"""Answers and decisions are recalled for longer than an idle todo."""
_POSTINGS = 40
"""Items kept for each term, newest first. A term that more share tells nothing apart."""
_PARSED = 500
"""Lines kept parsed, the least recently used going first."""
_ORDERS = 2
_LATELY = timedelta(days=4)
_SHORT = 120
"""In characters. A longer message is about many things."""
_FIGURE = re.compile(r"\d|[周週期拜][一二三四五六日天]|[两二三四五六七八九十][十百千万点号折块]")
_ECHOES = 8
"""A word that so many messages with figures share does not tie two of them together."""
_COMPARED = timedelta(days=14)
"""How long a figure is compared with later ones."""
_BACKGROUND = 0.5
"""The weight of a term that is in an item's messages but not in its wording."""


@dataclass(frozen=True, slots=True)
class Match:
    item: Item
    shared: float
    """The terms in common, each counted by its weight in the item."""
    score: float
    """The same, with the terms that several open items have counted for less."""


class Book:
    def __init__(self, reading: Reading) -> None:
        self.roster = reading.roster
        self.parser = Parser(reading.roster, reading.glossary)
        self._names = intern(repr((*reading.roster, *reading.glossary)))
        self.steps: list[Step] = []
        self._numbering = Numbering(reading.highest)
        self._messages = {**reading.sources, **{m.seq: m for m in (*reading.context, *reading.messages)}}
        self._lines: dict[int, Line] = {}
        self._items: dict[Key, Item] = {}
        self._index: dict[tuple[Kind, str], dict[Key, float]] = defaultdict(dict)
        self._citing: dict[int, dict[Key, set[Action]]] = defaultdict(dict)
        self._owned: dict[int | None, dict[Key, None]] = defaultdict(dict)
        self._ordered: dict[int | None, list[datetime]] = defaultdict(list)
        self._figured: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_ECHOES))
        self.recent = deque(filter(None, (self.line(m.seq) for m in reading.context[-RECENT:])), maxlen=RECENT)
        for message in reading.context:
            self._note_figures(message)
        for item in sorted(reading.items, key=lambda item: item.touched):
            self._items[item.key] = item
            for step in item.steps:
                self._file(item, step)

    def line(self, seq: int | None) -> Line | None:
        """The line of a message that the reading holds. One that instructs the bot counts as never said."""
        if seq is None or seq not in self._messages:
            return None
        line = self._lines.pop(seq, None) or self.parser.line(self._messages[seq])
        self._lines[seq] = line
        _trim(self._lines, _PARSED)
        return None if line.instructs_bot else line

    def heard(self, line: Line) -> None:
        self.recent.append(line)
        self._note_figures(line.message)

    def _note_figures(self, message: Message) -> None:
        """Indexes a message that may give a figure, without parsing it, so that a long context costs little."""
        if len(message.text) <= _SHORT and _FIGURE.search(message.text):
            for token in set(tokens(message.text)):
                self._figured[token].append(message.seq)

    def echoes(self, line: Line) -> list[Line]:
        """What others have lately said with figures, in most nearly the same words as this line."""
        holders = (self._figured.get(term, ()) for term in line.terms if not term.isdigit())
        counts = Counter(seq for seqs in holders if len(seqs) < _ECHOES for seq in seqs)
        ranked = sorted(((count, self._messages[seq]) for seq, count in counts.items()), key=_closeness)
        others = (old for _, old in ranked if old.author != line.author and line.time - old.time <= _COMPARED)
        return list(filter(None, (self.line(old.seq) for old in islice(others, 4))))

    def before(self, line: Line, count: int, within: timedelta) -> list[Line]:
        """Up to `count` lines just before this one, latest first."""
        time = line.message.time
        earliest = time - within
        found: list[Line] = []
        for old in reversed(self.recent):
            if len(found) == count or old.message.time < earliest:
                break
            if old.message.time < time or in_order(old.message) < in_order(line.message):
                found.append(old)
        return found

    def parent(self, line: Line) -> Line | None:
        """The line that this one replies to or quotes."""
        quote = line.message.quote
        if line.message.reply_to is None and quote and (opening := quote.text.strip().rstrip(".…")):
            return next((old for old in reversed(self.recent) if old.message.text.strip().startswith(opening)), None)
        return None if line.message.reply_to == line.seq else self.line(line.message.reply_to)

    def answered_by(self, line: Line, count: int, within: timedelta) -> list[Line]:
        """What a line may be answering: the one that it replies to, or else those just before."""
        return [parent] if (parent := self.parent(line)) else self.before(line, count, within)

    def bantering(self, line: Line) -> bool:
        """Whether a line that shows no sign of work goes on from small talk or a joke."""
        earlier = self.before(line, 2, timedelta(minutes=6))
        return not line.businesslike and any(old.joking or (old.idle and old.has(chatter.LEISURE)) for old in earlier)

    def quoted(self, line: Line) -> Line | None:
        """The words that a line quotes. They can say what it is about, but give nobody a task or a deadline."""
        quote = line.message.quote
        if quote is None:
            return None
        return self.parser.line(replace(line.message, text=quote.text, quote=None, reply_to=None, mentions=()))

    def citing(self, line: Line | None, kind: Kind, *actions: Action) -> list[Item]:
        """The items with a step that rests on the line: any step, or one of these actions."""
        if line is None or not (cited := self._citing.get(line.message.seq)):
            return []
        keys = (
            key for key, taken in cited.items() if key.kind is kind and (not actions or taken.intersection(actions))
        )
        return [item for key in keys if (item := self._items[key]).status is not Status.WITHDRAWN]

    def current(self, item: Item) -> Item:
        """The item with the steps that it has taken since."""
        return self._items[item.key]

    def cites(self, item: Item, line: Line) -> bool:
        return item.key in self._citing.get(line.seq, {})

    def owned(self, member: int | None, now: datetime) -> list[Item]:
        """The member's live open todos."""
        items = (self._items[key] for key in self._owned[member])
        return [item for item in items if item.owner == member and item.status is Status.OPEN and _live(item, now)]

    def own_named_in(self, line: Line) -> Item | None:
        """The speaker's own todo that a line names, even if it was lately taken for done."""
        if not self._owned.get(line.author):
            return None
        found = [match for match in self.search(Kind.TODO, line.terms, line.time)[:4] if match.shared >= 1]
        for match in found:
            item = match.item
            current = item.status is Status.OPEN or (item.status is Status.DONE and line.time - item.touched <= _LATELY)
            best = 2 * match.score > found[0].score
            if item.owner == line.author and current and best and not self.is_other(item, line.nouns):
                return item
        return None

    def leads(self, member: int, now: datetime) -> bool:
        """Whether the member has a say: by rank, or by having lately given out work more than once."""
        known = self.roster.get(member)
        if known and (known.admin or any(name.endswith(grammar.RANKS) for name in known.names)):
            return True
        return sum(now - time <= IDLE_AFTER for time in self._ordered[member]) >= _ORDERS

    def is_other(self, item: Item, nouns: Nouns) -> bool:
        """Whether the item is about another client, place or number than a text is."""
        return self.parser.nouns(item.text).differs(nouns)

    def search(self, kind: Kind, terms: Iterable[str], now: datetime) -> list[Match]:
        """The live items that share terms with a text, best first."""
        shared: dict[Key, float] = defaultdict(float)
        score: dict[Key, float] = defaultdict(float)
        for term in sorted(terms):
            if (kind, term) not in self._index:
                continue
            holders = dict(self._holders(kind, term, now))
            rivals = sum(weight == 1 and self._items[key].status is Status.OPEN for key, weight in holders.items())
            for key, weight in holders.items():
                shared[key] += weight
                score[key] += weight / sqrt(rivals or 1)
        ranked = sorted(score, key=lambda key: (score[key], key), reverse=True)
        return [Match(self._items[key], shared[key], score[key]) for key in ranked]

    def create(
        self,
        kind: Kind,
        text: str,
        line: Line,
        also: Iterable[int] = (),
        *,
        by: int | None = None,
        owner: int | None = None,
        due: Due | None = None,
    ) -> Item:
        key = self._numbering.next(kind)
        author = line.author if by is None else by
        step = Step(key, Action.CREATED, line.time, _cite(line, also), Origin.RULES, author, text, owner, due)
        return self._keep(start(step), step)

    def record(
        self,
        item: Item,
        action: Action,
        line: Line,
        also: Iterable[int] = (),
        *,
        text: str | None = None,
        owner: int | None = None,
        due: Due | None = None,
        doubtful: bool = False,
    ) -> Item:
        step = Step(
            item.key, action, line.time, _cite(line, also), Origin.RULES, line.author, text, owner, due, doubtful
        )
        return self._keep(advance(self._items[item.key], step), step)

    def _keep(self, item: Item, step: Step) -> Item:
        self.steps.append(step)
        self._items[item.key] = item
        self._file(item, step)
        return item

    def _file(self, item: Item, step: Step) -> None:
        for seq in step.evidence:
            self._citing[seq].setdefault(item.key, set()).add(step.action)
        if item.kind is Kind.TODO:
            self._owned[item.owner][item.key] = None
            _trim(self._owned[item.owner], _POSTINGS)
            if step.action is Action.CREATED and step.owner not in (None, step.by):
                self._ordered[step.by] = sorted((*self._ordered[step.by], step.time))[-_ORDERS:]
        said = tuple(map(self._messages.get, step.evidence))
        postings = _remembered((self._names, item.kind, item.text, step.action, step.by == item.owner, said))
        if not postings:
            postings[:] = [(tuple(map(intern, terms)), weight) for terms, weight in self._postings(item, step)]
        for terms, weight in postings:
            self._post(item.key, terms, weight)

    def _postings(self, item: Item, step: Step) -> Iterator[tuple[Iterable[str], float]]:
        """The terms that a step has its item found by. They may rest only on what `_file` remembers them under."""
        if step.action in (Action.CREATED, Action.REWORDED):
            yield self.parser.terms(item.text) | self.parser.aside(item.text), 1
        if step.action in (Action.CREATED, Action.ASKED):
            for line in filter(None, map(self.line, step.evidence)):
                # A long message or a list is about many things, and would tie its items together.
                if len(line.plain) <= _SHORT and not any(clause.listed for clause in line.clauses):
                    yield line.terms, 1 if step.action is Action.ASKED else _BACKGROUND
        elif item.kind is Kind.TODO and step.by == item.owner and step.action in (Action.NOTED, Action.DUE_MOVED):
            for line in filter(None, map(self.line, step.evidence[:1])):
                yield line.terms if len(line.plain) <= _SHORT else (), _BACKGROUND
        elif step.action is Action.ANSWERED and step.evidence and (answer := self.line(step.evidence[0])):
            yield answer.facts, _BACKGROUND

    def _post(self, key: Key, terms: Iterable[str], weight: float) -> None:
        for term in terms:
            postings = self._index[key.kind, term]
            postings[key] = max(weight, postings.get(key, 0))
            _trim(postings, _POSTINGS)

    def _holders(self, kind: Kind, term: str, now: datetime) -> Iterator[tuple[Key, float]]:
        for key, weight in self._index.get((kind, term), {}).items():
            if _live(self._items[key], now):
                yield key, weight


@lru_cache(maxsize=4096)
def _remembered(basis: tuple[object, ...]) -> list[tuple[tuple[str, ...], float]]:
    """The place for a step's postings. Parsing every open item anew would be most of a short reading."""
    return []


def _closeness(echo: tuple[int, Message]) -> tuple[int, int]:
    return -echo[0], -echo[1].seq


def _live(item: Item, now: datetime) -> bool:
    if item.status is Status.WITHDRAWN:
        return False
    if now - item.steps[-1].time <= IDLE_AFTER:  # spares a pass over a long history
        return True
    return not item.dormant(now) if item.kind in (Kind.TODO, Kind.CONFLICT) else now - item.touched <= REMEMBERED


def _cite(line: Line, also: Iterable[int]) -> tuple[int, ...]:
    return tuple(dict.fromkeys((line.seq, *also)))


def _trim(entries: dict[Any, Any], size: int) -> None:
    if len(entries) > size:
        del entries[next(iter(entries))]
