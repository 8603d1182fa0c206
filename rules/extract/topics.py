"""Groups each day's work talk into threads, and titles and sums up the larger ones."""

import re
from collections.abc import Sequence
from datetime import timedelta

from rules.extract import phrases, wording
from rules.extract.book import Book
from rules.extract.lines import Line
from rules.extract.words import chatter
from rules.ledger import Key, Kind, Origin, Topic

MOST_A_DAY = 5
_OPEN_THREADS = 12
"""How many of the latest threads a message can join."""
_TAIL = 6
"""How many of a thread's last lines a message is compared with."""
_SLIGHTEST = 10
"""The weight of two full sentences."""
_LONGEST_TITLE = 14


def topics_of(day: Sequence[Line], book: Book) -> list[Topic]:
    """The topics of one day's lines, in time order."""
    topics: dict[str, Topic] = {}
    for thread in sorted(_threads(day, book), key=_weight, reverse=True):
        if _weight(thread) < _SLIGHTEST or len(topics) == MOST_A_DAY:
            break
        if _is_work(thread, book) and (subject := phrases.common_phrase(thread[:20])):
            title, evidence = _title(subject, thread), tuple(line.seq for line in thread)
            topics.setdefault(
                title, Topic(title, _summary(subject, thread, book), thread[0].time, evidence, Origin.RULES)
            )
    return sorted(topics.values(), key=lambda topic: topic.time)


def _threads(day: Sequence[Line], book: Book) -> list[list[Line]]:
    threads: list[list[Line]] = []
    for line in day:
        listing = any(clause.listed for clause in line.clauses)
        if line.idle or line.joking or listing or not line.terms or line.has(chatter.FORWARDED):
            continue
        ties = [(_tie(line, thread[-_TAIL:], book), i) for i, thread in enumerate(threads[-_OPEN_THREADS:])]
        tie, i = max(ties, default=(0, 0))
        thread = threads.pop(i - len(ties)) if tie >= 2 else []
        thread.append(line)
        threads.append(thread)
    return threads


def _tie(line: Line, tail: Sequence[Line], book: Book) -> float:
    """How strongly a line belongs to a thread. 2 is enough. Being next in time never is, as threads interleave."""
    items = _items(line, book)
    if any(old.seq == line.message.reply_to or items & _items(old, book) for old in tail):
        return 100
    gap = line.time - tail[-1].time
    shared = len(line.terms & frozenset().union(*(old.terms for old in tail)))
    going_on = line.author == tail[-1].author and gap <= timedelta(minutes=1) and not (line.named or items)
    return 2 * going_on + (shared + 1 if shared and gap <= timedelta(minutes=30) else shared * 0.7)


def _items(line: Line, book: Book) -> set[Key]:
    return {item.key for kind in Kind for item in book.citing(line, kind)}


def _weight(thread: Sequence[Line]) -> int:
    return sum(min(len(line.terms), 6) for line in thread)


def _is_work(thread: Sequence[Line], book: Book) -> bool:
    """No word list covers chit-chat, so a thread must show that it is work."""
    if any(key.kind is not Kind.QUESTION for line in thread for key in _items(line, book)):
        return True
    return sum(line.businesslike for line in thread) >= 2


def _title(subject: str, thread: Sequence[Line]) -> str:
    """The subject, with the words before it that say whose or which it is."""
    for line in thread[:8]:
        for clause in line.clauses:
            phrase = line.spell(phrases.subject_of(clause))
            if subject in phrase and len(title := phrase[: phrase.index(subject)] + subject) <= _LONGEST_TITLE:
                return title
    return subject


def _summary(subject: str, thread: Sequence[Line], book: Book) -> str:
    """How the subject came up, and what was decided or said of it last."""
    spoken = [line for line in thread if not line.file] or list(thread)
    first = next((line for line in spoken if subject in line.message.text), spoken[0])
    later = [line for line in spoken if line.time >= first.time and len(line.terms - first.terms) > 1 and not line.asks]
    related = [line for line in later if line.terms & first.terms or _items(line, book) & _items(first, book)]
    last = max(reversed(related), key=lambda line: bool(book.citing(line, Kind.DECISION)), default=None)
    opening = f"{first.message.sender}：{_extract(first, subject)}"
    if last is None:
        return opening
    return f"{opening}；{'' if last.author == first.author else last.message.sender + '：'}{_extract(last, subject)}"


def _extract(line: Line, subject: str) -> str:
    """What a line says from where it nears the subject."""
    start = next((i for i, clause in enumerate(line.clauses) if subject in line.spell(clause.words)), 0)
    clauses = line.clauses[start if len(line.plain) > 45 else 0 :]
    return re.sub("^(?:行|好的?|嗯|对)，", "", wording.said(line, clauses, length=45))
