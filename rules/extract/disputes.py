"""Finds the two sides of an open dispute: an objection, or an exchange in which neither gives way."""

import re
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache

from rules.checks.numbers import find_numbers
from rules.extract.authority import is_chief
from rules.extract.book import RECENT, Book
from rules.extract.conflict_cues import CANNOT, NEED, PROTEST, SOONEST, SOURCE, UNMOVED, YIELDING
from rules.extract.lines import Line
from rules.extract.sides import Sides, clash, in_words
from rules.extract.words import chatter, cues
from rules.ledger import Action, Kind

CHANGES = (cues.CORRECTING, cues.DECIDING, cues.CHANGING, cues.ASKING_LEAVE, cues.SUPPOSING)
"""A correction, a change of plan or a plea for time gives a new figure without disputing the old."""
_EXCHANGE = timedelta(hours=4)
"""How long a statement waits to be disputed without being replied to."""
_OPPOSED, _STAND_OFF = 3, 5
"""The signs that the second speaker must give, and that both together must."""
_NUMERAL = re.compile(r"[\d两二三四五六七八九十]|[周期拜][一日天]|一[百千万]")
_WEEKDAY = re.compile("(?:周|星期|礼拜)([一二三四五六日天])")

Mark = Decimal | str


def objection(line: Line, book: Book) -> Sides | None:
    """The line objects to what somebody has said, and gives another figure or the source of another version."""
    if not (line.figures or line.has(cues.CONTRADICTING)) or line.has(*CHANGES):
        return None
    if line.has(YIELDING) or (line.clauses[-1].asks and len(line.clauses) > 3 and not _protests(line)):
        return None
    if book.citing(line, Kind.TODO) and not line.has(cues.CONTRADICTING):
        return None
    for old, direct in _opponents(line, book):
        if old.figures and line.figures and (sides := clash(old, line)) and _objects(line, old, direct):
            return None if _is_slight(sides) else sides
        if not (direct and line.has(cues.CONTRADICTING) and old.terms and line.figures <= old.figures):
            continue
        if line.has(cues.CITING) or (line.terms & old.terms and "是" in line.plain and "是" in old.plain):
            return in_words(old, line)
    return None


def _is_slight(sides: Sides) -> bool:
    """Whether two people only count a few of something that neither names, as in banter."""
    first, second = sides
    few = all(side.figure and side.figure.unit == "个" and side.figure.value < 10 for side in sides)
    return few and not _shared(first.line, second.line)


def _opponents(line: Line, book: Book) -> Iterator[tuple[Line, bool]]:
    """The lines that this one may dispute, each with whether it is plainly the one addressed."""
    parent, last = book.parent(line), book.before(line, 1, timedelta(minutes=30))
    days = book.before(line, RECENT, timedelta(days=3)) if line.named else []
    named = [old for old in days if old.author in line.named]
    for old in [parent] if parent else [*book.before(line, 6, _EXCHANGE), *named]:
        comparing = (old.figures and line.figures) or line.has(cues.CONTRADICTING)
        if comparing and old.author != line.author and states(old) and not book.citing(old, Kind.CONFLICT):
            yield old, bool(parent) or old.author in line.named or old in last


def _objects(line: Line, old: Line, direct: bool) -> bool:
    """Whether a line that gives another figure is about the same thing, and sets it against the first."""
    shared = len(_shared(old, line))
    echoing = marks(old) & marks(line) and re.search("什么|啥|怎么|哪|不|没有|并非", line.plain)
    if direct and (line.has(cues.CONTRADICTING) or echoing or (shared and _protests(line))):
        return True
    if line.nouns.differs_in_name(old.nouns):
        return False
    cited = line.has(cues.CITING) or (shared and line.has(SOURCE))
    if direct and (_squeezed(old, line) or (cited and not old.has(cues.OWN_SHARE))):
        return True
    if line.has(cues.POLICY) or old.has(cues.RUNNING):
        return False
    return _parallel(old, line) or (line.has(cues.OBJECTING) and shared >= (1 if direct else 2))


def _squeezed(old: Line, line: Line) -> bool:
    return any(a.has(NEED) and b.has(SOONEST) for a, b in ((old, line), (line, old)))


def _parallel(old: Line, line: Line) -> bool:
    """Whether both lines have the form "X is ...", with the same X, within minutes."""
    subjects = [
        set(re.findall(r"(?<![\u4e00-\u9fff]的)(\w\w) ?(?:是|为|定在|定的) ?(?=[\d周下本])", said.plain))
        for said in (old, line)
    ]
    common = subjects[0] & subjects[1]
    return any(common & {term[-2:]} for term in line.terms) and line.time - old.time <= timedelta(minutes=30)


def stand_off(line: Line, book: Book) -> Sides | None:
    """The speaker said one thing, somebody said another, and the speaker now stands by the first."""
    recent = book.before(line, 8, _EXCHANGE)
    if all(old.author != line.author for old in recent[1:]) or not (line.has(UNMOVED, SOURCE) or marks(line)):
        return None
    if not states(line) or line.has(cues.CHANGING, cues.POLICY, cues.CORRECTING, YIELDING):
        return None
    earlier = list(filter(states, recent))
    for i, other in enumerate(earlier[:4]):
        if other.author == line.author or other.agrees or other.has(cues.CORRECTING, cues.OWNING_UP, YIELDING):
            continue
        for own in (old for old in earlier[i + 1 : i + 5] if old.author == line.author):
            if not _is_open(own, other, book):
                continue
            opposed, firm = _opposition(own, other, book), _persistence(line, own, other)
            if opposed >= _OPPOSED and firm and opposed + firm >= _STAND_OFF and _is_of_fact(own, other, line):
                return clash(own, other) or in_words(own, other)
    return None


def _is_of_fact(own: Line, other: Line, line: Line) -> bool:
    """Whether three turns dispute a fact. People also differ in taste, and give figures for two different things."""
    if own.has(chatter.SOCIAL):
        return False
    if any(said.has(SOURCE) for said in (own, other, line)) or _squeezed(own, other):
        return True
    if not (marks(own) or marks(other)):
        return bool(_shared(own, other)) or "不可能" in other.plain + line.plain
    return _protests(other) or other.has(CANNOT) or line.has(UNMOVED) or all(term[0].isdigit() for term in line.terms)


def _is_open(own: Line, other: Line, book: Book) -> bool:
    """Whether the two lines can still be a dispute. One who gives a task may hold to its deadline."""
    if (
        book.citing(own, Kind.CONFLICT)
        or book.citing(other, Kind.CONFLICT)
        or (own.has(cues.DECIDING, cues.POLICY) and is_chief(own, book))
    ):
        return False
    return not book.citing(other, Kind.TODO, Action.DUE_MOVED) and not (
        book.citing(own, Kind.TODO, Action.CREATED) and not _protests(other)
    )


def _opposition(own: Line, other: Line, book: Book) -> int:
    """The signs that `other` speaks against `own`. None count unless the two are about one thing."""
    clashing, echoing = clash(own, other) is not None, bool(marks(own) & marks(other))
    related, protesting = bool(_shared(own, other)) or echoing, _protests(other)
    adjacent = own in book.answered_by(other, 1, timedelta(minutes=30))
    denying = other.has(CANNOT) != own.has(CANNOT)
    if not (related or (adjacent and (clashing or protesting or (denying and other.has(SOURCE))))):
        return 0
    strong = (clashing and not own.has(cues.RUNNING), protesting, echoing and (denying or len(_shared(own, other)) > 1))
    weak = (related, adjacent, denying, other.has(SOURCE), _squeezed(own, other))
    return 2 * sum(strong) + sum(weak) - 2 * (own.nouns.differs_in_name(other.nouns) and not protesting)


def _persistence(line: Line, own: Line, other: Line) -> int:
    """The signs that `line` stands by what its speaker said in `own`."""
    if marks(line) & marks(other) - marks(own) and not (marks(line) & marks(own) or line.has(CANNOT)):
        return 0
    repeating = bool(marks(line) & marks(own) - marks(other)) or bool(marks(line) & marks(own) and line.has(UNMOVED))
    return 2 * (repeating + line.has(SOURCE)) + line.has(UNMOVED) + _protests(line)


def states(line: Line) -> bool:
    """Whether a line tells something in earnest. A protest may be put as a question."""
    if not line.clauses or line.joking or line.file or line.has(cues.ASKING_LEAVE):
        return False
    if line.idle and not (line.figures and line.has(SOONEST, SOURCE)):
        return False
    if not line.asks or _protests(line):
        return True
    return not line.clauses[-1].asks and not any(
        clause.asks and clause.figures and cues.ASKING_FACT.search(clause.plain) for clause in line.clauses
    )


@lru_cache(maxsize=64)
def marks(line: Line) -> frozenset[Mark]:
    """Its numbers and weekdays, whatever their units. Who repeats 312万 says 312, and of 8月3号 says 3."""
    if not _NUMERAL.search(line.plain):
        return frozenset()
    text = re.sub(r"\d+[月/]", " ", line.plain[:200])
    numbers = [n for n in find_numbers(text) if n.figure or (max(n.values) > 1 and text[n.end : n.end + 1] != "个")]
    values = (value for number in numbers for value in (*number.values, number.mantissa) if value)
    return frozenset((*values, *_WEEKDAY.findall(text)))


def _shared(old: Line, line: Line) -> set[str]:
    return {term for term in old.terms & line.terms if not term[0].isdigit()}


def _protests(line: Line) -> bool:
    return PROTEST.search(line.bare, 0, 200) is not None
