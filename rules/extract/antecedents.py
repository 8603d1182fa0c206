"""Completes a task from the messages before it: what 你去修 is to repair, and by when."""

import re
from datetime import timedelta

from rules.extract import matters, phrases, wording
from rules.extract.actors import Role
from rules.extract.book import Book
from rules.extract.lines import Line
from rules.extract.nouns import noun_size
from rules.extract.requests import SOLID, Request, requests_in
from rules.extract.words import cues, verbs
from rules.ledger import Due, Kind, Status
from rules.times import as_due


def worded(request: Request, line: Line, book: Book) -> tuple[str, list[int]]:
    """A task's wording, and the other message that it rests on. 我来 takes its object from what it answers."""
    if request.complete:
        return _in_full(request, line, book)
    clause, speaker = request.clause, book.roster.name(line.author) or ""
    telling = "V" in clause.shape[(clause.head or 0) + 1 :] or (len(clause.verb) > 1 and clause.verb in verbs.SPECIFIC)
    alone = request.text if request.due and len(request.text) > 2 and (telling or phrases.own_object(clause)) else ""
    source = _antecedent(request, line, book)
    if source is None or book.citing(line, Kind.TODO):
        return alone, []
    for last in book.citing(source, Kind.TODO)[:1]:  # 拿去印, of what has just been finished
        if last.status is Status.DONE and request.actor.role is Role.NAMED and request.due and request.text:
            return wording.with_matter(request.text, last.text), list(last.created.evidence)
        return alone, []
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


def limit_in(sources: list[int], book: Book) -> Due | None:
    """The deadline of the message that gave rise to a task: 要求15号前整改 / 老陈你来."""
    spans = (clause.deadline for line in filter(None, map(book.line, sources)) for clause in line.clauses[:6])
    return next((as_due(span) for span in spans if span and span.deadline), None)


def _antecedent(request: Request, line: Line, book: Book) -> Line | None:
    """The message that names the object of a task that has none: a request left hanging, a file, or the last."""
    earlier = [old for old in book.before(line, 4, timedelta(minutes=90)) if not old.idle]
    earlier = [old for old in earlier if old.file or noun_size(old.words) > 2 or old.has(cues.NEED)]
    files = [old for old in earlier if old.file and old.author == line.author]
    hanging = [old for old in earlier if request.clause.lead is None and requests_in(old, book)]
    calling = [
        old for old in earlier[:2] if old.named.intersection(request.actor.members) and old.author != line.author
    ]
    return book.parent(line) or book.quoted(line) or next(iter(hanging + files + calling + earlier), None)


def _in_full(request: Request, line: Line, book: Book) -> tuple[str, list[int]]:
    """A slight task, such as 换灯泡, with the matter that gave rise to it."""
    text, talk = request.text, book.answered_by(line, 3, timedelta(minutes=30))
    for old in talk[:1] if request.actor.role is Role.SPEAKER else ():
        wishes = [clause for clause in old.clauses if cues.WISH.search(clause.plain)]
        if wishes and not old.terms & book.parser.terms(text) and (wanted := matters.object_in(old, wishes, "")):
            return wording.with_matter(text, wanted), [old.seq]
    size = book.parser.size(text)
    if size >= SOLID or request.clause.listed or re.search("[（，]", text):
        return text, []
    following = "R" in request.clause.shape[1:] or line.plain.startswith("那")
    for old in talk:
        caused = old is talk[0] and (following or old.has(cues.TROUBLE) or (size < 3 and old.has(cues.NEED)))
        related = caused or old.terms & request.clause.things
        if related and not (old.idle or old.joking or book.citing(old, Kind.TODO)):
            titles = (phrases.title_of(old, clause) for clause in old.clauses[:4])
            named = next((title for title in titles if title.endswith(text[-2:])), "")
            if matter := named or matters.background_in(old, old.clauses, text):
                return wording.with_matter(text, matter), [old.seq]
    return text, []
