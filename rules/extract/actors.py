"""Works out, clause by clause, who is to act."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from itertools import groupby

from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.tagging import Word
from rules.extract.words import cues, verbs

_NO_TASK = (cues.REPORTED, cues.JUSTIFYING, cues.REFERRING, cues.CONSULTING, cues.DECIDING)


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


def actors_of(line: Line, book: Book) -> Iterator[Actor]:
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
        for clause, following in zip(sentence, [*sentence[1:], sentence[-1]], strict=True):
            role = following if clause.shape == "N" else clause  # a space follows an @name
            if cues.ASSISTING.search(role.plain):  # the task stays with the one who leads it
                yield Actor(Role.OUTSIDER)
                continue
            own = _subject(line, clause)
            if own is None and last.role is Role.LISTENER and _is_own_promise(line, clause):
                own = Actor(Role.SPEAKER, (line.author,))
            if own and own.role is Role.NAMED:
                called = Actor(Role.NAMED, tuple(dict.fromkeys((*called.members, *own.members)))) if joining else own
                own = called
            elif own and own.role is Role.LISTENER:
                own = called
            joining = not clause.shape.strip("N|G")
            yield own or last
            # 我 and 他 in an aside do not change whom the speaker is addressing.
            aside = own and own.role in (Role.SPEAKER, Role.OUTSIDER) and not is_prospect(clause, own)
            last = last if not own or (aside and last.role is Role.NAMED) else own
        if listed:
            called, last = heading


def is_prospect(clause: Clause, actor: Actor) -> bool:
    """Whether the clause speaks of work that is still to be done."""
    if actor.role is Role.OUTSIDER or clause.past or clause.under_way or clause.verb in verbs.NOT_WORK:
        return False
    if cues.ASKING_FACT.search(clause.plain) and not clause.inquires:
        return _asks_for_work(clause, actor)
    if any(cue.search(clause.plain) for cue in _NO_TASK) or _supposes(clause, actor):
        return False
    if clause.lead is None:
        return _is_terse_order(clause, actor)
    if clause.asks:
        return not clause.negated and (actor.role is Role.ANYBODY or _asks_politely(clause, actor))
    stative = any(word.plain in ("是", "有", "太", "很") for word in clause.words[: clause.head])
    stative = stative or re.search("的(?:一直|就|都)?是", clause.plain) is not None
    wanting = re.search("[xg]{2}(?:想|打算|计划)", "".join(w.plain if w.tag in "VM" else w.tag for w in clause.words))
    return not (clause.negated or stative or (wanting and actor.role is not Role.SPEAKER))


def _supposes(clause: Clause, actor: Actor) -> bool:
    """Whether it speaks of what may be. The 也许可以 or 要是有空 of a request is only polite, and so is a wish."""
    if actor.role is Role.NAMED and re.search("要是|如果", clause.plain) and "M" in clause.front and clause.deadline:
        return False
    if actor.role is Role.ANYBODY and cues.WISH.search(clause.plain):
        return False
    return cues.SUPPOSING.search("".join(word.plain for word in clause.words if word.tag != "Q")) is not None


def _is_terse_order(clause: Clause, actor: Actor) -> bool:
    """Whether a clause with no verb gives or takes work: 小王 月报, 周五前, 客户要个报价, 我来."""
    if actor.role is Role.NAMED and (clause.is_deadline or re.search("xMmx+$|^NY?PZ?$", clause.shape)):
        return True
    called = actor.role is Role.NAMED or (actor.role is Role.EVERYBODY and clause.deadline is not None)
    named = called and not re.search("[XcEM]|^N?Y[xV]+$", clause.shape) and not clause.asks
    return bool((clause.terms and named) or (re.search("[NIY]D?Lx?Z?$", clause.shape) and "来" in clause.plain))


def _asks_politely(clause: Clause, actor: Actor) -> bool:
    """Whether a question is a request: 能不能排一下, 周五寄得出吗, 小马盯一下？"""
    if actor.role is Role.SPEAKER or (cues.ASKING_HOW.search(clause.plain) and "P" not in clause.shape):
        return False
    if cues.ASKING_LEAVE.search(clause.plain) or re.search("[PQMS]|[NY]D?L", clause.front):
        return True
    if clause.deadline and re.search("得[到了完出来]{1,2}[不吗]|[^了]吗|能.{1,4}不$", clause.plain):
        return True
    offhand = actor.role is Role.NAMED and re.search(r"[^吗么没]\?$", clause.plain)
    return bool(offhand and (clause.deadline or re.search("V[Cm]|B", clause.shape)))


def _asks_for_work(clause: Clause, actor: Actor) -> bool:
    """Whether a question of fact is a request too: 文档啥时候能给, 问问厂里什么价."""
    if actor.role not in (Role.NAMED, Role.LISTENER) or clause.negated:
        return False
    finding_out = clause.verb in verbs.INQUIRING and bool(re.match("VC[xgO]{2}", clause.shape))
    delivering = re.search("(?:能|可以)?(?:给我?|出|交|发我?|.[好完]|.?出来)[呀啊呢]?\\??$", clause.plain)
    return finding_out or bool(cues.ASKING_WHEN.search(clause.plain) and delivering)


def _is_own_promise(line: Line, clause: Clause) -> bool:
    """Whether a clause with no subject is the speaker's: 周一给你, or a date for some work after a yes."""
    if clause.deadline is None or clause.asks:
        return False
    handing = clause.verb in verbs.DELIVERING and clause.shape.rstrip("Z").endswith("VY")
    return handing or (line.agrees and not line.named and bool(re.fullmatch("[xVK]+TVCZ?", clause.shape)))


def _subject(line: Line, clause: Clause) -> Actor | None:
    front = clause.front if clause.lead is not None else clause.shape
    if re.fullmatch("x{1,6}", clause.shape) and clause.plain.endswith("们"):
        return Actor(Role.EVERYBODY)  # 姑娘小伙们
    if clause.volunteers:
        return Actor(Role.SPEAKER, (line.author,))
    if clause.entrusts:
        return _named(line, clause.words)
    if made := re.match("[^V]{0,20}G(N+)", clause.shape):  # 让小王去: the one who is told acts
        causative = clause.words[made.start(1) - 1].plain in ("让", "叫") and "I" not in clause.shape[: made.start(1)]
        if causative or ("I" in clause.shape[: made.start(1)] and clause.words[made.start(1) - 1].plain == "让"):
            return _named(line, clause.words[made.start(1) : made.end(1)])
    found = re.finditer("(?:N(?:[G|]?N)*Y?|[IYAWOU])(?!K)|^A(?=K)|^g(?=M)", front)
    subjects = [subject for subject in found if not clause.is_object(subject.start())]
    if not subjects:
        return Actor(Role.OUTSIDER) if cues.THIRD_PARTY.match(clause.plain) else None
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
    if not any("N" in clause.shape for clause in clauses):
        return None
    names: list[Word] = []
    at_only = at_only and not (clauses and clauses[-1].is_deadline)  # 小王，周五前
    for clause in reversed(clauses):
        found = re.search("N(?:[G|]?N)*(?=T?\\|?$)", clause.shape)
        if found and not clause.is_object(found.start()) and (found.start() or clause is not clauses[0]):
            names[:0] = [w for w in clause.words[found.start() :] if w.naming and (w.naming.at or not at_only)]
        if clause.terms and not clause.is_deadline:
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
