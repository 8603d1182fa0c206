"""Finds the work that one message asks for or promises: who is to do what, by when, and how sure that is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import takewhile, zip_longest
from weakref import WeakKeyDictionary

from rules.extract import matters, phrases, talk, wording
from rules.extract.actors import Actor, Role, actors_of, is_prospect
from rules.extract.book import RECENT, Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.strength import SURE, Utterance, strength
from rules.extract.words import chatter, cues, verbs
from rules.ledger import Due
from rules.times import TimeSpan, as_due

SOLID = 4
"""A task that names things in so many characters says enough by itself."""


@dataclass
class Request:
    actor: Actor
    clause: Clause
    text: str
    complete: bool
    """Whether `text` says what the work is about. If not, the talk before may."""
    due: Due | None
    sure: bool
    clauses: list[Clause]
    """All that went into it."""
    borrowed: bool
    """Whether its own clause names no object."""


_FOUND: WeakKeyDictionary[Line, list[Request]] = WeakKeyDictionary()


def requests_in(line: Line, book: Book) -> list[Request]:
    """The requests and promises of a line. Each later response asks for them again, so they are kept."""
    if line not in _FOUND:
        _FOUND[line] = _find(line, book)
    return _FOUND[line]


def _find(line: Line, book: Book) -> list[Request]:
    wordless = not line.terms and not any(re.search("[VLTP]", clause.shape) for clause in line.clauses)
    if wordless or line.file or line.has(chatter.FORWARDED):
        return []
    passed_on = _earlier_chain(line, book)
    drafts: list[_Draft] = []
    for i, (clause, actor) in enumerate(zip(line.clauses, actors_of(line, book), strict=True)):
        current = drafts[-1] if drafts and drafts[-1].actor == actor else None
        if passed_on and clause.plain in passed_on.plain and not (clause.listed and line.author in actor.members):
            continue
        if current and current.is_background_to(clause):
            drafts.pop()
            current = None
        if current and current.continued_by(clause, line.clauses[i - 1]):
            current.clauses.append(clause)
        elif drafts and actor.role is Role.OUTSIDER and "U" in clause.front and drafts[-1].dated_by(clause):
            drafts[-1].clauses.append(clause)  # 周三我们过一遍
        elif is_prospect(clause, actor):
            taken = drafts[-1].clauses if drafts and drafts[-1].is_firm else []
            if current and not (current.due and clause.substance > 1):  # the same people go on with the same thing
                taken = [other for other in taken if other.is_deadline]
            earlier = [other for other in line.clauses[max(0, i - 4) : i] if other not in taken]
            sequel = bool(
                current
                and current.is_firm
                and (cues.ALSO.search(clause.plain) or cues.ALSO.search(line.clauses[i - 1].plain) or not current.due)
            )
            drafts.append(_Draft(actor, [clause], earlier, sequel))
    if drafts and (shared := drafts[-1].clauses[-1]).deadline and "都" in shared.plain:  # 周五前都给我
        for draft in drafts[:-1]:
            draft.clauses.append(shared)
    found = [request for draft in drafts if (request := draft.request(line, book))]
    if "#接龙" in line.plain[:6]:  # a heading with no deadline only calls for entries
        found = [
            request
            for request in found
            if request.clause.listed or any(c.deadline and c.deadline.deadline for c in request.clauses)
        ]
    found = [a for a, b in zip_longest(found, found[1:]) if not (b and b.actor == a.actor and _leads_up(a, b))]
    if not found and not passed_on:
        return _implied(line, book)
    return _addressed(found, line) if len(line.named) == 1 else found


def _implied(line: Line, book: Book) -> list[Request]:
    """Whatever its grammar, a call on somebody with a deadline may be a task: 年报30号截止，老陈记着点."""
    clauses = line.clauses[:6]
    dated = [c for c in clauses if c.deadline and not (c.past or c.negated or cues.REPORTED.search(c.plain))]
    if not dated:
        return []
    limited = [c for c in dated if c.deadline and (c.deadline.deadline or cues.FALLING_DUE.search(c.plain))]
    calling = [
        c for c in clauses if re.match("J?N(?!K)|[^GV]*A", c.shape) and not (c.past or cues.REPORTED.search(c.plain))
    ]
    if not (limited and calling) or line.idle or line.joking or line.private or line.has(cues.RULE, cues.SUPPOSING):
        return []
    text, members = matters.background_in(line, clauses, ""), tuple(line.named - {line.author})
    everybody = not members and book.leads(line.author, line.time) and not line.asks
    if not text or not (everybody or len(members) == 1) or (span := limited[0].deadline) is None:
        return []
    actor = Actor(Role.EVERYBODY) if everybody else Actor(Role.NAMED, members)
    return [Request(actor, limited[0], text, True, as_due(span), everybody, [limited[0]], False)]


def _leads_up(first: Request, second: Request) -> bool:
    """Whether what looked like a task only opens the one that follows it."""
    verbless = first.clause.lead is None and second.clause.lead is not None and not (first.sure or first.clause.listed)
    return verbless or (first.borrowed and not first.due)


def _addressed(found: list[Request], line: Line) -> list[Request]:
    """A suggestion with no subject is for the one member whom the message goes on to name: 该排一版了，悦悦你看呢."""
    called = [c for c in line.clauses if c.shape[0] == "N" and not (c.past or cues.REPORTED.search(c.plain))]
    open_ended = [request for request in found if request.actor.role is Role.LISTENER]
    if not (called and open_ended) or any(request.sure for request in found) or line.author in line.named:
        return found
    due = next((request.due for request in found if request.due), None)
    return [replace(open_ended[0], actor=Actor(Role.NAMED, tuple(line.named)), due=due)]


def _lacks_object(clause: Clause) -> bool:
    """Whether it names nothing, or only who is to be asked: 叫印刷厂重印."""
    sending_for = clause.verb in verbs.CAUSING and re.search("xVC?Z?$", clause.shape) and not phrases.topic_of(clause)
    return clause.substance < 2 or bool(sending_for)


def _ends_work(clause: Clause) -> bool:
    return clause.verb in verbs.DELIVERING or (clause.verb in verbs.GENERAL and not clause.terms)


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
        dated = [(clause, clause.deadline) for clause in (*self.clauses, *ahead) if clause.deadline]
        best = max(dated, key=lambda pair: (pair[1].deadline, _ends_work(pair[0])), default=None)
        told = self.earlier if re.search("[NYPL]", self.clauses[0].shape) else ()
        limits = (c.deadline for c in reversed(told) if c.deadline and c.deadline.deadline and not c.past)
        return best[1] if best else None if self.sequel or self.clauses[0].listed else next(limits, None)

    @property
    def is_firm(self) -> bool:
        """Whether its clauses are surely a task, and so not what the next task is about."""
        marked = self.due or self.clauses[0].listed or re.search("[PQYLBS]", self.clauses[0].shape)
        return self.actor.role is not Role.LISTENER and bool(marked) and self.clauses[0].verb not in verbs.LIGHT

    def dated_by(self, clause: Clause) -> bool:
        """Whether a clause that opens with a time gives the deadline that the task lacks: 下周二要能用."""
        first = self.clauses[0]
        if not clause.deadline or clause.negated or (clause.listed and clause.sentence != first.sentence):
            return False
        lacking = self.due is None or (not self.due.deadline and clause.verb in verbs.DELIVERING)
        return lacking and bool(re.match("[JDMQPRYX]{0,3}T", clause.shape)) and not cues.ALSO.match(clause.plain)

    def is_background_to(self, clause: Clause) -> bool:
        """Whether what looked like a task only describes the matter, and this clause is the request."""
        first = self.clauses[0]
        plain = len(self.clauses) == 1 and not first.deadline and not re.search("[PQYILBSCm]", first.shape)
        asking = re.search("[PQY]", clause.front) or cues.ASKING_WHEN.search(clause.plain)
        return plain and not first.listed and bool(asking) and is_prospect(clause, self.actor)

    def continued_by(self, clause: Clause, previous: Clause) -> bool:
        """Whether the clause adds a deadline or a next move to this task, and is no task of its own."""
        first = self.clauses[0]
        if len(self.clauses) > 4:
            return False
        if self.dated_by(clause) and (self.due is None or not phrases.topic_of(clause)):
            return True
        if clause.sentence != first.sentence and (clause.listed or not (clause.is_deadline or self._restated(clause))):
            return False
        limit = clause.deadline is not None and clause.deadline.deadline and clause.shape[0] == "T"
        if clause.is_deadline or (clause.reports_back and clause.deadline and not phrases.topic_of(clause)):
            return True
        if limit and self.due is None and (clause.lead is None or not phrases.topic_of(clause)):
            return True
        if not is_prospect(clause, self.actor) or cues.ALSO.search(clause.plain):
            return False
        if clause.lead is None:  # a detail, unless it has a date of its own
            return clause.deadline is None or self.due is None
        if not phrases.own_object(clause):
            return clause.reports_back or previous in self.clauses or self.due is None or not previous.terms
        if not phrases.own_object(first):
            return True
        if clause.deadline and self.due:
            return self.due.day == clause.deadline.day and not ("B" in clause.shape or phrases.topic_of(clause))
        return (
            first.listed
            or first.lead is None
            or not (clause.deadline and phrases.topic_of(clause) and "B" in first.shape)
        )

    def _restated(self, clause: Clause) -> bool:
        """Whether a new sentence goes on with a task that has no deadline yet, or only says the same again."""
        unfinished = self.due is None or not phrases.own_object(self.clauses[0]) or not phrases.own_object(clause)
        return unfinished and is_prospect(clause, self.actor) and not re.search("[NI]", clause.front)

    def request(self, line: Line, book: Book) -> Request | None:
        acts = [clause for clause in self.clauses if self._is_work(clause)] or self.clauses[:1]
        acts = [clause for clause in acts if "c" not in clause.shape or clause.verb != "看"] or acts  # 我看着是脏
        main = next((clause for clause in acts if phrases.own_object(clause)), acts[0])
        if main.verb in verbs.LIGHT and main.substance < SOLID:
            main = next((clause for clause in acts if clause.verb not in verbs.EMPTY), main)
        signs = strength(Utterance(line, self.actor, self.clauses, self.earlier, main, self.due, self.sequel))
        if main.substance < 2 and not main.listed and any(clause.listed for clause in self.earlier):
            return None  # 请按时完成, after a list
        if not (signs or self._is_repair_wanted(line)):
            return None
        text = self._text(line, book, main, acts)
        complete = book.parser.size(text) > 1 or main.listed or bool(re.search("Bx[^K]", main.shape))
        if complete and len(text) <= 2 and self.due is None and not main.listed:
            return None  # an errand of the moment: 把门关一下
        joking = line.joking and not (self.actor.role is Role.SPEAKER and line.plain.startswith("哈哈") and self.due)
        sure = signs >= SURE and not joking and self._in_earnest(line, book)
        borrowed = main.substance < 2
        if self._is_repair_wanted(line) and complete:
            return Request(Actor(Role.ANYBODY), main, text, complete, None, not joking, self.clauses, borrowed)
        return Request(self.actor, main, text, complete, self._deadline(line), sure, self.clauses, borrowed)

    def _is_repair_wanted(self, line: Line) -> bool:
        """Whether it is the 得换 of 灭火器过期了，得换, which asks nobody and is still to be done."""
        wanted = re.fullmatch(
            "(?:得|需要|必须|要)(?:尽快|赶紧)?(?:换|修|补|更换|维修|处理)(?:一?下|了)?", self.clauses[0].plain
        )
        return bool(wanted) and self.actor.role is Role.LISTENER and line.has(cues.TROUBLE) and len(self.clauses) == 1

    def _is_work(self, clause: Clause) -> bool:
        if clause is self.clauses[0]:
            return clause.lead is not None
        reason = cues.REASON.search(clause.plain) and not re.search("[BY]", clause.shape)
        return clause.lead is not None and is_prospect(clause, self.actor) and not reason and "U" not in clause.front

    def _text(self, line: Line, book: Book, main: Clause, acts: Sequence[Clause]) -> str:
        """The work, a next step that names something more, and what it is about if that is still unclear."""
        speaker, size = book.roster.name(line.author) or "", book.parser.size
        around = self._around(line, main)
        if cues.REASON.search(main.plain) and main.shape[0] == "T" and (due := matters.object_in(line, around, "")):
            return due  # 考勤还没给我，后天要算工资了
        first = self.clauses[0]
        topic = phrases.topic_of(first) if main is not first and re.search("x[NIY]D?[LV]", first.shape) else ()
        thing = line.spell(topic) or matters.object_in(line, around, main.verb)
        if main.terms & book.parser.terms(thing):
            thing = ""  # the task names it already
        text = wording.task(line, main, thing, speaker)
        for step in (act for act in acts[acts.index(main) + 1 :] if phrases.own_object(act) and not act.asks):
            further = wording.task(line, step, "", speaker)
            if size(further) > 1 and (main.verb in verbs.PREPARING or size(text) < SOLID):
                text = wording.shorten(f"{text}，{further}", wording.LONGEST_TASK)
                break
        if (size(text) < SOLID or _lacks_object(acts[0]) or any(map(matters.heads, around))) and not (
            main.listed and size(text) > 1
        ):
            return matters.explained(text, matters.background_in(line, around, text), bare=size(text) < 2)
        return text

    def _around(self, line: Line, main: Clause) -> list[Clause]:
        """The clauses that may say what the task is about."""
        first = self.clauses[0]
        earlier = [clause for clause in self.earlier if not first.listed or clause.sentence == first.sentence]
        leading = self.clauses[: self.clauses.index(main)]
        at = line.clauses.index(self.clauses[-1])
        explaining = line.clauses[at + 1 : at + 2] if main.shape.startswith("R") else ()  # 这个我来，水管漏了
        if main.lead is None and self.due and any(clause.deadline and clause.verb for clause in earlier):
            return []  # the task before this one
        if self.sequel or cues.ALSO.match(first.plain) or first.plain.startswith("然后"):
            earlier = [] if phrases.own_object(main) or main.lead is None else earlier[-1:]
        return [*earlier, *leading, *explaining]

    def _in_earnest(self, line: Line, book: Book) -> bool:
        """Whether it can be taken at its word. Among equals, a favour with no sign of work may be a tease."""
        if self.actor.role is Role.NAMED and line.guessed:
            return False  # a nickname is a guess, until its bearer responds
        if self.actor.role is Role.NAMED and not self.clauses[0].listed and self._only_tells_or_asks(line, book):
            return False
        teasing = self.actor.role is Role.NAMED and not (line.mentions or book.leads(line.author, line.time))
        if teasing and re.search("负责|^建议", self.clauses[0].plain) and not (self.clauses[0].listed or line.jargon):
            return False  # an equal has no say in who is in charge
        if self.due is None and "负责" in self.clauses[0].plain and not (self.clauses[0].listed or line.jargon):
            work = talk.is_businesslike(
                " ".join(c.plain for c in (*self.earlier, *self.clauses)).replace("负责", "")
            )  # it is also the stock form of a tease
            return work and book.leads(line.author, line.time) and not line.has(cues.PROPOSING)
        if line.businesslike or self.clauses[0].listed or book.leads(line.author, line.time):
            return True
        if self.actor.role is Role.SPEAKER and self.due:
            return True
        return not book.bantering(line) and (self.due is not None or line.mentions or self.actor.role is not Role.NAMED)

    def _only_tells_or_asks(self, line: Line, book: Book) -> bool:
        """Whether words that follow a name are more likely a report to a superior, or a question."""
        shape = "".join(clause.shape for clause in self.clauses)
        upward = all(book.leads(member, line.time) for member in self.actor.members)
        upward = upward and bool(self.actor.members) and not book.leads(line.author, line.time)
        if self.due is None:
            return upward or (line.asks and "P" not in shape)
        return upward and not (self.due.deadline or re.search("[PQYNB]", shape))

    def _deadline(self, line: Line) -> Due | None:
        """The deadline, or the event that the task waits for."""
        if span := self.due:
            leisurely = span.last_day and not span.deadline and re.search("[SQ]", self.clauses[0].shape)
            return Due(span.text) if leisurely and span.day > line.time.date() else as_due(span)  # 下周抽空
        first = self.clauses[0]
        heading = takewhile(lambda clause: not clause.listed, line.clauses[:6]) if first.listed else ()
        if shared := next((c.deadline for c in heading if c.deadline and c.deadline.deadline), None):
            return as_due(shared)  # 以下事项20号前完成
        found = cues.WAITING.search(line.plain, (*self.earlier[-1:], first)[0].words[0].start, first.words[-1].end)
        return Due(line.message.text[found.start() : found.end()]) if found else None
