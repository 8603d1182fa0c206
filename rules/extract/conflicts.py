"""Hears two people give different dates or amounts for one thing, and hears it settled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from rules.extract import phrases, wording
from rules.extract.book import RECENT, Book
from rules.extract.clauses import Clause, differ
from rules.extract.lines import Line
from rules.extract.words import cues
from rules.ledger import Action, Item, Kind, Status

_FIGURE = re.compile(
    r"(?<![a-z\d.#-])(\d{1,12}(?:\.\d{1,4})?) ?([万千wk])?"
    r"(元|块|美金|美元|%|折|[件个台套箱吨米人天份张柜桌瓶斤克平方片根支]|mm|cm|kg)?(?![\d.a-z])"
)
_SCALE = {"万": 10_000, "w": 10_000, "千": 1000, "k": 1000}
_DAY = "day"


@dataclass(frozen=True, slots=True)
class _Claim:
    unit: str
    value: float
    clause: Clause


def hear_conflict(line: Line, book: Book) -> bool:
    """True if the line opens or settles a conflict."""
    claims = list(_claims(line))
    if item := _standing(line, book):
        if _settles(line, item, book):
            book.record(item, Action.SETTLED, line, text=wording.said(line))
            return True
        parties = {old.author for old in map(book.line, item.created.evidence) if old}
        if line.author in parties and _values(claims) & _sides(item, book):
            book.record(item, Action.NOTED, line)
            return False
    for old, direct in _opponents(line, book) if claims and _may_dispute(line, book) else ():
        if pair := _clash(old, line, claims, direct):
            book.create(Kind.CONFLICT, _wording(old, line, pair, book), line, [old.seq])
            return True
    return False


def _may_dispute(line: Line, book: Book) -> bool:
    """A correction, a change of plan or a plea for time gives a new figure without disputing the old."""
    changing = (cues.CORRECTING, cues.DECIDING, cues.CHANGING, cues.ASKING_LEAVE, cues.SUPPOSING)
    if line.joking or line.idle or line.agrees or any(line.has(cue) for cue in changing):
        return False
    return line.has(cues.CONTRADICTING) or not book.citing(line, Kind.TODO)


def _opponents(line: Line, book: Book) -> Iterator[tuple[Line, bool]]:
    """The lines that this one may dispute, each with whether it is plainly the one addressed."""
    parent = book.parent(line)
    named = [old for old in book.before(line, RECENT, timedelta(days=3)) if old.author in line.named]
    for old in [parent] if parent else [*book.before(line, 6, timedelta(hours=4)), *named]:
        if old.author != line.author and not book.citing(old, Kind.CONFLICT):
            yield old, bool(parent) or old.author in line.named or [old] == book.before(line, 1, timedelta(minutes=30))


def _claims(line: Line) -> Iterator[_Claim]:
    for clause in line.clauses[:12]:
        if clause.asks and not cues.OBJECTING.search(clause.plain):
            continue
        for span in clause.times:
            yield _Claim(_DAY, span.day.toordinal(), clause)
        text = "".join(" " if word.tag in "TN" else word.plain for word in clause.words).replace(",", "")
        for number, scale, unit in _FIGURE.findall(text):
            if scale or unit or float(number) >= 10 or "." in number:
                yield _Claim("" if unit in ("元", "块") else unit, float(number) * _SCALE.get(scale, 1), clause)


def _values(claims: list[_Claim]) -> set[tuple[str, float]]:
    return {(claim.unit, claim.value) for claim in claims}


def _clash(old: Line, line: Line, claims: list[_Claim], direct: bool) -> tuple[_Claim, _Claim] | None:
    """The two claims that cannot both hold, if the lines are about one thing."""
    if old.joking or old.idle or (old.clauses[-1:] and old.clauses[-1].asks) or old.has(cues.ASKING_LEAVE):
        return None
    theirs = [claim for claim in _claims(old) if "X" not in claim.clause.shape]
    shared = len({term for term in old.terms & line.terms if not term[0].isdigit()})
    echoing = any(term.isdigit() for term in old.terms & line.terms)
    flat = direct and (line.has(cues.CONTRADICTING) or (echoing and bool(re.search("什么|啥|怎么|哪|不", line.plain))))
    if not flat and not _parallel(old, line) and not (line.has(cues.OBJECTING) and shared >= (1 if direct else 2)):
        return None
    fresh = [claim for claim in claims if claim.value not in {their.value for their in theirs}]
    upheld = [claim for claim in fresh if "X" not in claim.clause.shape[claim.clause.shape.rfind("T") :]]
    # Colleagues say 今天 and 昨天 of all sorts of things, so those count only where the subject is clearly the same.
    floor = 0 if shared >= 3 else line.time.toordinal()
    pairs = [(their, ours) for ours in upheld for their in theirs if _comparable(their, ours, floor)]
    return max(pairs, key=lambda pair: len(pair[0].clause.terms & pair[1].clause.terms), default=None)


def _comparable(a: _Claim, b: _Claim, after_day: int) -> bool:
    """Whether two figures are near enough to be versions of one."""
    low, high = sorted((a.value, b.value))
    return a.unit == b.unit and (after_day < low and high - low <= 62 if a.unit == _DAY else high <= 4 * low)


def _parallel(old: Line, line: Line) -> bool:
    """Whether both lines have the form "X is ...", with the same X, within minutes."""
    subjects = [
        set(re.findall(r"(?<![\u4e00-\u9fff]的)(\w\w)(?:是|定在|定的)(?=[\d周下本])", said.plain))
        for said in (old, line)
    ]
    return (
        bool(subjects[0] & subjects[1] & line.terms)
        and line.time - old.time <= timedelta(minutes=30)
        and not differ(old.terms, line.terms)
    )


def _wording(old: Line, line: Line, pair: tuple[_Claim, _Claim], book: Book) -> str:
    sides = (
        f"{book.roster.name(said.author) or said.message.sender}说“{wording.said(said, [claim.clause], 32)}”"
        for said, claim in zip((old, line), pair, strict=True)
    )
    subject = phrases.common_phrase([old, line]) or phrases.thing_in(old, [c for c in old.clauses if c.terms][:1])
    subject = "" if re.search(r"\d|小时", subject) else subject
    if pair[0].unit == _DAY:
        matter = "" if subject.endswith(("时间", "期")) else "时间"
    else:
        money = any(re.search(r"\d[万元块]", claim.clause.plain) for claim in pair)
        matter = "" if subject.endswith(("价", "款", "预算", "额", "量", "数")) else "金额" if money else "数字"
    return f"{subject}{matter}对不上：{'，'.join(sides)}"


def _standing(line: Line, book: Book) -> Item | None:
    """The open conflict that the line is about."""
    earlier = book.answered_by(line, 3, timedelta(hours=2))
    near = [item for old in earlier for item in book.citing(old, Kind.CONFLICT)]
    named = [match.item for match in book.search(Kind.CONFLICT, line.terms, line.time) if match.shared >= 2]
    return next((item for item in (*near, *named) if item.status is Status.OPEN), None)


def _sides(item: Item, book: Book) -> set[tuple[str, float]]:
    return _values([claim for line in filter(None, map(book.line, item.created.evidence)) for claim in _claims(line)])


def _settles(line: Line, item: Item, book: Book) -> bool:
    if line.asks or line.joking or re.search("你.{0,3}错|没.{0,2}错", line.plain):
        return False
    units = {unit for unit, _ in _sides(item, book)}
    figure = any(claim.unit in units for claim in _claims(line))
    ruling = line.has(cues.RULING) or line.has(cues.DECIDING) or line.has(cues.CHANGING) or line.agrees
    return line.has(cues.OWNING_UP) or (ruling and figure)
