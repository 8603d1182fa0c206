"""Taking a request apart: the terms of its subject, and the kind of fact that it wants."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from rules.checks.names import loosely
from rules.extract.words import any_of
from rules.members import Roster
from rules.query import words
from rules.script import plain
from rules.times import find_period

MAX_CHARS = 300
MAX_TERMS = 40
MINOR = 0.45
"""The force of a term that only qualifies the subject: a name, a date, an attribute."""

_PIECE = re.compile(r"([\u3400-\u9fff]+)|[a-z0-9]+(?:[.\-][a-z0-9]+)*")
_NUMBERED = re.compile(
    r"(?:#|待办|任务) ?(\d{1,9})(?![\d.])|^(\d{1,9}) ?号?(?:待办|任务)|^(\d{1,4}) ?(?=怎|咋|啥|什么|谁|进[展度])"
)
_SYNONYMS = {word: line.split() for line in words.SYNONYMS.splitlines() for word in line.split()}
_HAS_SYNONYM = any_of(" ".join(f"(?<![a-z]){word}(?![a-z])" if word.isascii() else word for word in _SYNONYMS))


@dataclass(frozen=True, slots=True)
class Term:
    """One character of the subject, or one Latin word, number, name or date.

    With no dictionary to cut Chinese into words, a character counts as found where it stands beside the same neighbour
    as in the request.
    """

    text: str
    forms: tuple[str, ...]
    synonyms: tuple[str, ...] = ()
    force: float = 1.0
    members: frozenset[int] = frozenset()
    """A message by one of these has the term."""
    days: tuple[date, date] | None = None
    """A message from these days has the term."""
    names_want: bool = False
    """A message that gives the kind of fact wanted has the term."""


@dataclass(frozen=True)
class Question:
    text: str
    phrases: Sequence[str]
    """The subject as the asker wrote it, for saying what was searched."""
    terms: Sequence[Term]
    want: str | None = None
    """A key of `words.WANTS`."""
    number: int | None = None
    """The todo that it names."""
    leaning: bool = False
    """Worded as going on from an earlier question."""
    subjectless: bool = False
    """It has only attributes and acts, as in 多少钱签的."""

    @property
    def needles(self) -> list[str]:
        """Every string worth looking up."""
        return list(dict.fromkeys(form for term in self.terms for form in (*term.forms, *term.synonyms)))

    @property
    def people(self) -> frozenset[int]:
        return frozenset(member for term in self.terms for member in term.members)


def parse(
    text: str, roster: Roster, now: datetime, glossary: Sequence[str] = (), filler: re.Pattern[str] | None = None
) -> Question:
    """`filler` matches further words that are no part of the subject. A glossary term is never filler."""
    text = text[:MAX_CHARS]
    said = plain(text).strip()
    want = next((name for name, pattern in words.WANTS.items() if pattern.search(said)), None)
    rest = _Rest(text, glossary)
    numbered = _NUMBERED.search(rest.text)
    if numbered:
        rest.blank(*numbered.span())
    qualifiers = [*_dates(rest, now), *_names(rest, roster)]
    for pattern in filter(None, (filler, words.FILLER)):
        for match in pattern.finditer(rest.text):
            rest.blank(*match.span())
    terms = list(dict.fromkeys(_subject(rest, want)))[:MAX_TERMS]
    bare = words.ACTS.sub("", words.ATTRIBUTE.sub("", rest.text))
    return Question(
        text=text,
        phrases=rest.phrases() or [term.text for term in qualifiers],
        terms=[*terms, *qualifiers[:4]],
        want=want,
        number=int("".join(numbered.groups(""))) if numbered else None,
        leaning=words.LEANING.search(said) is not None,
        subjectless=not numbered and all(char in words.LIGHT or not char.isalnum() for char in bare),
    )


def literal(text: str) -> Question:
    """Every word is subject, as in a search box."""
    rest = _Rest(text[:MAX_CHARS], [])
    rest.kept.update(range(len(rest.text)))
    return Question(text, rest.phrases(), list(dict.fromkeys(_subject(rest, None)))[:MAX_TERMS])


class _Rest:
    """What is left of a request as its parts are taken out. Offsets stay those of the original."""

    def __init__(self, original: str, glossary: Sequence[str]) -> None:
        self.original, self.text = original, plain(original)
        self.whole = self.text
        starts = ((self.text.find(plain(term)), len(term)) for term in glossary)
        self.kept = {i for start, length in starts if start >= 0 for i in range(start, start + length)}

    def blank(self, start: int, end: int) -> None:
        left = "".join(self.text[i] if i in self.kept else " " for i in range(start, end))
        self.text = self.text[:start] + left + self.text[end:]

    def light(self, index: int) -> bool:
        return self.text[index] in words.LIGHT and index not in self.kept

    def phrases(self) -> list[str]:
        found = []
        for match in re.finditer(r"\w+(?:[.\-]\w+)*", self.text):
            if solid := [i for i in range(*match.span()) if not self.light(i)]:
                # One light character stays where a word needs it, as in 上线.
                start, end = solid[0], solid[-1] + 1
                found.append(
                    self.original[start:end] if match.end() - match.start() > 6 else self.original[slice(*match.span())]
                )
        return list(dict.fromkeys(found))


def _dates(rest: _Rest, now: datetime) -> Iterator[Term]:
    period = find_period(rest.text, now)
    if period and rest.kept.isdisjoint(range(period.start, period.end)) and not period.text.isascii():
        rest.blank(period.start, period.end)
        yield Term(period.text, (plain(period.text),), force=MINOR, days=(period.first, period.last))


def _names(rest: _Rest, roster: Roster) -> Iterator[Term]:
    for naming in loosely(roster).find(rest.text):
        name = rest.original[naming.start + naming.at : naming.end]
        ids = frozenset(member.id for member in naming.members)
        known = [plain(alias) for member in roster if member.id in ids for alias in member.names if len(alias) > 1]
        rest.blank(naming.start, naming.end)
        yield Term(name, tuple(dict.fromkeys([plain(name), *known]))[:4], force=MINOR, members=ids)


def _subject(rest: _Rest, want: str | None) -> Iterator[Term]:
    text = rest.text
    minor = _places(words.ATTRIBUTE, text)
    naming = _places(words.NAMES_WANT[want], text) if want in words.NAMES_WANT else set()
    synonyms = {
        i: tuple(word for word in _SYNONYMS[match[0]] if word != match[0])
        for match in _HAS_SYNONYM.finditer(rest.whole)
        for i in range(*match.span())
    }

    def term(index: int, letters: str, forms: Sequence[str]) -> Term:
        force = MINOR if index in minor and index not in rest.kept else 1.0
        return Term(letters, tuple(forms), synonyms.get(index, ()), force, names_want=index in naming)

    for match in _PIECE.finditer(text):
        start, end = match.span()
        if not match[1] or end - start == 1:
            if not match[1] or not rest.light(start):
                yield term(start, match[0], [match[0]])
            continue
        for i in range(start, end):
            if not rest.light(i):
                yield term(i, text[i], [text[j : j + 2] for j in (i - 1, i) if start <= j < end - 1])


def _places(pattern: re.Pattern[str], text: str) -> set[int]:
    return {i for match in pattern.finditer(text) for i in range(*match.span())}
