"""Tells the one who has the last word in a group from others who have a say."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time
from functools import lru_cache
from weakref import WeakKeyDictionary

from rules.extract.book import Book
from rules.extract.lines import Line
from rules.ledger import Action, Item, Kind, Status, Step, advance, start
from rules.members import Member, Roster
from rules.script import plain

_RANKS = (
    re.compile("(?:总|老板|老板娘|董|[院校所社局园行]长|总编|书记|总经理|boss)$"),
    re.compile("(?:总监|老大|厂长|[部处]长|主编)$"),
    re.compile("(?:经理|主任|[店科站馆]长)$"),
)
"""Highest first."""
_HEAD_OFFICE = re.compile("总经[办理]|总裁|董事|管理层|领导|老板|合伙人|创始人|负责人|[院校]长室")
_MOST_HEADS = 2
"""A rank that more people hold marks none of them out."""


def has_a_say(line: Line, book: Book) -> bool:
    return line.author in _heads(book.roster)[0] or book.leads(line.author, line.time)


def is_chief(line: Line, book: Book) -> bool:
    """Whether the speaker holds the group's highest rank or, short of a clear head, gives out most of the work."""
    heads, clear = _heads(book.roster)
    if line.author in heads:
        return True
    if clear or not book.leads(line.author, line.time):
        return False
    day = line.time.date()
    if book not in _BALANCES or _BALANCES[book].day != day:
        _BALANCES[book] = _Balance(book, day)
    balance = _BALANCES[book].after(book.steps)
    return 0 < balance[line.author] == max(balance.values(), default=0)


class _Balance:
    """For each member, the open todos given to others less those got from others.

    All todos are counted once a day. From then on only the new steps are.
    """

    def __init__(self, book: Book, day: date) -> None:
        self.day = day
        self._seen = len(book.steps)
        morning = datetime.combine(day, time.min)
        self._todos = {item.key: item for member in book.roster for item in book.owned(member.id, morning)}
        self._counts: Counter[int | None] = Counter()
        for item in self._todos.values():
            self._count(item, 1)

    def after(self, steps: Sequence[Step]) -> Counter[int | None]:
        for step in steps[self._seen :]:
            if old := self._todos.get(step.key):
                self._count(old, -1)
            elif step.key.kind is not Kind.TODO or step.action is not Action.CREATED:
                continue
            self._todos[step.key] = advance(old, step) if old else start(step)
            self._count(self._todos[step.key], 1)
        self._seen = len(steps)
        return self._counts

    def _count(self, item: Item, times: int) -> None:
        if item.status is Status.OPEN and item.owner is not None:
            self._counts[item.created.by] += times
            self._counts[item.owner] -= times


_BALANCES: WeakKeyDictionary[Book, _Balance] = WeakKeyDictionary()


@lru_cache(maxsize=4)
def _heads(roster: Roster) -> tuple[frozenset[int], bool]:
    """Those of the highest rank in the group, and whether it is a rank that has nobody above it."""
    members = [member for member in roster if not member.left]
    for rank in _RANKS:
        holders = [member for member in members if _holds(member, rank)]
        if not holders and rank is _RANKS[0]:
            holders = [member for member in members if _HEAD_OFFICE.search(plain(member.department or ""))]
        if holders:
            few = len(holders) <= _MOST_HEADS
            return frozenset(member.id for member in holders if few), few and rank is _RANKS[0]
    return frozenset(), False


def _holds(member: Member, rank: re.Pattern[str]) -> bool:
    return any(rank.search(plain(name)) for name in member.names)
