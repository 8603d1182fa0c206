"""Finds the work that one message asks for or promises: who is to do what, by when, and how sure that is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from weakref import WeakKeyDictionary

from rules.extract import phrases, wording
from rules.extract.actors import Actor, Role, actors_of, is_prospect
from rules.extract.book import RECENT, Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.strength import SURE, Utterance, strength
from rules.extract.words import chatter, cues, verbs
from rules.ledger import Due
from rules.times import TimeSpan, as_due


@dataclass
class Request:
    actor: Actor
    clause: Clause
    text: str
    complete: bool
    """Whether `text` says what the work is about. If not, the talk before may."""
    due: Due | None
    sure: bool
    clauses: list[Clause] = field(default_factory=list)
    """All that went into it."""


_FOUND: WeakKeyDictionary[Line, list[Request]] = WeakKeyDictionary()


def requests_in(line: Line, book: Book) -> list[Request]:
    """The requests and promises of a line. Each later response asks for them again, so they are kept."""
    if line not in _FOUND:
        _FOUND[line] = _find(line, book)
    return _FOUND[line]


def _find(line: Line, book: Book) -> list[Request]:
    if line.file or line.has(chatter.FORWARDED):
        return []
    passed_on = _earlier_chain(line, book)
    drafts: list[_Draft] = []
    for i, (clause, actor) in enumerate(zip(line.clauses, actors_of(line, book), strict=True)):
        current = drafts[-1] if drafts and drafts[-1].actor == actor else None
        if clause.listed and passed_on and clause.plain in passed_on.plain and line.author not in actor.members:
            continue
        if current and current.is_background_to(clause):
            drafts.pop()
            current = None
        if current and current.continued_by(clause, line.clauses[i - 1]):
            current.clauses.append(clause)
        elif is_prospect(clause, actor):
            taken = drafts[-1].clauses if drafts and drafts[-1].actor.role is not Role.LISTENER else []
            taken = [other for other in taken if other.is_deadline] if current else taken
            earlier = [other for other in line.clauses[max(0, i - 3) : i] if other not in taken]
            sequel = bool(
                current
                and (cues.ALSO.search(clause.plain) or cues.ALSO.search(line.clauses[i - 1].plain) or not current.due)
            )
            drafts.append(_Draft(actor, [clause], earlier, sequel))
    if drafts and (shared := drafts[-1].clauses[-1]).deadline and "都" in shared.plain:  # 周五前都给我
        for draft in drafts[:-1]:
            draft.clauses.append(shared)
    return [request for draft in drafts if (request := draft.request(line, book))]


def _earlier_chain(line: Line, book: Book) -> Line | None:
    """In a 接龙, each member sends the whole list again with one more entry."""
    if not any(clause.listed for clause in line.clauses):
        return None
    opening = line.plain[:12]
    return next((old for old in book.before(line, RECENT, timedelta(days=2)) if old.plain.startswith(opening)), None)


@dataclass
class _Draft:
    actor: Actor
    clauses: list[Clause]
    earlier: Sequence[Clause]
    """The clauses just before, where an object or a deadline may stand."""
    sequel: bool
    """Whether it adds to what the same people were just given, and is no mere detail of that."""

    @property
    def due(self) -> TimeSpan | None:
        ahead = [
            c for c in self.earlier if c.sentence == self.clauses[0].sentence and c.is_deadline and not self.sequel
        ]
        spans = [clause.deadline for clause in (*self.clauses, *ahead) if clause.deadline]
        return next((span for span in spans if span.deadline), spans[0] if spans else None)

    def is_background_to(self, clause: Clause) -> bool:
        """Whether what looked like a task only describes the matter, and this clause is the request."""
        first = self.clauses[0]
        plain = len(self.clauses) == 1 and not first.deadline and not re.search("[PQYILBSCm]", first.shape)
        return plain and not first.listed and bool(re.search("[PQY]", clause.front)) and is_prospect(clause, self.actor)

    def continued_by(self, clause: Clause, previous: Clause) -> bool:
        """Whether the clause adds a deadline or a next move to this task, and is no task of its own."""
        first = self.clauses[0]
        if len(self.clauses) > 3 or (clause.sentence != first.sentence and (clause.listed or not clause.is_deadline)):
            return False
        limit = clause.deadline is not None and clause.deadline.deadline and clause.shape[0] == "T"
        if clause.is_deadline or (clause.reports_back and clause.deadline and not phrases.topic_of(clause)):
            return True
        if limit and self.due is None and (clause.lead is None or not phrases.topic_of(clause)):
            return True
        if not is_prospect(clause, self.actor) or cues.ALSO.search(clause.plain):
            return False
        if clause.lead is None:
            return clause.deadline is not None and self.due is None
        if not phrases.own_object(clause):
            return clause.reports_back or previous in self.clauses or self.due is None or not previous.terms
        if not phrases.own_object(first):
            return True
        if phrases.topic_of(clause):
            return False
        if clause.deadline:
            return self.due is None or (self.due.day == clause.deadline.day and "B" not in clause.shape)
        return first.lead is None or "B" not in clause.shape

    def request(self, line: Line, book: Book) -> Request | None:
        acts = [clause for clause in self.clauses if clause.lead is not None] or self.clauses[:1]
        main = next((clause for clause in acts if phrases.own_object(clause)), acts[0])
        if main.verb in verbs.LIGHT:
            main = next((clause for clause in acts if clause.verb not in verbs.EMPTY), main)
        signs = strength(Utterance(line, self.actor, self.clauses, self.earlier, main, self.due, self.sequel))
        if not signs:
            return None
        thing = self._thing(line, main)
        complete = bool(phrases.own_object(main) or thing or main.listed or re.search("Bx[^K]", main.shape))
        chained = "V" in main.shape[(main.head or 0) + 1 :]
        telling = chained or (len(main.verb) > 1 and main.verb in verbs.SPECIFIC and self.due is not None)
        text = wording.task(line, main, thing, book.roster.name(line.author) or "") if complete or telling else ""
        if main.verb in verbs.PREPARING and (
            aim := next(filter(phrases.own_object, acts[acts.index(main) + 1 :]), None)
        ):
            text = wording.shorten(f"{text}，{wording.task(line, aim, thing, '')}", wording.LONGEST_TASK)
        elif main is not acts[0] and thing and acts[0].verb in verbs.SPECIFIC - verbs.LIGHT:
            text = f"{wording.task(line, acts[0], thing, '')}，{text}"
        if complete and len(text) <= 2 and self.due is None and not main.listed:
            return None  # an errand of the moment: 把门关一下
        sure = signs >= SURE and not line.joking and self._in_earnest(line, book)
        return Request(self.actor, main, text, complete, self._deadline(line), sure, self.clauses)

    def _in_earnest(self, line: Line, book: Book) -> bool:
        """Whether it can be taken at its word. Among equals, a favour with no sign of work may be a tease."""
        if line.businesslike or self.clauses[0].listed or book.leads(line.author, line.time):
            return True
        if self.actor.role is Role.SPEAKER and self.due:
            return True
        called = any(word.naming and word.naming.at for word in line.words) or bool(line.message.mentions)
        return not book.bantering(line) and (self.due is not None or called or self.actor.role is not Role.NAMED)

    def _thing(self, line: Line, main: Clause) -> str:
        """The object that the clauses before the main one supply."""
        first = self.clauses[0]
        if main is not first and first.lead is None and (topic := phrases.topic_of(first)):
            return line.spell(topic)
        earlier = [clause for clause in self.earlier if not first.listed or clause.sentence == first.sentence]
        leading = self.clauses[: self.clauses.index(main)]
        at = line.clauses.index(self.clauses[-1])
        explaining = line.clauses[at + 1 : at + 2] if main.shape.startswith("R") else ()  # 这个我来，水管漏了
        places = (leading, earlier[-1:] if self.sequel else earlier, explaining)
        return next(filter(None, (phrases.thing_in(line, clauses) for clauses in places)), "")

    def _deadline(self, line: Line) -> Due | None:
        """The deadline, or the event that the task waits for."""
        if span := self.due:
            return as_due(span)
        first = self.clauses[0]
        found = cues.WAITING.search(line.plain, (*self.earlier[-1:], first)[0].words[0].start, first.words[-1].end)
        return Due(line.message.text[found.start() : found.end()]) if found else None
