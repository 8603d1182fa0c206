"""Tells the one who has the last word in a group from others who have a say."""

import re
from collections import Counter
from functools import lru_cache

from rules.extract.book import Book
from rules.extract.lines import Line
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
    todos = [item for member in book.roster for item in book.owned(member.id, line.time)]
    orders = [item for item in todos if item.created.by != item.owner]
    balance = Counter(item.created.by for item in orders)
    balance.subtract(item.owner for item in orders)
    return 0 < balance[line.author] == max(balance.values(), default=0)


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
