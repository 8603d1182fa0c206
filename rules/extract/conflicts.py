"""Hears two people say things that cannot both hold, and hears it settled."""

import re
from collections.abc import Sequence
from datetime import timedelta

from rules.extract import wording
from rules.extract.book import Book
from rules.extract.conflict_cues import SOURCE, UNMOVED
from rules.extract.decision_cues import AGAINST, FOR
from rules.extract.disputes import CHANGES, marks, objection, stand_off, states
from rules.extract.figures import DAY, HOUR, MONEY_OR_BARE, PLACE, Figure, close, comparable
from rules.extract.lines import Line
from rules.extract.sides import Side, Sides, clash, worded
from rules.extract.words import cues, synonyms
from rules.ledger import Action, Item, Kind, Status

_BEARING = re.compile(
    "|".join(cue.pattern for cue in (cues.OWNING_UP, cues.RULING, cues.DECIDING, cues.CHANGING, cues.INSISTING))
)
"""Without one of these or a number, a line neither settles a conflict nor keeps it up."""
_DATE = re.compile(r"\d[号日/]")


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
    sides = objection(line, book) or stand_off(line, book) or _unnoticed(line, book)
    if sides:
        book.create(Kind.CONFLICT, worded(sides, book), line, [side.line.seq for side in sides])
    return sides is not None


def _unnoticed(line: Line, book: Book) -> Sides | None:
    """Two people each state a settled figure or place for one thing, perhaps days apart, and neither objects."""
    if not line.figures or not _is_fixed(line, book) or line.has(cues.MOVING, FOR["concludes"], *CHANGES):
        return None
    for old in book.echoes(line):
        if _is_fixed(old, book):
            sides = clash(old, line)
            if sides := sides if sides and _same_quantity(sides) else _elsewhere(old, line):
                return sides
    return None


def _same_quantity(sides: Sides) -> bool:
    """Whether two figures measure one thing. The less that their unit says, the more words the lines must share."""
    (old, _, theirs), (line, _, ours) = sides
    if theirs is None or ours is None or theirs.unit != ours.unit or theirs in line.figures or not close(theirs, ours):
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


def _elsewhere(old: Line, line: Line) -> Sides | None:
    """One event on one day, in two places."""
    if not any(figure.unit == DAY and figure.value > line.time.toordinal() for figure in old.figures & line.figures):
        return None
    places = [
        [(c, found[0]) for c in said.clauses[:12] if (found := cues.PLACE.search(c.plain))] for said in (old, line)
    ]
    if not all(places) or any(place in line.plain for _, place in places[0]):
        return None
    return Side(old, places[0][-1][0], Figure(PLACE, 0)), Side(line, places[1][-1][0], Figure(PLACE, 1))


def _is_fixed(line: Line, book: Book) -> bool:
    """Whether a line's figures are facts that stay put, unlike a running count or a task's deadline."""
    taken = book.citing(line, Kind.TODO, Action.CREATED, Action.DUE_MOVED, Action.NOTED)
    taken = taken or book.citing(line, Kind.CONFLICT)
    return states(line) and not (taken or line.has(cues.RUNNING, cues.PROPOSING, AGAINST["deadline"]))


def _repeats(line: Line, own: Line) -> bool:
    return bool(line.figures & own.figures or marks(line) & marks(own)) or line.has(cues.INSISTING)


def _standing(line: Line, book: Book) -> Item | None:
    """The open conflict that the line is about."""
    if not (line.figures or line.has(_BEARING) or marks(line)):
        return None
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
    mine = [old for old in opening if old.author == line.author]
    theirs = frozenset().union(*(marks(old) for old in opening if old not in mine))
    repeated = marks(line) & frozenset().union(*map(marks, mine))
    if repeated and (line.has(UNMOVED, SOURCE) or not marks(line) & theirs - repeated):
        return False
    if mine and line.has(UNMOVED) and not marks(line) & theirs:
        return False
    disputed = frozenset().union(*(old.figures for old in opening))
    own = frozenset().union(*(old.figures for old in mine))
    shared = len(line.terms & book.parser.terms(item.text))
    figure = any(one == other or (shared and one.unit == other.unit) for one in line.figures for other in disputed)
    figure = figure or (len(line.terms) < 2 and any(comparable(a, b) for a in line.figures for b in disputed))
    if own and line.figures & disputed - own and not line.figures & own and not line.has(cues.NEGATING):
        return not line.has(cues.OBJECTING)  # one side now gives the other's figure
    ruling = line.has(cues.RULING, cues.DECIDING, cues.CHANGING)
    ruling = ruling or (line.agrees and bool(line.figures & disputed))
    return ruling and (figure if disputed else shared > 1)
