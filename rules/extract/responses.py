"""Hears how those who were asked respond: they accept, refuse, volunteer or laugh."""

import re
from datetime import timedelta

from rules.extract import talk
from rules.extract.actors import Role
from rules.extract.antecedents import limit_in, worded
from rules.extract.book import Book
from rules.extract.lines import Line
from rules.extract.requests import Request, requests_in
from rules.extract.todos import PROMPTLY, for_everybody, known, moves, passed_on
from rules.extract.words import chatter, cues, verbs
from rules.ledger import Action, Due, Item, Kind, Status
from rules.times import as_due

_PATIENCE = timedelta(hours=16)
"""How long a request waits for its response: overnight."""


def hear_response(line: Line, book: Book) -> bool:
    """Records an acceptance, a refusal or a volunteer. True if the line was one."""
    if line.idle and line.has(chatter.LAUGHTER):
        _laugh_off(line, book)
    if line.has(cues.RETRACTING):
        _retract(line, book)
    for asking in _asking_lines(line, book):
        if not requests_in(asking, book) and not book.citing(asking, Kind.TODO):
            continue
        made = [item for item in book.citing(asking, Kind.TODO, Action.CREATED) if item.status is Status.OPEN]
        mine = [item for item in made if item.owner == line.author]
        if mine:
            return _respond(line, asking, mine, book)
        free = [item for item in made if item.owner is None]
        if free and _volunteers(line, free[0], book):
            due = _promised(line)
            book.record(free[0], Action.REASSIGNED, line, owner=line.author)
            if due:
                book.record(free[0], Action.DUE_MOVED, line, due=due)
            return True
        if free and line.agrees:
            return False  # it answers this call to everybody, and no earlier request
        if not made and _take_up(line, asking, book):
            return True
    return False


def _laugh_off(line: Line, book: Book) -> None:
    """Withdraws what was just ordered, if everybody takes it for a joke."""
    for old in book.before(line, 2, timedelta(minutes=10)):
        for item in book.citing(old, Kind.TODO, Action.CREATED):
            if not (old.businesslike or book.leads(old.author, line.time)) and item.created.evidence[0] == old.seq:
                book.record(item, Action.WITHDRAWN, line)


def _retract(line: Line, book: Book) -> None:
    """Withdraws what the speaker has just asked for, and now takes back before it was accepted."""
    for old in book.before(line, 4, timedelta(hours=2)):
        for item in book.citing(old, Kind.TODO, Action.CREATED):
            if old.author == line.author != item.owner and len(item.steps) == 1 and len(line.terms) < 4:
                book.record(item, Action.WITHDRAWN, line)


def _asking_lines(line: Line, book: Book) -> list[Line]:
    """The lines that this one may respond to: the one it replies to, or those since its author last spoke."""
    if parent := book.parent(line):
        return [parent] if parent.author != line.author else []
    found: list[Line] = []
    if line.message.quote:
        return found
    for old in book.before(line, 12, _PATIENCE):
        if old.author != line.author:
            found.append(old)
        elif line.time - old.time > timedelta(minutes=3) or found:
            break
    return found


def _refuses(line: Line) -> bool:
    refusal = any(cues.REFUSING.search(clause.plain) or "VXE" in clause.shape for clause in line.clauses[:3])
    return (refusal and not line.agrees and not _counter_offers(line)) or (line.has(chatter.RETORT) and not line.agrees)


def _counter_offers(line: Line) -> bool:
    """周五不行，下周一吧 offers another day, and 不行，这周满了 does not."""
    return _promised(line) is not None and not any(c.deadline and "E" in c.shape for c in line.clauses[:3])


def _promised(line: Line) -> Due | None:
    """The time that a response offers, as opposed to one that it rules out or is busy at."""
    for clause in line.clauses[:4]:
        if (span := clause.deadline) and not re.search("[Xc]", clause.shape) and not clause.asks:
            delivering = clause.verb in verbs.DELIVERING | verbs.GENERAL or "C" in clause.shape
            if span.deadline or not clause.terms or clause.is_deadline or (delivering and len(clause.terms) <= 2):
                return as_due(span)
    return None


def _proposed(line: Line) -> Due | None:
    """The time in 放在周二可以吗."""
    asked = (c.deadline for c in line.clauses[:2] if cues.ASKING_LEAVE.search(c.plain) and c.substance < 2)
    return next((as_due(span) for span in asked if span), None)


def _steps_forward(line: Line) -> bool:
    """我来, or 我 with a bare verb: 我订."""
    bare = line.clauses and not line.clauses[0].terms and re.fullmatch("R?I[TS]?L?VC?Z?", line.clauses[0].shape)
    return bool(cues.TAKING.match(line.bare) or (bare and line.clauses[0].verb not in verbs.NOT_WORK | verbs.LIGHT))


def _accepts(line: Line) -> bool:
    if _refuses(line) or (line.joking and not line.agrees):
        return False
    if line.agrees or cues.STARTING.match(line.bare) or _steps_forward(line):
        return True
    closing = line.clauses[-1].plain if 0 < len(line.clauses) <= 3 and not line.has(chatter.THANKS) else ""
    if closing.startswith("我") and cues.STARTING.match(closing):
        return True  # a doubt, and then 我试试
    return talk.is_acknowledgement(closing) or (_promised(line) is not None and len(line.terms) <= 1)


def _shrugs_off(line: Line, asking: Line, book: Book) -> bool:
    """Whether an order among equals, with no sign of work, is answered at once by something beside the point."""
    serious = asking.mentions or asking.jargon or asking.has(chatter.BUSINESS) or book.leads(asking.author, line.time)
    engaged = _accepts(line) or line.asks or line.businesslike or any(clause.deadline for clause in line.clauses)
    return not (serious or engaged) and book.answered_by(line, 1, PROMPTLY) == [asking]


def _respond(line: Line, asking: Line, mine: list[Item], book: Book) -> bool:
    fresh = [item for item in mine if len(item.steps) == 1]
    if _refuses(line) or _shrugs_off(line, asking, book):
        named = [item for item in fresh if book.parser.terms(item.text) & line.terms]
        for item in named or fresh[-1:]:
            book.record(item, Action.WITHDRAWN, line)
        return True
    clarifying = line.asks and len(line.clauses) <= 2 and fresh and line.time - fresh[0].touched <= PROMPTLY
    if not (_accepts(line) or clarifying):
        return False
    for item in mine:
        due = _promised(line) if len(mine) == 1 else None
        if due and moves(item, due):
            book.record(item, Action.DUE_MOVED, line, due=due)
        else:
            book.record(item, Action.NOTED, line)
    return True


def _volunteers(line: Line, item: Item, book: Book) -> bool:
    offer = next(
        (c for c in line.clauses[:2] if cues.TAKING.match(c.plain) or re.match("R?D?I[TS]?D?L?V", c.shape)), None
    )
    if offer is None or offer.asks or offer.past or line.joking or for_everybody(item, book):
        return False
    return not offer.terms or bool(offer.terms & book.parser.terms(item.text))


def _take_up(line: Line, asking: Line, book: Book) -> bool:
    """Makes a todo of a request that was too soft to count until now, when it is accepted."""
    soft = [request for request in requests_in(asking, book) if not request.sure]
    if not soft or cues.ENDORSING.match(line.bare) or _refuses(line) or (asking.joking and not line.agrees):
        return False
    for item in book.citing(asking, Kind.TODO, Action.NOTED):  # 我寄不动了，你能帮我寄不
        asked = any(request.borrowed and request.actor.members == (line.author,) for request in soft)
        if asked and item.owner == asking.author and asking.has(cues.UNABLE) and _accepts(line):
            book.record(item, Action.REASSIGNED, line, [asking.seq], owner=line.author)
            return True
    if any(book.citing(asking, kind) for kind in (Kind.TODO, Kind.CONFLICT)):
        return False
    taken = False
    for request in soft:
        text, sources = worded(request, asking, book) if _takes(line, request, asking, book) else ("", [])
        if text and not known(text, line.author, line, book):
            due = _promised(line) or request.due or _proposed(line) or limit_in(sources, book)
            if passed := passed_on(text, asking, book):
                book.record(passed, Action.REASSIGNED, line, [asking.seq], owner=line.author)
            else:
                book.create(Kind.TODO, text, line, [asking.seq, *sources], by=asking.author, owner=line.author, due=due)
            taken = True
    for question in book.citing(asking, Kind.QUESTION, Action.CREATED) if taken else ():
        book.record(question, Action.WITHDRAWN, line)  # it was a request
    return taken


def _takes(line: Line, request: Request, asking: Line, book: Book) -> bool:
    direct = book.parent(line) is asking or book.before(line, 1, _PATIENCE) == [asking]
    addressed = line.author in request.actor.members
    if asking.has(chatter.PRIVATE) or asking.idle or book.bantering(asking):
        direct = direct and line.agrees
    if request.actor.role is Role.ANYBODY:
        return _steps_forward(line) or (
            direct and line.asks and book.leads(asking.author, line.time) and asking.has(cues.WISH)
        )
    if book.citing(asking, Kind.QUESTION, Action.ANSWERED) and not request.due:
        return False  # advice, and thanks for it
    if request.clause.lead is None and book.citing(asking, Kind.DECISION):
        return False  # a name in what was decided
    # A superior's 好 approves a plan or notes a report, and takes nothing on.
    upward = book.leads(line.author, line.time) and not book.leads(asking.author, line.time)
    if upward and not (re.search("[YP]", request.clause.shape) or _steps_forward(line)):
        return False
    if cues.ASKING_WHEN.search(request.clause.plain):
        return (addressed or direct) and _promised(line) is not None
    earnest = not (asking.joking or line.idle or line.joking)
    ordered = book.leads(asking.author, line.time) and request.clause.lead is not None
    if request.actor.role is Role.NAMED:  # asking how is a way of accepting, and so is anything but a no to the boss
        soon = direct or asking in book.before(line, 3, timedelta(hours=1))
        pointed = (ordered and not any(c.past for c in line.clauses)) or (direct and request.clause.lead is not None)
        marked = request.due is not None or re.search("[PQYLBS]|V[Cm]", request.clause.shape)
        implied = line.asks or (pointed and bool(marked) and not upward)
        return addressed and (_accepts(line) or (soon and earnest and implied))
    ordered = ordered or request.due is not None
    if request.actor.role is Role.LISTENER and "Q" in request.clause.front and not _accepts(line):
        return direct and earnest and ordered and line.asks and not line.has(cues.RHETORICAL)
    notice = book.citing(asking, Kind.DECISION) or not (addressed or direct) or (not addressed and "收到" in line.bare)
    return request.actor.role is Role.LISTENER and _accepts(line) and not notice
