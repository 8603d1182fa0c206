"""Tells apart two things of one kind: ticket 12 and ticket 13, the east gate's camera and the west gate's."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rules.extract.tagging import Word
from rules.extract.words import verbs

_CODE = re.compile(r"(?<![\d.])\d{3,}(?![\d.]|[个件台套箱张片元块份条万项])")
_ORDINALS = [
    re.compile(r"第\d+"),
    re.compile(r"(?<![a-z\d])(?:\d{1,2}|[a-z])(?=[栋座区组班床])"),
    *(re.compile(rf"\d+(?={unit})") for unit in ("[楼层]", "号", "期", "店", "年", "月")),
]
_DIGITS = str.maketrans("一二三四五六七八九", "123456789")
_MONTH = re.compile("月份?$|季度$")
_NO_NAME = re.compile(r"[新终初改正]|[个份张版]$|\d\d")
"""A version or a quantity of a thing is still that thing."""
_FILLER = re.compile(
    r"(?<![a-z\d])(?!\d\d(?!00)\d\d$|\d[a-z])[\d.一两二三四五六七八九十百千万几半]+多?[个件台套箱吨米份张条版块片桶批题页章句车笔户家轮盏本册次]?"
    "|[人事儿的些点新好着里上下面头]|师傅|厂家|初稿|准信|系统|意见|初版|原来|说法|答复|清单|上门|原路|口风|名单|方案|结果|电话|东西|情况"
)
_LONGEST_NAME = 4


@dataclass(frozen=True, slots=True)
class Nouns:
    """The noun phrases of a text, and the numbers in them that single a thing out."""

    phrases: tuple[str, ...]
    ordinals: tuple[frozenset[str], ...]
    codes: frozenset[str]
    """Long numbers with no unit, which may be a ticket's or a room's, or else a price."""

    def differs(self, other: "Nouns") -> bool:
        """Whether the two texts name different things of one kind."""
        return _apart(self.codes, other.codes) or self.differs_in_name(other)

    def differs_in_name(self, other: "Nouns") -> bool:
        """The same, whatever their long numbers."""
        if any(map(_apart, self.ordinals, other.ordinals)):
            return True
        names = [found for a in self.phrases for b in other.phrases if (found := _modifiers(a, b))]
        return bool(names) and all(
            _are_rivals(ours, theirs) and not other._has(ours) and not self._has(theirs) for ours, theirs in names
        )

    def _has(self, name: str) -> bool:
        return len(name) > 1 and any(name in phrase for phrase in self.phrases)


def nouns_of(clauses: Iterable[Sequence[Word]]) -> Nouns:
    phrases = []
    for words in clauses:
        shape = "".join("x" if word.tag == "T" and _MONTH.search(word.plain) else word.tag for word in words)
        for run in re.finditer("x(?:[xVK]|[GLD](?=[xV]))*", shape):
            phrases.append("".join(w.plain for w in words[run.start() : run.end()] if w.tag != "K").translate(_DIGITS))
    text = " ".join(phrases)
    ordinals = tuple(frozenset(ordinal.findall(text)) for ordinal in _ORDINALS)
    return Nouns(tuple(phrases[:8]), ordinals, frozenset(_CODE.findall(text)))


def noun_size(words: Sequence[Word]) -> int:
    """Roughly how many characters name things. A count names nothing, and a verb such as 演练 may."""
    named = (
        word.plain
        for word in words
        if word.tag == "x" or (word.tag == "V" and len(word.plain) > 1 and word.plain in verbs.SPECIFIC)
    )
    text = _FILLER.sub("", "".join(named))
    return len(re.sub("[a-z][a-z0-9]+|\\d[a-z]", "ooo", text))


def _apart(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(ours and theirs and not ours & theirs)


def _modifiers(a: str, b: str) -> tuple[str, str] | None:
    """What stands before the first two characters that the phrases share."""
    at = next((i for i in range(len(a) - 1) if a[i : i + 2] in b and not a[i].isdigit()), None)
    return None if at is None else (a[:at], b[: b.index(a[at : at + 2])])


def _are_rivals(a: str, b: str) -> bool:
    """Whether two modifiers look like two names, rather than a name and a description."""
    if a == b or _NO_NAME.search(a) or _NO_NAME.search(b):
        return False
    return 0 < len(a) == len(b) <= _LONGEST_NAME or all(2 <= len(name) <= 3 for name in (a, b))
