"""What a message is like, whatever the question: the words that could name a matter, and what it does."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rules.extract import is_acknowledgement, is_small_talk, talk
from rules.extract.words import cues
from rules.members import Roster
from rules.query import marks, words

MAX_WORDS = 40
_WORD = re.compile(r"(?=([\u3400-\u9fff]{2}))|([a-z]{2,20}|\d[\d.]{1,20}\d)")
_CLAUSE = re.compile(r"[^\s,。?]+\??")
_CODE = re.compile(r"(?<=[a-z号#])-?(\d{4,20})(?![\d.])")
_LISTED = re.compile(r"(?:^|[\n;:\s])(?:\d{1,2}[.、)](?!\d)|[一二三四五六七八九]、|[①-⑨])")


@dataclass(frozen=True, slots=True)
class Traits:
    words: frozenset[str]
    """Character pairs, Latin words and long numbers, less names, times and the words of any talk."""
    characters: frozenset[str]
    faint: frozenset[str]
    """Pairs that may be mere grammar."""
    codes: frozenset[str]
    named: frozenset[int]
    """The members that it names."""
    marks: frozenset[str]
    """Keys of `marks.MARKS`, and: asks, idle, agrees, addresses, short, long, lists."""


@lru_cache(maxsize=2048)
def traits(text: str, roster: Roster) -> Traits:
    """Of plain text."""
    said = talk.without_media(text[:400])
    namings = roster.find(said)
    for naming in namings:
        said = said[: naming.start] + " " * (naming.end - naming.start) + said[naming.end :]
    found = [pair or word for pair, word in _WORD.findall(marks.NO_MATTER.sub(" ", said))][:MAX_WORDS]
    solid = frozenset(word for word in found if word not in marks.EVERYDAY and words.LIGHT.isdisjoint(word))
    idle, size = is_small_talk(text), len("".join(said.split()))
    flags = {
        "asks": asks(text),
        "idle": idle,
        "agrees": idle and is_acknowledgement(text),
        "addresses": bool(namings),
        "short": size <= 8,
        "long": size >= 24,
        "lists": len(parts(text)) > 2,
    }
    shown = [name for name, pattern in marks.MARKS.items() if pattern.search(text if name == "file" else said.strip())]
    return Traits(
        solid,
        frozenset("".join(word for word in solid if not word.isascii())),
        frozenset(word for word in found if not words.LIGHT.issuperset(word)) - solid,
        frozenset(codes(said)),
        frozenset(member.id for naming in namings for member in naming.members),
        frozenset([*shown, *(name for name, flag in flags.items() if flag)]),
    )


def asks(text: str) -> bool:
    """Whether plain text asks for something. A long message that goes on after its question mostly tells."""
    clauses = _CLAUSE.findall(talk.without_media(text))[:40]
    return any(
        (cues.ASKING.search(clause) or words.PLEADING.search(clause)) and not marks.NOT_ASKING.search(clause)
        for clause in (clauses if len(text) <= 30 else clauses[-2:])
    )


def codes(text: str) -> list[str]:
    """The digits of the order, ticket and bug numbers in plain text, by which later talk may name the matter."""
    return _CODE.findall(talk.without_media(text))[:2]


def parts(text: str) -> list[str]:
    """A numbered list's opening and entries. Any other text is one part."""
    return _LISTED.split(text, maxsplit=30)
