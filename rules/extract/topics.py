"""Groups each day's work talk into threads, and titles and sums up the larger ones."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from rules.extract import wording
from rules.extract.book import Book
from rules.extract.lines import Line
from rules.extract.words import cues
from rules.ledger import Kind, Origin, Topic

MOST_A_DAY = 5
_OPEN_THREADS = 12
"""How many of the latest threads a message can join."""
_LONGEST_TITLE = 14


def topics_of(day: Sequence[Line], book: Book) -> list[Topic]:
    """The topics of one day's lines, in time order."""
    threads = [thread for thread in _threads(day, book) if _weight(thread) >= 10 and len(thread) > 1]
    largest = sorted(threads, key=_weight, reverse=True)[:MOST_A_DAY]
    topics: dict[str, Topic] = {}
    for thread in sorted(largest, key=lambda thread: thread[0].time):
        if _is_work(thread, book) and (title := _title(thread, book)):
            topic = Topic(title, _summary(thread), thread[0].time, tuple(line.seq for line in thread), Origin.RULES)
            topics.setdefault(title, topic)
    return list(topics.values())


def _threads(day: Sequence[Line], book: Book) -> list[list[Line]]:
    threads: list[list[Line]] = []
    for line in day:
        if line.idle or line.joking or not line.terms or line.has(cues.FORWARDED) or "接龙" in line.plain:
            continue
        ties = [(_tie(line, thread, thread is threads[-1]), i) for i, thread in enumerate(threads[-_OPEN_THREADS:])]
        tie, i = max(ties, default=(0, 0))
        thread = threads.pop(i - len(ties)) if tie >= 2 else []
        thread.append(line)
        threads.append(thread)
    return threads


def _tie(line: Line, thread: Sequence[Line], latest: bool) -> float:
    """How strongly a line belongs to a thread. 2 is enough."""
    tail = thread[-6:]
    if any(old.seq == line.message.reply_to for old in tail):
        return 100
    gap = line.time - tail[-1].time
    shared = len(line.terms & frozenset().union(*(old.terms for old in tail)))
    close = latest and gap <= timedelta(minutes=8) and not line.message.reply_to
    nearness = 2 if close and not line.clauses[0].shape.startswith("N") else 1 if gap <= timedelta(minutes=30) else 0
    return shared * (1 if nearness else 0.7) + nearness


def _weight(thread: Sequence[Line]) -> int:
    return sum(min(len(line.terms), 6) for line in thread)


def _is_work(thread: Sequence[Line], book: Book) -> bool:
    """Chit-chat has no word list, so a thread must show that it is work."""
    kinds = (Kind.TODO, Kind.DECISION, Kind.CONFLICT)
    if any(book.citing(line, kind) for line in thread for kind in kinds):
        return True
    return sum(line.businesslike or line.has(book.parser.glossary) for line in thread) >= 2


def _title(thread: Sequence[Line], book: Book) -> str:
    common = wording.common_phrase(thread[:20])
    subjects = [line.spell(wording.subject_of(clause)) for line in thread[:8] for clause in line.clauses[:6]]
    fitting = [subject for subject in subjects if 2 < len(subject) <= _LONGEST_TITLE and common in subject]
    return fitting[0] if fitting else common


def _summary(thread: Sequence[Line]) -> str:
    """How the thread began, and the statement that says most of what followed."""
    counts = Counter(term for line in thread for term in line.terms)
    first, *rest = [line for line in thread if not line.file] or thread
    statements = [line for line in rest if not line.asks and len(line.terms - first.terms) > 1]
    last = max(reversed(statements), key=lambda line: min(8, sum(counts[term] for term in line.terms)), default=None)
    return "；".join(f"{line.message.sender}：{wording.said(line, length=40)}" for line in (first, last) if line)
