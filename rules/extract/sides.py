"""The two sides of a conflict: where each line gives its version, and how the minutes put them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.extract import phrases, wording
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.figures import DAY, HOUR, MONEY_OR_BARE, PLACE, Figure, comparable
from rules.extract.lines import Line
from rules.extract.words import cues

_LONGEST_QUOTE = 32
_PROTEST = re.compile("^(?:不[对對]吧?|不行|不能|等等|扯呢?|可是?(?![以能])|[诶欸咦啊吓])[啊呀哦，]?")
_NO_SUBJECT = re.compile(
    r"^[\d零下一两二三四五六七八九十百千万]+$|^[\d两]{1,6}[^\da-zA-Z]?$|^个|小时|公[里斤]|[延改挪][至到]|[不非没够夠]|^.{13}"
)
_MATTERS = {
    "天": "天数",
    "小时": "时长",
    "个月": "时长",
    "度": "温度",
    "米": "尺寸",
    "平": "面积",
    "%": "比例",
    "折": "折扣",
    "楼": "楼层",
    "人": "人数",
}
_NAMES_MATTER = (*"价款额量数费租期率金", "预算", "时间", "面积", "标准")


class Side(NamedTuple):
    line: Line
    clause: Clause
    figure: Figure | None = None


Sides = tuple[Side, Side]


def clash(old: Line, line: Line) -> Sides | None:
    """A figure from each line, of which only one can be right."""
    if not any(comparable(ours, theirs) for ours in line.figures for theirs in old.figures):
        return None
    # Colleagues say 今天 and 昨天 of all sorts of things, so those count only where the subject is clearly the same.
    floor = 0 if len(old.terms & line.terms) >= 3 else line.time.toordinal()
    claimed = list(_claims(old))
    pairs = [
        (theirs, ours)
        for ours in _claims(line)
        for theirs in claimed
        if ours.figure and theirs.figure and ours.figure not in old.figures and comparable(ours.figure, theirs.figure)
        if ours.figure.unit != DAY or min(ours.figure.value, theirs.figure.value) > floor
    ]
    return max(pairs, key=lambda pair: len(pair[0].clause.terms & pair[1].clause.terms), default=None)


def _claims(line: Line) -> Iterator[Side]:
    for clause in line.clauses[:12]:
        if not clause.asks or cues.OBJECTING.search(clause.plain) or not clause.plain.endswith((*"?吗呢",)):
            shape = re.sub("^X[Vc]Z", "", clause.shape)  # 不对吧 denies nothing in this clause
            denying = "X" in shape[max(0, shape.rfind("T")) :] and not cues.ISNT_IT.search(clause.plain)
            yield from (Side(line, clause, figure) for figure in clause.figures if not denying)


def in_words(old: Line, line: Line) -> Sides:
    """For a dispute without two figures, the clause of each line that is nearest to the other line."""

    def side(said: Line, other: Line) -> Side:
        def nearness(clause: Clause) -> tuple[int, int]:
            return len(clause.terms & other.terms) + bool(set(clause.figures) - other.figures), len(clause.terms)

        return Side(said, max(said.clauses[:12], key=nearness))

    return side(old, line), side(line, old)


def worded(sides: Sides, book: Book) -> str:
    subject = _subject(sides, book)
    first, second = sides
    quotes = ((first.line, _quote(first, subject)), (second.line, _quote(second, None)))
    told = "，".join(f"{book.roster.name(said.author) or said.message.sender}说“{quote}”" for said, quote in quotes)
    return f"{subject}{_matter(subject, sides)}对不上：{told}"


def _quote(side: Side, subject: str | None) -> str:
    """The side's clause, with what it needs of those around it. The first side must show what the dispute is about."""
    line, clauses = side.line, [side.clause]
    at = line.clauses.index(side.clause)
    slight = len([term for term in side.clause.terms if not term[0].isdigit()]) < (
        1 if subject is None or len(subject) > 2 else 4
    )
    if slight and at and line.clauses[at - 1].terms:
        clauses.insert(0, line.clauses[at - 1])
    elif side.figure is None:
        clauses += line.clauses[at + 1 : at + 3]
    fitting = clauses if sum(len(clause.plain) + 1 for clause in clauses) <= _LONGEST_QUOTE else [side.clause]
    text = wording.said(line, fitting, _LONGEST_QUOTE)
    return _PROTEST.sub("", text) or text


def _subject(sides: Sides, book: Book) -> str:
    old, line = (side.line for side in sides)
    titles = [phrases.title_of(said, clause) for said in (old, line) for clause in said.clauses[:2]]
    shared = (title for title in titles if book.parser.terms(title) & old.terms & line.terms)
    found = [*shared, phrases.common_phrase([old, line]), phrases.title_of(old, sides[0].clause), titles[0]]
    found.append(old.spell(phrases.subject_of(old.clauses[0])))
    found = [subject[bool(re.search(rf"\d{re.escape(subject)}", old.plain)) :] for subject in found]  # 40盒麻药
    subjects = (
        re.sub(r"(?<=[一-鿿])[\d.]{2,}\w?$|的$|(?<=\w\w)(?:厂家|供[应應]商|系[统統][里裡]|账上|的单子)$", "", subject)
        for subject in found
    )
    return next((subject for subject in subjects if len(subject) > 1 and not _NO_SUBJECT.search(subject)), "")


def _matter(subject: str, sides: Sides) -> str:
    """The word for what differs, unless the subject ends with one."""
    figure = sides[0].figure
    if figure is None:
        return "的说法" if subject else "说法"
    if figure.unit == PLACE:
        return "地点"
    if figure.unit in (DAY, HOUR):
        return "" if subject.endswith(("时间", "期")) else "时间"
    if subject.endswith(_NAMES_MATTER):
        return ""
    if figure.unit != MONEY_OR_BARE:
        return _MATTERS.get(figure.unit, "数量")
    priced = any(side.line.has(cues.MONEY) or re.search("[万元块]", side.clause.plain) for side in sides)
    return "金额" if priced else "数字"
