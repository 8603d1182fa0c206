"""Hears two people say things that cannot both hold, and hears it settled."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from rules.extract import phrases, wording
from rules.extract.book import RECENT, Book
from rules.extract.clauses import Clause
from rules.extract.figures import DAY, HOUR, MONEY_OR_BARE, PLACE, Figure, close, comparable
from rules.extract.lines import Line
from rules.extract.words import cues, synonyms
from rules.ledger import Action, Item, Kind, Status

_EXCHANGE = timedelta(hours=4)
"""How long a statement waits to be disputed without being replied to."""
_DATE = re.compile(r"\d[号日/]")
_CHANGES = (cues.CORRECTING, cues.DECIDING, cues.CHANGING, cues.ASKING_LEAVE, cues.SUPPOSING)
"""A correction, a change of plan or a plea for time gives a new figure without disputing the old."""


class _Side(NamedTuple):
    line: Line
    clause: Clause
    figure: Figure | None = None


_Sides = tuple[_Side, _Side]


def hear_conflict(line: Line, book: Book) -> bool:
    """True if the line opens a conflict."""
    if item := _standing(line, book):
        opening = list(filter(None, map(book.line, item.created.evidence)))
        if _settles(line, opening, item, book):
            book.record(item, Action.SETTLED, line, text=wording.said(line))
            return False
        if any(old.author == line.author and _repeats(line, old) for old in opening):
            book.record(item, Action.NOTED, line)
            return False
    if line.joking or line.idle or line.agrees or line.has(cues.OWNING_UP):
        return False
    sides = _objection(line, book) or _stand_off(line, book) or _unnoticed(line, book)
    if sides:
        book.create(Kind.CONFLICT, _wording(sides, book), line, [side.line.seq for side in sides])
    return sides is not None


def _objection(line: Line, book: Book) -> _Sides | None:
    """The line objects to what somebody has said, and gives another figure or the source of another version."""
    if not (line.figures or line.has(cues.CONTRADICTING)) or line.has(*_CHANGES):
        return None
    if book.citing(line, Kind.TODO) and not line.has(cues.CONTRADICTING):
        return None
    for old, direct in _opponents(line, book):
        if old.figures and _objects(line, old, direct) and (sides := _clash(old, line)):
            return sides
        cited = line.has(cues.CITING) or (line.terms & old.terms and "是" in line.plain and "是" in old.plain)
        if direct and line.has(cues.CONTRADICTING) and cited and old.terms and line.figures <= old.figures:
            return _in_words(old, line)
    return None


def _stand_off(line: Line, book: Book) -> _Sides | None:
    """The speaker said one thing, somebody said another, and the speaker now stands by the first."""
    if not (line.figures or line.has(cues.INSISTING)) or any(
        map(line.has, (cues.CHANGING, cues.DECIDING, cues.POLICY))
    ):
        return None
    earlier = [old for old in book.before(line, 7, _EXCHANGE) if _states(old) and not book.citing(old, Kind.CONFLICT)]
    for i, other in enumerate(earlier[:3]):
        for own in earlier[i + 1 : i + 5] if other.author != line.author and not other.agrees else ():
            moved = book.citing(other, Kind.TODO, Action.DUE_MOVED) or own.has(cues.RUNNING)
            if own.author != line.author or not _repeats(line, own) or moved:
                continue
            sides = _clash(own, other)
            if sides and sides[0].figure in line.figures and not book.citing(own, Kind.TODO, Action.CREATED):
                return sides
            denied = other.has(cues.CONTRADICTING) or own.has(cues.NEGATING) != other.has(cues.NEGATING)
            related = len(own.terms & other.terms) > (not denied)
            clashing = related and bool(own.figures & other.figures)  # two claims on one room or hour
            if line.has(cues.INSISTING) and related and (denied or clashing or other.has(cues.CITING)):
                return _in_words(own, other)
    return None


def _unnoticed(line: Line, book: Book) -> _Sides | None:
    """Two people each state a settled figure or place for one thing, perhaps days apart, and neither objects."""
    if not line.figures or not _is_fixed(line, book) or line.has(cues.MOVING) or line.has(*_CHANGES):
        return None
    for old in book.echoes(line):
        if _is_fixed(old, book):
            sides = _clash(old, line)
            if sides := sides if sides and _same_quantity(sides) else _elsewhere(old, line):
                return sides
    return None


def _same_quantity(sides: _Sides) -> bool:
    """Whether two figures measure one thing. The less that their unit says, the more words the lines must share."""
    (old, _, theirs), (line, _, ours) = sides
    if theirs is None or ours is None or theirs in line.figures or not close(theirs, ours):
        return False
    if line.nouns.differs_in_name(old.nouns):
        return False
    if ours.unit not in (DAY, HOUR) and _of_other_times(old, line):
        return False
    shared = {term for term in old.terms & line.terms if not term[0].isdigit() and term not in synonyms.EVERYDAY}
    if ours.unit == MONEY_OR_BARE:
        kinds = [set(cues.MONEY.findall(said.plain)) for said in (old, line)]
        if not kinds[0] & kinds[1] and (all(kinds) or not any(kinds) or len(shared) < 3):
            return False  # two codes, or a deposit and a rent
    if ours.unit == DAY and not all(_DATE.search(side.clause.plain) for side in sides):
        return len(shared) >= 4
    return len(shared) >= (2 if ours.unit in (DAY, HOUR, MONEY_OR_BARE, "个", "人", "%") else 1)


def _of_other_times(old: Line, line: Line) -> bool:
    """Whether each line speaks of its own time, as the morning's and the afternoon's figures do."""
    theirs, ours = ([word.time for word in said.words if word.time] for said in (old, line))
    shared = (a.day == b.day and (a.text == b.text or a.day > line.time.date()) for a in theirs[:4] for b in ours[:4])
    return bool(theirs and ours) and not any(shared)


def _elsewhere(old: Line, line: Line) -> _Sides | None:
    """One event on one day, in two places."""
    if not any(figure.unit == DAY and figure.value > line.time.toordinal() for figure in old.figures & line.figures):
        return None
    places = [
        [(c, found[0]) for c in said.clauses[:12] if (found := cues.PLACE.search(c.plain))] for said in (old, line)
    ]
    if not all(places) or any(place in line.plain for _, place in places[0]):
        return None
    return _Side(old, places[0][-1][0], Figure(PLACE, 0)), _Side(line, places[1][-1][0], Figure(PLACE, 1))


def _is_fixed(line: Line, book: Book) -> bool:
    """Whether a line's figures are facts that stay put, unlike a running count or a task's deadline."""
    taken = book.citing(line, Kind.TODO, Action.CREATED, Action.DUE_MOVED, Action.NOTED) or book.citing(
        line, Kind.CONFLICT
    )
    return _states(line) and not (taken or line.has(cues.RUNNING, cues.PROPOSING))


def _repeats(line: Line, own: Line) -> bool:
    return bool(line.figures & own.figures) or line.has(cues.INSISTING)


def _states(line: Line) -> bool:
    asking = bool(line.clauses) and line.clauses[-1].asks and not line.has(cues.CONTRADICTING)
    asking = asking or any(
        clause.asks and clause.figures and cues.ASKING_FACT.search(clause.plain) for clause in line.clauses
    )
    return bool(line.clauses) and not (line.joking or line.idle or line.file or asking or line.has(cues.ASKING_LEAVE))


def _opponents(line: Line, book: Book) -> Iterator[tuple[Line, bool]]:
    """The lines that this one may dispute, each with whether it is plainly the one addressed."""
    parent, last = book.parent(line), book.before(line, 1, timedelta(minutes=30))
    named = [old for old in book.before(line, RECENT, timedelta(days=3)) if old.author in line.named]
    for old in [parent] if parent else [*book.before(line, 6, _EXCHANGE), *named]:
        if old.author != line.author and _states(old) and not book.citing(old, Kind.CONFLICT):
            yield old, bool(parent) or old.author in line.named or old in last


def _objects(line: Line, old: Line, direct: bool) -> bool:
    """Whether a line that gives another figure is about the same thing, and sets it against the first."""
    shared = len({term for term in old.terms & line.terms if not term[0].isdigit()})
    echoing = any(term.isdigit() for term in old.terms & line.terms) and re.search("什么|啥|怎么|哪|不", line.plain)
    if direct and (line.has(cues.CONTRADICTING) or echoing):
        return True
    if line.nouns.differs_in_name(old.nouns):
        return False
    squeezed = any(a.has(cues.NEEDING) and b.has(cues.SOONEST) for a, b in ((old, line), (line, old)))
    if direct and (squeezed or (line.has(cues.CITING) and not old.has(cues.OWN_SHARE))):
        return True
    if line.has(cues.POLICY) or old.has(cues.RUNNING):
        return False
    return _parallel(old, line) or (line.has(cues.OBJECTING) and shared >= (1 if direct else 2))


def _parallel(old: Line, line: Line) -> bool:
    """Whether both lines have the form "X is ...", with the same X, within minutes."""
    subjects = [
        set(re.findall(r"(?<![\u4e00-\u9fff]的)(\w\w)(?:是|定在|定的)(?=[\d周下本])", said.plain))
        for said in (old, line)
    ]
    return bool(subjects[0] & subjects[1] & line.terms) and line.time - old.time <= timedelta(minutes=30)


def _claims(line: Line) -> Iterator[_Side]:
    for clause in line.clauses[:12]:
        if not clause.asks or cues.OBJECTING.search(clause.plain):
            shape = re.sub("^X[Vc]Z", "", clause.shape)  # 不对吧 denies nothing in this clause
            denying = "X" in shape[max(0, shape.rfind("T")) :] and not cues.ISNT_IT.search(clause.plain)
            yield from (_Side(line, clause, figure) for figure in clause.figures if not denying)


def _clash(old: Line, line: Line) -> _Sides | None:
    """A figure from each line, of which only one can be right."""
    # Colleagues say 今天 and 昨天 of all sorts of things, so those count only where the subject is clearly the same.
    floor = 0 if len(old.terms & line.terms) >= 3 else line.time.toordinal()
    pairs = [
        (theirs, ours)
        for ours in _claims(line)
        for theirs in _claims(old)
        if ours.figure and theirs.figure and ours.figure not in old.figures and comparable(ours.figure, theirs.figure)
        if ours.figure.unit != DAY or min(ours.figure.value, theirs.figure.value) > floor
    ]
    return max(pairs, key=lambda pair: len(pair[0].clause.terms & pair[1].clause.terms), default=None)


def _in_words(old: Line, line: Line) -> _Sides:
    """For a dispute without figures, the clause of each line that is nearest to the other line."""

    def side(said: Line, other: Line) -> _Side:
        return _Side(said, max(said.clauses[:12], key=lambda c: (len(c.terms & other.terms), len(c.terms))))

    return side(old, line), side(line, old)


def _wording(sides: _Sides, book: Book) -> str:
    quotes = (
        f"{book.roster.name(said.author) or said.message.sender}说“{wording.said(said, [clause], 32)}”"
        for said, clause, _ in sides
    )
    old, line = (side.line for side in sides)
    titles = (phrases.title_of(said, clause) for said in (old, line) for clause in said.clauses[:2])
    shared = next((title for title in titles if book.parser.terms(title) & old.terms & line.terms), "")
    subject = shared or phrases.common_phrase([old, line]) or phrases.title_of(old, sides[0].clause)
    subject = "" if re.search(r"^\d|小时", subject) else subject
    return f"{subject}{_matter(subject, sides)}对不上：{'，'.join(quotes)}"


def _matter(subject: str, sides: _Sides) -> str:
    """The word for what differs, unless the subject ends with one."""
    figure = sides[0].figure
    if figure is None:
        return "说法"
    if figure.unit == PLACE:
        return "地点"
    if figure.unit in (DAY, HOUR):
        return "" if subject.endswith(("时间", "期")) else "时间"
    if subject.endswith((*"价款额量数费租", "预算")):
        return ""
    if figure.unit != MONEY_OR_BARE:
        return "数字" if figure.unit in ("%", "折", "楼", "小时") else "数量"
    return (
        "金额"
        if any(side.line.has(cues.MONEY) or re.search("[万元块]", side.clause.plain) for side in sides)
        else "数字"
    )


def _standing(line: Line, book: Book) -> Item | None:
    """The open conflict that the line is about."""
    earlier = book.answered_by(line, 3, timedelta(hours=2))
    near = [item for old in earlier for item in book.citing(old, Kind.CONFLICT)]
    named = [match.item for match in book.search(Kind.CONFLICT, line.terms, line.time) if match.shared >= 2]
    return next((item for item in (*near, *named) if item.status is Status.OPEN), None)


def _settles(line: Line, opening: Sequence[Line], item: Item, book: Book) -> bool:
    """Whether one side gives way, or somebody rules."""
    if line.asks or line.joking or re.search("你.{0,3}错|没.{0,2}错", line.plain):
        return False
    if line.has(cues.OWNING_UP):
        return True
    if line.has(cues.UNSURE):
        return False
    disputed = frozenset().union(*(old.figures for old in opening))
    own = frozenset().union(*(old.figures for old in opening if old.author == line.author))
    figure = any(figure.unit == other.unit for figure in line.figures for other in disputed)
    if own and line.figures & disputed - own and not line.figures & own and not line.has(cues.NEGATING):
        return not line.has(cues.OBJECTING)  # one side now gives the other's figure
    ruling = line.has(cues.RULING, cues.DECIDING, cues.CHANGING)
    ruling = ruling or (line.agrees and bool(line.figures & disputed))
    return ruling and (figure if disputed else len(line.terms & book.parser.terms(item.text)) > 1)
