"""Makes todos of requests and promises, unless they repeat or move one that is open."""

from datetime import timedelta

from rules.extract import phrases
from rules.extract.actors import Role
from rules.extract.antecedents import limit_in, worded
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.requests import Request, requests_in
from rules.extract.words import cues, verbs
from rules.ledger import Action, Due, Item, Kind, Status

PROMPTLY = timedelta(minutes=15)
_COPY = 0.6
"""The share of terms from which two wordings are one task."""


def hear_requests(line: Line, book: Book, spent: set[Clause]) -> None:
    """Makes the line's sure requests into todos. The clauses in `spent` have been explained otherwise."""
    for request in requests_in(line, book):
        if not request.sure or request.clause in spent or request.clauses[0] in spent:
            continue
        cited = book.citing(line, Kind.TODO)
        given = [item for old in book.answered_by(line, 1, PROMPTLY) for item in book.citing(old, Kind.TODO)]
        accepting = line.agrees and any(item.owner == line.author for item in (*cited, *given))
        if accepting and ("I" not in request.clause.front or not request.due):
            continue  # how the speaker will go about the task just accepted
        if request.actor.role is not Role.NAMED and (own := _own_in_talk(request, line, book)):
            if own.status is Status.OPEN and request.due and _postpones(request.due, request, own):
                book.record(own, Action.DUE_MOVED, line, due=request.due)
            continue
        responding = request.actor.role is Role.SPEAKER and cited
        if responding and not (phrases.own_object(request.clause) and request.due and len(request.clause.terms) > 2):
            continue
        text, sources = worded(request, line, book)
        if text:
            spent.update(request.clauses)
            for owner in request.actor.members or (None,):
                _assign(text, owner, request, line, sources, book)


def _own_in_talk(request: Request, line: Line, book: Book) -> Item | None:
    """The speaker's todo that a promise with little of its own is about: 余下的我周五前追回来."""
    if request.clause.substance > 2 and request.clause.verb not in ("接", "顶", "接手"):
        return None
    for old in book.answered_by(line, 1, timedelta(hours=1)):
        for item in book.citing(old, Kind.TODO, Action.CANCELLED, Action.NOTED):
            same = request.borrowed or request.clause.verb in item.text
            if item.owner == line.author and same and (item.status is Status.OPEN or line.agrees):
                return item
    own = book.own_named_in(line) if request.borrowed or request.actor.role is not Role.SPEAKER else None
    return own if own and own.status is Status.OPEN else None


def _postpones(due: Due, request: Request, item: Item) -> bool:
    """Whether a promised time is a new deadline, and not just when the work goes on."""
    sooner = due.day and item.due and item.due.day and due.day < item.due.day
    return moves(item, due) and not (sooner or cues.STARTING_ON.search(request.clause.plain))


def _assign(text: str, owner: int | None, request: Request, line: Line, sources: list[int], book: Book) -> None:
    due = request.due or limit_in(sources, book)
    item = known(text, owner, line, book) or (passed_on(text, line, book) if owner is not None else None)
    if item is None:
        book.create(Kind.TODO, text, line, [*sources, *_showing(owner, line, book)], owner=owner, due=due)
        return
    if owner not in (None, item.owner):
        item = book.record(item, Action.REASSIGNED, line, _showing(owner, line, book), owner=owner)
    if due and moves(item, due) and not cues.STARTING_ON.search(request.clause.plain):
        book.record(item, Action.DUE_MOVED, line, due=due)
    elif not book.cites(item, line):
        book.record(item, Action.NOTED, line)


def _showing(owner: int | None, line: Line, book: Book) -> list[int]:
    """The message that shows who 你 is, where the line itself does not name the owner."""
    if owner in (None, line.author, *line.named):
        return []
    talk = filter(None, (book.parent(line), *book.before(line, 4, timedelta(minutes=30))))
    return [old.seq for old in talk if owner in (old.author, *old.named)][:1]


def moves(item: Item, due: Due) -> bool:
    """Whether a time differs from the item's deadline. Naming just the day again does not."""
    return due.day is not None and (item.due is None or due.day != item.due.day or due.at not in (None, item.due.at))


def for_everybody(item: Item, book: Book) -> bool:
    """Whether a todo without an owner is for all to do, and not for one to take."""
    lines = filter(None, map(book.line, item.created.evidence))
    return item.owner is None and any(word.tag == "A" for line in lines for word in line.words)


def known(text: str, owner: int | None, line: Line, book: Book) -> Item | None:
    """The open todo that a wording repeats."""
    terms = book.parser.terms(text)
    for match in book.search(Kind.TODO, terms, line.time):
        item = match.item
        if item.status is not Status.OPEN or line.seq in item.created.evidence:
            continue
        if owner is None or item.owner == owner or (item.owner is None and not for_everybody(item, book)):
            own = book.parser.terms(item.text)
            common = len(own & terms)
            if common >= _COPY * min(len(own), len(terms)) > 0 and not book.is_other(item, book.parser.nouns(text)):
                return item
    return None


def passed_on(text: str, line: Line, book: Book) -> Item | None:
    """The open todo that its owner or its giver now asks of somebody else, under the same name."""
    things = {term for term in book.parser.terms(text) if term[0] not in verbs.SPECIFIC}
    for match in book.search(Kind.TODO, things, line.time)[:3] if not line.has(cues.ALSO) else ():
        item = match.item
        earlier = item.status is Status.OPEN and line.time - item.created.time > PROMPTLY and item.owner is not None
        own = book.parser.terms(item.text)
        same = things <= own and 2 * len(things) >= len(own) and not book.is_other(item, book.parser.nouns(text))
        if earlier and same and line.author in (item.owner, item.created.by):
            return item
    return None
