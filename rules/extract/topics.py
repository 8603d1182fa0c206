"""Picks out each day's news: the progress, figures, troubles and notices that no item already tells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby

from rules.extract import phrases, wording
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.figures import DAY, HOUR, comparable
from rules.extract.lines import Line
from rules.extract.tagging import Word
from rules.extract.words import chatter, cues
from rules.ledger import Action, Kind, Origin, Topic
from rules.script import plain

MOST_A_DAY = 4
_NEWSWORTHY = 3
"""The signs of news that a statement needs. One fewer will do for a full one, among the two best of a day."""
_LATEST = 12
"""How many of the latest subjects a statement can join."""
_NO_NEWS = (cues.PROPOSING, cues.CORRECTING, cues.CONTRADICTING, cues.SUPPOSING, chatter.CONTACT)
_AFTERTHOUGHT = timedelta(minutes=30)
_SHORTEST_NEWS, _LONGEST_STATEMENT = 7, 56
_NO_TITLE = re.compile(
    "^(?:楼下|外[头面]|门口|窗外|以后|[接据]|系统的)|(?:[一两系时天]|师傅|老师|小姐|先生|女士|的数)$|^[一二三四五六七八九十零]+$"
)
"""The street, a person, a time, or a phrase cut short."""
_CUT_WORD = re.compile(r"\w(?:，|$)|得[太很]")
"""How a statement opens when its title has taken the first half of a word or of the predicate."""
_PRIVATE = re.compile("媳妇|老[公婆丈]|我[家娃妈爸]|捡到|失物|快递.{0,6}领|报名.{0,12}[赛队]|[赛队].{0,12}报名")
_WISECRACK = re.compile("体感|罢工|跟.{1,6}(?:一样|似的)|像在|老铁|仿佛|堪比")
_SLIP = re.compile("[看睇瞅记录算][错串差反]|说错|不对不对|录反|不是\\d")
_PADDING = re.compile(r"^[为是](?=\d)|[啊哈呀]?(?:家人们|各位|朋友们|同志们|兄弟们|大家)$")


@dataclass(frozen=True)
class _News:
    line: Line
    title: str
    statement: str
    """What is said of the title, without repeating it."""
    signs: int


def topics_of(day: Sequence[Line], book: Book) -> list[Topic]:
    """The topics of one day's lines, in time order."""
    subjects: list[list[_News]] = []
    for i, line in enumerate(day):
        if news := _news(line, day[i + 1 : i + 6], book):
            if subject := next((told for told in subjects[-_LATEST:] if _same_subject(told[0], news)), None):
                subject.append(news)
            else:
                subjects.append([news])
    weightiest = sorted(subjects, key=lambda told: -max(news.signs for news in told) - len(told))[:MOST_A_DAY]
    kept = weightiest[:2] + [told for told in weightiest[2:] if any(news.signs >= _NEWSWORTHY for news in told)]
    return sorted((_topic(told, book) for told in kept), key=lambda topic: topic.time)


def _news(line: Line, following: Sequence[Line], book: Book) -> _News | None:
    if len(line.plain) < _SHORTEST_NEWS or line.asks:
        return None
    signs = _signs(line)
    if signs < _NEWSWORTHY - (len(line.terms) > 4) or not _is_statement(line, book) or _told_by_item(line, book):
        return None
    if any(_corrects(later, line) for later in following):
        return None
    for i, clause in enumerate(line.clauses[:3]):
        if heading := _notice_heading(clause) or phrases.heading_of(clause):
            title, statement = (
                line.spell(heading),
                _statement(line, [clause.after(heading[-1]), *line.clauses[i + 1 :]]),
            )
            sound = _is_name(title, line, book) and len(statement) > 4 and not _CUT_WORD.match(statement)
            return _News(line, title, statement, signs) if sound else None
        if clause.figures or len(clause.terms) > 2:
            break  # what follows would be cut off from what it depends on
    return None


def _notice_heading(clause: Clause) -> Sequence[Word]:
    """Whose notice it is: 物业通知."""
    return (
        clause.words if len(clause.words) > 1 and clause.words[-1].plain == "通知" and len(clause.plain) <= 12 else ()
    )


def _is_name(title: str, line: Line, book: Book) -> bool:
    """Whether a title names something. Two characters may be any word, unless the group's work has them."""
    if _NO_TITLE.search(plain(title)):
        return False
    if len(re.sub(r"[\d.]", "", title)) > 2:
        return True
    return not title.isdigit() and bool(book.parser.is_jargon(title) or book.search(Kind.TODO, [title], line.time))


def _signs(line: Line) -> int:
    figures = {figure.unit for figure in line.figures}
    ahead = any(clause.deadline and clause.deadline.day > clause.day for clause in line.clauses)
    strong = bool(figures - {DAY, HOUR}) + line.has(cues.TROUBLE) + line.has(cues.NOTICE)
    progress = min(2, len(cues.PROGRESS.findall(line.plain)))
    weak = (ahead, progress, line.has(cues.REPORTED), line.businesslike, line.jargon)
    return 2 * strong + sum(weak)


def _is_statement(line: Line, book: Book) -> bool:
    """Whether the line tells something in earnest, and asks for nothing."""
    if line.idle or line.joking or line.private or line.file or line.link or book.bantering(line):
        return False
    if line.agrees or line.has(*_NO_NEWS, _PRIVATE, _WISECRACK, _SLIP):
        return False
    return not any(clause.listed or re.search("[YW]|^N$", clause.shape) for clause in line.clauses)


def _told_by_item(line: Line, book: Book) -> bool:
    """Whether another section of the minutes says it. Progress on a todo is new, and so is a finished one's result."""
    if any(book.citing(line, kind) for kind in (Kind.DECISION, Kind.CONFLICT, Kind.QUESTION)):
        return True
    if book.citing(line, Kind.TODO, Action.DONE):
        return not any(figure.unit not in (DAY, HOUR) for clause in line.clauses[1:] for figure in clause.figures)
    return len(book.citing(line, Kind.TODO)) > len(book.citing(line, Kind.TODO, Action.NOTED))


def _corrects(later: Line, line: Line) -> bool:
    """Whether the speaker goes back on a figure, which must then not be posted."""
    soon = later.author == line.author and later.time - line.time <= _AFTERTHOUGHT
    changed = any(comparable(new, old) for new in later.figures for old in line.figures)
    return soon and changed and later.has(cues.CORRECTING, cues.OWNING_UP, _SLIP)


def _statement(line: Line, clauses: Sequence[Clause]) -> str:
    return _PADDING.sub("", wording.said(line, [clause for clause in clauses if clause.words], _LONGEST_STATEMENT))


def _same_subject(first: _News, news: _News) -> bool:
    return first.title in news.title or news.title in first.title


def _topic(told: Sequence[_News], book: Book) -> Topic:
    """The two weightiest statements, each with its speaker."""
    title = min((news.title for news in told), key=len)
    distinct = {news.statement: news for news in reversed(told)}.values()
    chosen = sorted(sorted(distinct, key=lambda news: -news.signs)[:2], key=lambda news: news.line.time)
    parts = []
    for speaker, said in groupby(
        chosen, key=lambda news: book.roster.name(news.line.author) or news.line.message.sender
    ):
        statements = (news.statement if news.title == title else news.title + news.statement for news in said)
        parts.append(f"{'；'.join(statements)}（{speaker}）")
    return Topic(title, "；".join(parts), told[0].line.time, tuple(news.line.seq for news in told), Origin.RULES)
