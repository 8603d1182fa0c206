"""Finds the work that one message asks for or promises: who is to do what, by when, and how sure that is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from enum import Enum, auto
from itertools import groupby

from rules.extract import phrases, wording
from rules.extract.book import RECENT, Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.tagging import Word
from rules.extract.words import cues, verbs
from rules.ledger import Due
from rules.times import TimeSpan, as_due

SURE = 3
"""With this many signs of a request, it is a todo at once. With fewer, only once it is accepted."""


class Role(Enum):
    NAMED = auto()
    SPEAKER = auto()
    LISTENER = auto()
    """你, or no subject at all: whoever the speaker is talking to."""
    EVERYBODY = auto()
    ANYBODY = auto()
    OUTSIDER = auto()


@dataclass(frozen=True, slots=True)
class Actor:
    role: Role
    members: tuple[int, ...] = ()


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


def requests_in(line: Line, book: Book) -> list[Request]:
    """The requests and promises of a line."""
    if line.file or line.has(cues.FORWARDED):
        return []
    passed_on = _earlier_chain(line, book)
    drafts: list[_Draft] = []
    for i, (clause, actor) in enumerate(zip(line.clauses, _actors(line, book), strict=True)):
        current = drafts[-1] if drafts and drafts[-1].actor == actor else None
        if clause.listed and passed_on and clause.plain in passed_on.plain and line.author not in actor.members:
            continue
        if current and current.is_background_to(clause):
            drafts.pop()
            current = None
        if current and current.continued_by(clause, line.clauses[i - 1]):
            current.clauses.append(clause)
        elif _is_prospect(clause, actor):
            taken = drafts[-1].clauses if drafts and not current and drafts[-1].actor.role is not Role.LISTENER else ()
            earlier = [other for other in line.clauses[max(0, i - 3) : i] if other not in taken]
            sequel = current is not None and (_also(clause) or _also(line.clauses[i - 1]) or not current.due)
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
            c for c in self.earlier if c.sentence == self.clauses[0].sentence and _only_time(c) and not self.sequel
        ]
        spans = [clause.deadline for clause in (*self.clauses, *ahead) if clause.deadline]
        return next((span for span in spans if span.deadline), spans[0] if spans else None)

    def is_background_to(self, clause: Clause) -> bool:
        """Whether what looked like a task only describes the matter, and this clause is the request."""
        first = self.clauses[0]
        plain = len(self.clauses) == 1 and not first.deadline and not re.search("[PQYILBSCm]", first.shape)
        return (
            plain and not first.listed and bool(re.search("[PQY]", clause.front)) and _is_prospect(clause, self.actor)
        )

    def continued_by(self, clause: Clause, previous: Clause) -> bool:
        """Whether the clause adds a deadline or a next move to this task, and is no task of its own."""
        first = self.clauses[0]
        if len(self.clauses) > 3 or (clause.sentence != first.sentence and (clause.listed or not _only_time(clause))):
            return False
        limit = clause.deadline is not None and clause.deadline.deadline and clause.shape[0] == "T"
        if _only_time(clause) or (limit and self.due is None and (clause.lead is None or not phrases.topic_of(clause))):
            return True
        if not _is_prospect(clause, self.actor) or _also(clause):
            return False
        if clause.lead is None:
            return clause.deadline is not None and self.due is None
        if not phrases.own_object(clause):
            return previous in self.clauses or self.due is None or not previous.terms
        if not phrases.own_object(first):
            return True
        if phrases.topic_of(clause):
            return False
        if clause.deadline:
            return self.due is None or self.due.day == clause.deadline.day
        return first.lead is None or "B" not in clause.shape

    def request(self, line: Line, book: Book) -> Request | None:
        first, due = self.clauses[0], self.due
        acts = [clause for clause in self.clauses if clause.lead is not None] or [first]
        main = next((clause for clause in acts if phrases.own_object(clause)), acts[0])
        if main.verb in verbs.LIGHT:
            main = next((c for c in acts if c.verb not in verbs.LIGHT | verbs.DELIVERING | verbs.GENERAL), main)
        signs = self._signs(line, main, due)
        if signs <= 0:
            return None
        earlier = [c for c in self.earlier if not first.listed or c.sentence == first.sentence][
            -1 if self.sequel else 0 :
        ]
        thing = phrases.thing_in(line, self.clauses[: self.clauses.index(main)]) or phrases.thing_in(line, earlier)
        if main is not first and first.lead is None:
            thing = line.spell(phrases.topic_of(first)) or thing
        self_explaining = (len(main.verb) > 1 and main.verb in verbs.SPECIFIC and due) or "V" in main.shape[
            (main.head or 0) + 1 :
        ]
        complete = bool(phrases.own_object(main) or thing or first.listed)
        worded = complete or self_explaining
        text = wording.task(line, main, thing, book.roster.name(line.author) or "") if worded else ""
        if main is not acts[0] and thing and acts[0].verb in verbs.SPECIFIC - verbs.LIGHT:
            text = f"{wording.task(line, acts[0], thing, '')}，{text}"
        if due is None and not first.listed and complete and len(text) <= 2:
            return None  # an errand of the moment: 把门关一下
        return Request(
            self.actor, main, text, complete, self._due(line, due), signs >= SURE and not line.joking, self.clauses
        )

    def _due(self, line: Line, span: TimeSpan | None) -> Due | None:
        """The deadline, or the event that the task waits for."""
        if span:
            return as_due(span)
        first = self.clauses[0]
        found = cues.WAITING.search(line.plain, (*self.earlier[-1:], first)[0].words[0].start, first.words[-1].end)
        return Due(line.message.text[found.start() : found.end()]) if found else None

    def _signs(self, line: Line, main: Clause, due: TimeSpan | None) -> int:
        """How many signs of a request or promise there are. None at all where it cannot be one."""
        role = self.actor.role
        first = main if self.clauses[0].lead is None else self.clauses[0]
        front = first.front + "".join(c.shape for c in self.earlier[-1:] if not c.terms)
        light = main.verb in verbs.LIGHT
        if line.idle and (due is None or role is not Role.NAMED or first.listed):
            return 0
        standing = any(
            cues.RULE.search(c.plain) for c in (*self.clauses, *self.earlier) if "X" not in c.shape or c is first
        )
        if (standing and not (due and due.deadline)) or (role is not Role.NAMED and light and due is None):
            return 0
        if first.words[0].plain == "可以" and due is None:
            return 0  # leave, not a request
        if light and role is Role.SPEAKER and not (due and due.deadline) and not re.search("[TS]", front):
            return 0  # 我看是19号
        taking = (
            bool(re.search("[NIYW][DMT]*L|W.{0,3}[SL]", front))
            or first.verb in ("负责", "牵头", "执笔", "跟进")
            or first.entrusts
        )
        if main.lead is None and not taking:
            return self._verbless_signs(line, due)
        brief = first.head is not None and first.shape[first.head + 1 : first.head + 2] in ("C", "m")
        brief = brief or any(word.plain in verbs.BRIEFLY for word in first.words)
        signs = 2 * (due is not None) + 2 * taking + 2 * first.listed + brief + ("B" in first.shape) + self.sequel
        match role:
            case Role.SPEAKER:
                signs += 1 + 2 * ("S" in front or line.has(cues.WAITING)) + bool(re.search("ID*$", first.front))
                if "I" not in front and any(c.past for c in self.earlier):
                    return 0  # a progress report, and what comes next
                return signs if "I" in front or (due and not phrases.topic_of(first)) else 0
            case Role.NAMED:
                if "E" in first.front and not re.search("[YPQ]", front):
                    return 0  # a report to the one named
                signs += 1 + 2 * ("P" in front) + bool(re.search("[QMS]", front)) + ("Y" in front) + ("Q" in front)
                return min(signs, SURE - 1) if due is None and (light or main.verb in verbs.DELIVERING) else signs
            case Role.EVERYBODY:
                return (
                    signs + 1 + bool(re.search("[PS]", front)) * 2 if due or (re.search("[PS]", front) and brief) else 0
                )
            case Role.ANYBODY:
                seeking = re.search(
                    "[LSPQ]|M.?W", front + "L" * bool(re.match("来个?人|找个人|.{0,3}能", first.plain))
                ) and (due or main.verb not in verbs.DELIVERING)
                return signs + 1 + bool(re.search("[MPS]", front)) if seeking or (brief and due) else 0
        if "Y" in front and self.actor.members:
            return signs + 1 + 2 * ("P" in front)
        # With no subject, only the shape of an order tells it from a notice or a plan.
        ordering = (
            "P" in front
            or ("M" in front and brief)
            or "B" in first.shape
            or (due is not None and (due.deadline or brief))
        )
        return min(signs, SURE - 1) if ordering and len(line.clauses) <= 4 else 0

    def _verbless_signs(self, line: Line, due: TimeSpan | None) -> int:
        """A name, a thing and a date are a task among terse people: 小王 月报 周五前."""
        listed = self.clauses[0].listed
        if self.actor.role is not Role.NAMED or line.has(cues.DECIDING):
            return 0
        if due:
            return SURE if due.deadline or listed else 1
        return SURE if listed and line.has(cues.SHARING_OUT) else 0


def _also(clause: Clause) -> bool:
    return re.search("另外|还有|顺便|同时|也|再把", clause.plain) is not None


def _only_time(clause: Clause) -> bool:
    """Whether the clause is just a deadline, such as 周五前 or 也是今天."""
    spare = re.sub(
        "截止|期限|时间|deadline|ddl|为止|之前|以前|内|前|限",
        "",
        "".join(w.plain for w in clause.words if w.tag in "xV"),
    )
    return clause.deadline is not None and len(spare) < 2 and "X" not in clause.shape and "E" not in clause.shape


def _is_prospect(clause: Clause, actor: Actor) -> bool:
    """Whether the clause speaks of work that is still to be done."""
    if actor.role is Role.OUTSIDER or clause.past or clause.under_way or clause.verb in verbs.NOT_WORK:
        return False
    wishing = (
        actor.role is Role.NAMED and re.search("要是|如果", clause.plain) and "M" in clause.front and clause.deadline
    )
    if cues.ASKING_FACT.search(clause.plain) and not clause.inquires:
        return False
    if cues.REPORTED.search(clause.plain) or cues.JUSTIFYING.search(clause.plain):
        return False
    if (cues.SUPPOSING.search(clause.plain) and not wishing) or cues.DECIDING.search(clause.plain):
        return False
    if clause.lead is None:
        named = actor.role is Role.NAMED and not re.search("[XcEM]", clause.shape) and not clause.asks
        return bool((clause.terms and named) or (re.search("[NIY]D?Lx?Z?$", clause.shape) and "来" in clause.plain))
    if clause.asks and actor.role is Role.ANYBODY:
        return not clause.negated
    if clause.asks:
        polite = cues.ASKING_LEAVE.search(clause.plain) or re.search("[PQMS]|YL", clause.front)
        return bool(polite) and actor.role is not Role.SPEAKER and not clause.negated
    stative = any(word.plain in ("是", "有", "太", "很") for word in clause.words[: clause.lead])
    stative = stative or re.search("的(?:一直|就|都)?是", clause.plain) is not None
    wanting = re.search("[xg]{2}(?:想|打算|计划)", "".join(w.plain if w.tag in "VM" else w.tag for w in clause.words))
    return not (clause.negated or stative or (wanting and actor.role is not Role.SPEAKER))


def _actors(line: Line, book: Book) -> Iterator[Actor]:
    """For each clause, who is to act. A clause with no subject takes the last one, or an @name that follows it."""
    partner = _partner(line, book)
    mentioned = tuple(member for member in line.message.mentions if member != line.author)
    called = Actor(Role.NAMED, mentioned) if mentioned else Actor(Role.LISTENER, partner)
    last = called
    closing = _closing_call(line, line.clauses, at_only=True) if not any(c.listed for c in line.clauses) else None
    for _, group in groupby(line.clauses, key=lambda clause: clause.sentence):
        sentence = list(group)
        listed, heading = sentence[0].listed, (called, last)
        if call := _closing_call(line, sentence, at_only=not listed) or (
            closing if last.role is Role.LISTENER else None
        ):
            called = last = call
        joining = False
        for clause in sentence:
            own = _subject(line, clause)
            if own and own.role is Role.NAMED:
                called = Actor(Role.NAMED, tuple(dict.fromkeys((*called.members, *own.members)))) if joining else own
                own = called
            elif own and own.role is Role.LISTENER:
                own = called
            joining = not clause.shape.strip("N|G")
            yield own or last
            # 我 and 他 in an aside do not change whom the speaker is addressing.
            aside = own and own.role in (Role.SPEAKER, Role.OUTSIDER) and not _is_prospect(clause, own)
            last = last if not own or (aside and last.role is Role.NAMED) else own
        if listed:
            called, last = heading


def _subject(line: Line, clause: Clause) -> Actor | None:
    front = clause.front if clause.lead is not None else clause.shape
    if clause.entrusts:
        return _named(line, clause.words)
    if made := re.match("[^V]{0,20}G(N+)", clause.shape):  # 让小王去: the one who is told acts
        causative = clause.words[made.start(1) - 1].plain in ("让", "叫") and "I" not in clause.shape[: made.start(1)]
        if causative or ("I" in clause.shape[: made.start(1)] and clause.words[made.start(1) - 1].plain == "让"):
            return _named(line, clause.words[made.start(1) : made.end(1)])
    found = re.finditer("(?:N(?:[G|]?N)*Y?|[IYAWOU])(?!K)|^g(?=M)", front)
    subjects = [subject for subject in found if not clause.is_object(subject.start())]
    if not subjects:
        return None
    last = subjects[-1]
    if last.group() == "Y":
        last = next((found for found in subjects if "N" in found.group()), last)
    if "N" in last.group():
        reported = cues.REPORTED.search(clause.plain) and not any(w.naming and w.naming.at for w in clause.words)
        return Actor(Role.OUTSIDER) if reported else _named(line, clause.words[last.start() : last.end()])
    if (
        last.group() == "Y"
        and re.search("[让请叫]$", clause.words[last.start() - 1].plain)
        and subjects[0].group() in "gO"
    ):
        return Actor(Role.OUTSIDER)
    if last.group() == "I":
        return Actor(Role.SPEAKER, (line.author,))
    return Actor({"Y": Role.LISTENER, "A": Role.EVERYBODY, "W": Role.ANYBODY}.get(last.group(), Role.OUTSIDER))


def _named(line: Line, words: Sequence[Word]) -> Actor:
    """A name that two members share means the one whom the platform says was mentioned, or else nobody."""
    members: list[int] = []
    for naming in (word.naming for word in words if word.naming):
        ids = [member.id for member in naming.members]
        ids = ids if len(ids) == 1 else [member for member in ids if member in line.message.mentions]
        members.extend(ids if len(ids) == 1 else ())
    return Actor(Role.NAMED, tuple(dict.fromkeys(members)))


def _closing_call(line: Line, clauses: Sequence[Clause], at_only: bool) -> Actor | None:
    """The names that follow a task instead of leading it."""
    names: list[Word] = []
    for clause in reversed(clauses):
        found = re.search("N(?:[G|]?N)*(?=T?\\|?$)", clause.shape)
        if found and not clause.is_object(found.start()) and (found.start() or clause is not clauses[0]):
            names[:0] = [w for w in clause.words[found.start() :] if w.naming and (w.naming.at or not at_only)]
        if clause.terms and not _only_time(clause):
            break
    led = "N" in clauses[0].front[:2] if clauses else True
    return _named(line, names) if names and not led else None


def _partner(line: Line, book: Book) -> tuple[int, ...]:
    """Whom 你 means when nobody is named: the one replied to, just called on, or who has just spoken."""
    if (parent := book.parent(line)) and parent.author != line.author:
        return (parent.author,)
    for old in book.before(line, 4, timedelta(minutes=30)):
        if old.author != line.author:
            return (old.author,)
        if old.clauses and old.clauses[0].shape.startswith("N"):
            return _named(old, old.clauses[0].words[:1]).members
    return ()
