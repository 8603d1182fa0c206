"""Makes todos of requests and promises, and hears how those who were asked respond."""

import re
from datetime import timedelta

from rules.extract import matters, phrases, talk, wording
from rules.extract.actors import Role
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.nouns import noun_size
from rules.extract.requests import SOLID, Request, requests_in
from rules.extract.words import chatter, cues, verbs
from rules.ledger import Action, Due, Item, Kind, Status
from rules.times import as_due

_PATIENCE = timedelta(hours=16)
"""How long a request waits for its response: overnight."""
_PROMPTLY = timedelta(minutes=15)
_COPY = 0.6
"""The share of terms from which two wordings are one task."""


def hear_response(line: Line, book: Book) -> bool:
    """Records an acceptance, a refusal or a volunteer. True if the line was one."""
    if line.idle and line.has(chatter.LAUGHTER):
        _laugh_off(line, book)
    if line.has(cues.RETRACTING):
        _retract(line, book)
    for asking in _asking_lines(line, book):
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
    return bool(
        line.agrees
        or (
            len(line.clauses) <= 3
            and any(talk.is_acknowledgement(c.plain) for c in line.clauses[-1:])
            and not line.has(chatter.THANKS)
        )
        or cues.STARTING.match(line.bare)
        or _steps_forward(line)
        or (_promised(line) and len(line.terms) <= 1)
    )


def _shrugs_off(line: Line, asking: Line, book: Book) -> bool:
    """Whether an order among equals, with no sign of work, is answered at once by something beside the point."""
    serious = (
        asking.jargon
        or asking.has(chatter.BUSINESS)
        or asking.message.mentions
        or "@" in asking.plain
        or book.leads(asking.author, line.time)
    )
    engaged = _accepts(line) or line.asks or line.businesslike or any(clause.deadline for clause in line.clauses)
    return not (serious or engaged) and book.answered_by(line, 1, _PROMPTLY) == [asking]


def _respond(line: Line, asking: Line, mine: list[Item], book: Book) -> bool:
    fresh = [item for item in mine if len(item.steps) == 1]
    if _refuses(line) or _shrugs_off(line, asking, book):
        named = [item for item in fresh if book.parser.terms(item.text) & line.terms]
        for item in named or fresh[-1:]:
            book.record(item, Action.WITHDRAWN, line)
        return True
    clarifying = line.asks and len(line.clauses) <= 2 and fresh and line.time - fresh[0].touched <= _PROMPTLY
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


def for_everybody(item: Item, book: Book) -> bool:
    """Whether a todo without an owner is for all to do, and not for one to take."""
    lines = filter(None, map(book.line, item.created.evidence))
    return item.owner is None and any(word.tag == "A" for line in lines for word in line.words)


def _take_up(line: Line, asking: Line, book: Book) -> bool:
    """Makes a todo of a request that was too soft to count until now, when it is accepted."""
    if cues.ENDORSING.match(line.bare):
        return False
    if (
        _refuses(line)
        or (asking.joking and not line.agrees)
        or any(book.citing(asking, kind) for kind in (Kind.TODO, Kind.CONFLICT))
    ):
        return False
    taken = False
    for request in requests_in(asking, book):
        text, sources = _wording(request, asking, book)
        if (
            text
            and not request.sure
            and _takes(line, request, asking, book)
            and not _known(text, line.author, line, book)
        ):
            due = _promised(line) or request.due or _proposed(line) or _limit_in(sources, book)
            if passed := _passed_on(text, asking, book):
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


def hear_requests(line: Line, book: Book, spent: set[Clause]) -> None:
    """Makes the line's sure requests into todos. The clauses in `spent` have been explained otherwise."""
    for request in requests_in(line, book):
        if not request.sure or request.clause in spent or request.clauses[0] in spent:
            continue
        cited = book.citing(line, Kind.TODO)
        given = [item for old in book.answered_by(line, 1, _PROMPTLY) for item in book.citing(old, Kind.TODO)]
        accepting = line.agrees and any(item.owner == line.author for item in (*cited, *given))
        if accepting and ("I" not in request.clause.front or not request.due):
            continue  # how the speaker will go about the task just accepted
        if request.actor.role is not Role.NAMED and (own := _own_in_talk(request, line, book)):
            if (
                request.due
                and own.status is Status.OPEN
                and moves(own, request.due)
                and not _is_next_step(request, own)
            ):
                book.record(own, Action.DUE_MOVED, line, due=request.due)
            continue
        responding = request.actor.role is Role.SPEAKER and cited
        if responding and not (phrases.own_object(request.clause) and request.due and len(request.clause.terms) > 2):
            continue
        text, sources = _wording(request, line, book)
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


def _is_next_step(request: Request, item: Item) -> bool:
    """Whether a promised time is when the work goes on, and leaves the deadline as it is."""
    sooner = request.due and request.due.day and item.due and item.due.day and request.due.day < item.due.day
    return bool(sooner or cues.STARTING_ON.search(request.clause.plain))


def _assign(text: str, owner: int | None, request: Request, line: Line, sources: list[int], book: Book) -> None:
    due = request.due or _limit_in(sources, book)
    item = _known(text, owner, line, book) or (_passed_on(text, line, book) if owner is not None else None)
    if item is None:
        book.create(Kind.TODO, text, line, sources, owner=owner, due=due)
        return
    if owner not in (None, item.owner):
        item = book.record(item, Action.REASSIGNED, line, owner=owner)
    if due and moves(item, due) and not cues.STARTING_ON.search(request.clause.plain):
        book.record(item, Action.DUE_MOVED, line, due=due)
    elif not book.cites(item, line):
        book.record(item, Action.NOTED, line)


def _limit_in(sources: list[int], book: Book) -> Due | None:
    """The deadline of the message that gave rise to a task: 要求15号前整改 / 老陈你来."""
    spans = (clause.deadline for line in filter(None, map(book.line, sources)) for clause in line.clauses[:6])
    return next((as_due(span) for span in spans if span and span.deadline), None)


def moves(item: Item, due: Due) -> bool:
    """Whether a time differs from the item's deadline. Naming just the day again does not."""
    return due.day is not None and (item.due is None or due.day != item.due.day or due.at not in (None, item.due.at))


def _known(text: str, owner: int | None, line: Line, book: Book) -> Item | None:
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


def _passed_on(text: str, line: Line, book: Book) -> Item | None:
    """The open todo that its owner or its giver now asks of somebody else, under the same name."""
    things = {term for term in book.parser.terms(text) if term[0] not in verbs.SPECIFIC}
    for match in book.search(Kind.TODO, things, line.time)[:3] if not line.has(cues.ALSO) else ():
        item = match.item
        earlier = item.status is Status.OPEN and line.time - item.created.time > _PROMPTLY and item.owner is not None
        own = book.parser.terms(item.text)
        same = things <= own and 2 * len(things) >= len(own) and not book.is_other(item, book.parser.nouns(text))
        if earlier and same and line.author in (item.owner, item.created.by):
            return item
    return None


def _antecedent(request: Request, line: Line, book: Book) -> Line | None:
    """The message that names the object of a task that has none: a request left hanging, a file, or the last."""
    earlier = [old for old in book.before(line, 4, timedelta(minutes=90)) if not old.idle]
    earlier = [old for old in earlier if old.file or noun_size(old.words) > 2]
    files = [old for old in earlier if old.file and old.author == line.author]
    hanging = [old for old in earlier if request.clause.lead is None and requests_in(old, book)]
    calling = [
        old for old in earlier[:2] if old.named.intersection(request.actor.members) and old.author != line.author
    ]
    return book.parent(line) or book.quoted(line) or next(iter(hanging + files + calling + earlier), None)


def _in_full(request: Request, line: Line, book: Book) -> tuple[str, list[int]]:
    """A slight task, such as 换灯泡, with the matter that gave rise to it."""
    text = request.text
    for old in book.answered_by(line, 1, timedelta(minutes=30)):
        wishes = [c for c in old.clauses if cues.WISH.search(c.plain)] if request.actor.role is Role.SPEAKER else []
        if wishes and not old.terms & book.parser.terms(text) and (wanted := matters.object_in(old, wishes, "")):
            return wording.with_matter(text, wanted), [old.seq]
    if book.parser.size(text) >= SOLID or request.clause.listed or re.search("[（，]", text):
        return text, []
    following = "R" in request.clause.shape[1:] or line.plain.startswith("那")
    for nth, old in enumerate(book.answered_by(line, 3, timedelta(minutes=30))):
        caused = not nth and (following or old.has(cues.TROUBLE, cues.NEED))
        caused = caused and (book.parser.size(text) < 3 or following)
        if (caused or old.terms & request.clause.things) and not (
            old.idle or old.joking or book.citing(old, Kind.TODO)
        ):
            titles = (phrases.title_of(old, clause) for clause in old.clauses[:4])
            named = next((title for title in titles if title.endswith(text[-2:])), "")
            if matter := named or matters.background_in(old, old.clauses, text):
                return matters.explained(text, matter, bare=False), [old.seq]
    return text, []


def _wording(request: Request, line: Line, book: Book) -> tuple[str, list[int]]:
    """A task's wording, and the other message that it rests on. 我来 takes its object from what it answers."""
    if request.complete:
        return _in_full(request, line, book)
    clause, speaker = request.clause, book.roster.name(line.author) or ""
    telling = "V" in clause.shape[(clause.head or 0) + 1 :] or (len(clause.verb) > 1 and clause.verb in verbs.SPECIFIC)
    alone = request.text if request.due and len(request.text) > 2 and (telling or phrases.own_object(clause)) else ""
    source = _antecedent(request, line, book)
    if source is None or book.citing(line, Kind.TODO):
        return alone, []
    if known := book.citing(source, Kind.TODO):
        sequel = known[0].status is Status.DONE and request.actor.role is Role.NAMED and request.due and request.text
        return (
            (wording.with_matter(request.text, known[0].text), [known[0].created.evidence[0]])
            if sequel
            else (alone, [])
        )
    asked = [other.text for other in requests_in(source, book) if other.complete]
    if asked and (not clause.verb or clause.verb in verbs.EMPTY or clause.verb in asked[0]):
        return asked[0], [source.seq]
    if request.due is None and request.actor.role is Role.SPEAKER and not ("L" in clause.shape or clause.volunteers):
        return "", []
    thing = matters.object_in(source, source.clauses, clause.verb)
    if thing and thing in (text := wording.task(line, clause, thing, speaker)):
        return text, [source.seq]
    matter = matters.background_in(source, source.clauses, request.text)
    return (matters.explained(request.text, matter, bare=True), [source.seq]) if matter else (alone, [])
