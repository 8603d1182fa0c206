"""Taking a request apart: the terms of its subject, and the kind of fact that it wants."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, lru_cache

from rules.checks.names import loosely
from rules.extract.words import any_of, verbs
from rules.members import Member, Roster
from rules.query import words
from rules.query.marks import EVERYDAY
from rules.query.synonyms import HAS_SYNONYM, SYNONYMS
from rules.script import plain
from rules.times import find_period

MAX_CHARS = 300
MAX_TERMS = 40
MINOR = 0.45
"""The force of a term that only qualifies the subject: a name, a date, an attribute."""
FAINT = 0.25
"""The force of a word for the kind of fact wanted, which is checked by its look instead."""

_PIECE = re.compile(r"([\u3400-\u9fff]+)|[a-z0-9]+(?:[.\-][a-z0-9]+)*")
_NUMBERED = re.compile(
    r"(?:#|待办|任务) ?(\d{1,9})(?![\d.])|^(\d{1,9}) ?号?(?:待办|任务)"
    r"|^(\d{1,4}) ?(?=怎|咋|啥|什么|谁|进[展度]|完成|[做弄干搞][完好定])"
)
_VERB = any_of(" ".join(verbs.SPECIFIC | verbs.DELIVERING | verbs.GENERAL | verbs.LIGHT | verbs.INQUIRING))
_CALENDAR = re.compile(r"[\d天日号周月年晚早期]|(?<!端)午|礼拜|节[前后]|最近")
_AS_NOUN = re.compile(r"(?<=的)\w\w|\w\w(?=[人员费表单书])")
_NUMERALS = frozenset("二两三四五六七八九十百千万半")
_EVERYDAY = any_of(" ".join(EVERYDAY))
_SPOKEN = str.maketrans("0123456789", "零一二三四五六七八九")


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
    verb: bool = False
    """People vary their verbs far more than their nouns, so a missing one says little."""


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
    roster: Roster = field(default=Roster([]), compare=False)
    """With every name that its members may go by."""

    @cached_property
    def unit(self) -> re.Pattern[str] | None:
        """A figure in the unit asked for, as in 几桌."""
        asked = words.UNIT.search(plain(self.text))
        return re.compile(rf"[\d一二两三四五六七八九十百千万半][多个 ]?{asked[1]}") if asked else None

    @cached_property
    def decided(self) -> bool:
        """Whether it asks what was decided."""
        return words.DECIDED.search(plain(self.text)) is not None

    def is_given(self, text: str) -> bool:
        """Whether plain text looks as if it held the kind of fact wanted."""
        return self.want not in words.GIVES or words.GIVES[self.want].search(text) is not None

    @cached_property
    def needles(self) -> list[str]:
        """Every string worth looking up."""
        return list(dict.fromkeys(form for term in self.terms for form in (*term.forms, *term.synonyms)))

    @property
    def is_bare(self) -> bool:
        """Whether it says only what kind of fact it wants, as 多少钱 does."""
        return self.number is None and all(term.names_want for term in self.terms)

    @property
    def people(self) -> frozenset[int]:
        return frozenset(member for term in self.terms for member in term.members)


def parse(
    text: str, roster: Roster, now: datetime, glossary: Sequence[str] = (), filler: re.Pattern[str] | None = None
) -> Question:
    """`filler` matches further words that are no part of the subject. A glossary term is never filler."""
    text, roster = text[:MAX_CHARS], _known(tuple(roster))
    said = plain(text).strip()
    want = next((name for name, pattern in words.WANTS.items() if pattern.search(said)), None)
    rest = _Rest(text, glossary)
    numbered = _NUMBERED.search(rest.text)
    if numbered:
        rest.blank(*numbered.span())
    qualifiers = [*_dates(rest, now), *_names(rest, roster)]
    for pattern in filter(None, (filler, words.FILLER, words.PARTICLES)):
        for match in pattern.finditer(rest.text):
            rest.blank(*match.span())
    terms = list(dict.fromkeys(_subject(rest, want)))[:MAX_TERMS]
    return Question(
        text=text,
        phrases=rest.phrases() or [term.text for term in qualifiers],
        terms=[*terms, *qualifiers[:4]],
        want=want,
        number=int("".join(numbered.groups(""))) if numbered else None,
        leaning=words.LEANING.search(said) is not None,
        subjectless=not numbered and _is_subjectless(rest),
        roster=roster,
    )


@lru_cache(maxsize=64)
def _known(members: tuple[Member, ...]) -> Roster:
    """One object for as long as the members stay the same, so that what is worked out from it can be kept."""
    return loosely(Roster(members))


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
            start, end = match.span()
            if not all(map(self.light, range(start, end))):
                first = end - len(match[0].lstrip(words.GRAMMAR))
                found.append(self.original[first : start + len(match[0].rstrip(words.GRAMMAR))])
        return list(dict.fromkeys([phrase for phrase in found if len(phrase) > 1] or found))


def _is_subjectless(rest: _Rest) -> bool:
    """A verb after the question word says what is done, as in 哪天寄出. Before it, it may be the subject: 盘点谁做."""
    asking = words.ASKING.search(rest.whole)
    spent = {i for i in _places(_VERB, rest.text) | _places(words.EVENTS, rest.text) if asking and i >= asking.end()}
    for pattern in (words.ATTRIBUTE, words.ACTS, _EVERYDAY):
        spent |= _places(pattern, rest.text) - rest.kept
    spent |= _places(words.KIND_ASKED, rest.whole)
    return all(i in spent or char in words.LIGHT or not char.isalnum() for i, char in enumerate(rest.text))


def _dates(rest: _Rest, now: datetime) -> Iterator[Term]:
    period = find_period(rest.text, now)
    if period and rest.kept.isdisjoint(range(period.start, period.end)) and not period.text.isascii():
        rest.blank(period.start, period.end)
        force = MINOR if _CALENDAR.search(plain(period.text)) else 1.0  # a festival is a subject in its own right
        yield Term(period.text, (plain(period.text).removesuffix("节"),), force=force, days=(period.first, period.last))


def _names(rest: _Rest, roster: Roster) -> Iterator[Term]:
    for naming in roster.find(rest.text):
        name = rest.original[naming.start + naming.at : naming.end]
        ids = frozenset(member.id for member in naming.members)
        known = [plain(alias) for member in roster if member.id in ids for alias in member.names if len(alias) > 1]
        rest.blank(naming.start, naming.end)
        yield Term(name, tuple(dict.fromkeys([plain(name), *known]))[:4], force=MINOR, members=ids)


def _subject(rest: _Rest, want: str | None) -> Iterator[Term]:
    text = rest.text
    minor = _places(words.ATTRIBUTE, text) | _places(_EVERYDAY, text)
    minor |= _places(words.KIND_ASKED, rest.whole)
    minor |= {i for i, char in enumerate(text) if char in _NUMERALS}
    ending = _places(words.AFTER_VERB, rest.whole)
    doing = {
        i for verb in _VERB.finditer(text) if len(verb[0]) > 1 or verb.start() in ending for i in range(*verb.span())
    }
    doing -= _places(_AS_NOUN, rest.whole) | _places(words.ATTRIBUTE, text)
    naming = _places(words.NAMES_WANT[want], text) if want in words.NAMES_WANT else set()
    synonyms = {i: SYNONYMS[match[0]] for match in HAS_SYNONYM.finditer(rest.whole) for i in range(*match.span())}

    def term(index: int, letters: str, forms: Sequence[str], *, lone: bool = False) -> Term:
        acts = lone and index not in synonyms and words.ACTS.fullmatch(letters) is not None
        force = 1.0 if index in rest.kept else FAINT if index in naming else MINOR if index in minor or acts else 1.0
        # The only character of its word that counts, as in 毯子, may stand beside any other.
        alike = (*synonyms.get(index, ()), *([letters] if lone and letters not in forms else []))
        if letters.isdigit() and 3 <= len(letters) <= 4:  # a room or a model, as voice typing writes it
            alike = (letters.translate(_SPOKEN),)
        return Term(letters, tuple(forms), alike, force, names_want=index in naming, verb=index in doing)

    for match in _PIECE.finditer(text):
        start, end = match.span()
        if not match[1]:
            yield term(start, match[0], [match[0]])
            continue
        solid = [i for i in range(start, end) if not rest.light(i)]
        for i in solid:
            pairs = [text[j : j + 2] for j in (i - 1, i) if start <= j < end - 1]
            lone = i - 1 not in solid and (
                text[i + 1] in words.ENDINGS if i + 1 < end else text[i - 1] not in "中上下出回"
            )
            yield term(i, text[i], pairs or [text[i]], lone=lone)


def _places(pattern: re.Pattern[str], text: str) -> set[int]:
    return {i for match in pattern.finditer(text) for i in range(*match.span())}
