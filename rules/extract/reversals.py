"""Finds the standing decision that a new one calls off, replaces or repeats."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta

from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.decision_cues import FOR, REVERSING, STOCK
from rules.extract.lines import Line
from rules.extract.words import cues, synonyms
from rules.ledger import Item, Kind, Status
from rules.script import plain
from rules.times import find_times

_DROPPED = re.compile(r"不再?(\w)")
_SMALL_NUMBER = re.compile(r"\d\d?|\d+\.\d+")
_FIGURES = re.compile(r"\d+|[周期][一二三四五六日天]|不|取消")


def called_off(passage: Sequence[Clause], line: Line, book: Book) -> Item | None:
    """The decision whose very matter a clause drops: 电影不放了, after 放电影吧."""
    dropping = [c for c in passage if FOR["drops"].search(c.plain) or REVERSING.search(c.plain)]
    if not dropping:
        return None
    talk = frozenset().union(*(old.terms for old in book.answered_by(line, 2, timedelta(hours=1))))
    for item in _standing(line.terms | talk, line, book):
        own, text = _telling(book.parser.terms(item.text)), plain(item.text)
        for clause in dropping:
            things = _telling(clause.things)
            verb = _DROPPED.search(clause.plain)
            same_verb = verb is not None and verb[1] in text and verb[1] not in "用做要搞弄"
            if len(things & own) > (0 if same_verb or len(things) < 4 else 1) or (same_verb and not things):
                return item
    return None


def same_subject(text: str, line: Line, book: Book) -> Item | None:
    """The decision on the same subject. A new date replaces a decision that has a date."""
    terms = _telling(book.parser.terms(text) | line.terms)
    changing = line.has(FOR["changes"], FOR["drops"])
    revoking = line.has(REVERSING) or (line.has(FOR["changes"]) and line.has(cues.CALLING_OFF))
    dated = any(clause.times for clause in line.clauses)
    rivals = []
    for item in _standing(terms, line, book):
        own = _telling(book.parser.terms(item.text))
        common = len(own & terms)
        enough = 1 if revoking else 2 if changing else max(2, 0.6 * min(len(own), len(terms)))
        if common >= enough and (revoking or not book.is_other(item, line.nouns)):
            rivals.append((common + 0.5 * (dated == bool(find_times(item.text, line.time))), item))
    return max(rivals, key=lambda rival: rival[0])[1] if rivals else None


def restates(text: str, earlier: Item, book: Book) -> bool:
    terms = _telling(book.parser.terms(text))
    fresh = terms - book.parser.terms(earlier.text)
    return set(_FIGURES.findall(text)) <= set(_FIGURES.findall(earlier.text)) and len(fresh) <= len(terms) / 3


def _standing(terms: Iterable[str], line: Line, book: Book) -> list[Item]:
    """One message can hold several decisions, and none of them replaces another."""
    matches = book.search(Kind.DECISION, terms, line.time)[:8]
    return [m.item for m in matches if m.item.status is Status.OPEN and not book.cites(m.item, line)]


def _telling(terms: frozenset[str]) -> frozenset[str]:
    return frozenset(
        term
        for term in terms
        if term not in STOCK and not _SMALL_NUMBER.fullmatch(term) and term not in synonyms.EVERYDAY
    )
