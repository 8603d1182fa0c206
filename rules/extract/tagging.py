"""Cuts text into words, and tags each with one letter, so that grammar can be a pattern over the letters.

N a member's name   T a time           I I                Y you           A everybody       W who, somebody
O he, they          U we               P please           Q how about     M must, can       S soon, later
D filler adverb     L 来, 去           B 把               G preposition   V verb            C verb complement
X not               E 了               H already          Z particle      K 的              R this, that
J conjunction       m measure word     c is, has, very    a manner adverb g generic noun  x any other word
| punctuation or white space
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from rules.extract.words import grammar, verbs
from rules.members import Naming
from rules.times import TimeSpan

_VERBS = verbs.SPECIFIC | verbs.DELIVERING | verbs.GENERAL | verbs.LIGHT | verbs.NOT_WORK
_TAGS = (
    dict.fromkeys(verbs.COMPOUNDS | verbs.COMPLEMENTS, "x")
    | dict.fromkeys(_VERBS, "V")
    | dict.fromkeys(verbs.BRIEFLY, "C")
    | {word: tag for tag, words in grammar.BY_TAG.items() for word in words}
)
_LENGTHS = {
    first: sorted({len(word) for word in words}, reverse=True) for first, words in groupby(sorted(_TAGS), itemgetter(0))
}
"""By first character, the lengths of the listed words."""
_NUMERALS = "0123456789两二三四五六七八九十百千万半多每整"
_LATIN = re.compile(r"[a-z0-9]+(?:[._/:'+-][a-z0-9]+)*%?")
_AMBIGUOUS = verbs.COMPLEMENTS | grammar.STATES | {"于", "另"}
"""The unlisted words and nouns whose tag depends on their neighbours."""
_REPEAT = re.compile(r"(..?)一?\1")
_MISSING_VERB = re.compile(r"(?:[INY]T[DM]{0,2}|TM|[NY]D?Q[DM]{0,2})\|?x(?=[xgmCEZ]{0,8}(?:\||$))")
"""No list has every verb. Where a clause has somebody and a time but no verb, it is the word after those."""
_SURE_COMPLEMENTS = verbs.BRIEFLY | {"完", "好", "掉", "出来"}


class Word(NamedTuple):
    tag: str
    plain: str
    start: int
    end: int
    naming: Naming | None = None
    time: TimeSpan | None = None


_EDGE = Word("|", " ", 0, 0)


def term_word(plain: str, start: int) -> Word:
    """A glossary term, which is never cut."""
    return Word("V" if plain in _VERBS else "x", plain, start, start + len(plain))


def name_word(plain: str, naming: Naming) -> Word:
    """A member's name, with the title that may follow it."""
    after = plain[naming.end : naming.end + 2]
    title = next((t for t in (after, after[:1]) if t in grammar.TITLES and after not in grammar.NOT_TITLES), "")
    end = naming.end + len(title)
    return Word("N", plain[naming.start : end], naming.start, end, naming=naming)


def shape_of(words: Iterable[Word]) -> str:
    return "".join([word.tag for word in words])


def tag_words(plain: str, known: Mapping[int, Word]) -> list[Word]:
    """The words of a text in plain form. `known` holds the names, times and glossary terms by their start."""
    words = list(_cut(plain, known))
    words = _with_unlisted_verbs(words) if "一下" in plain else words
    words = _with_repeated_verbs(words) if _REPEAT.search(plain) else words
    for i, word in enumerate(words):
        before = words[i - 1] if i else _EDGE
        if before.tag == "x" and word.plain in _SURE_COMPLEMENTS and _is_verb_slot(words, i - 1):
            words[i - 1] = before = before._replace(tag="V")
        if word.tag == "x" and word.plain not in _AMBIGUOUS:
            continue
        if word.plain == "要" and any(w.tag == "G" and w.plain in "跟向找" for w in words[max(0, i - 5) : i]):
            words[i] = word._replace(tag="V")  # 跟他们要: to get, not must
        elif (tag := _in_context(before, word, words[i + 1 : i + 9])) != word.tag:
            words[i] = word._replace(tag=tag)
    for found in re.finditer("B[^BV|]{1,20}x(?=EZ?(?:\\||$))", shape_of(words)):  # 把 needs a verb, listed or not
        words[found.end() - 1] = words[found.end() - 1]._replace(tag="V")
    for found in _MISSING_VERB.finditer(shape_of(words)):
        at = found.end() - 1
        at += _TAGS.get(words[at].plain) == "D" and shape_of(words[at + 1 : at + 2]) == "x"
        just_now = any(
            word.plain.startswith(("今", "这周", "昨")) and not (word.time and word.time.deadline)
            for word in words[found.start() : at]
        )
        if words[at].plain[0] not in _NUMERALS + "一前后左起早晚" and ("M" in found.group() or not just_now):
            words[at] = words[at]._replace(tag="V")
    return words


def _with_unlisted_verbs(cut: Iterable[Word]) -> list[Word]:
    """What stands before 一下 is a verb, of two characters unless a function word comes first."""
    words: list[Word] = []
    for word in cut:
        last = words[-2:] if word.plain == "一下" else ()
        if last and shape_of(last) in ("xx", "Vx") and all(len(w.plain) == 1 and not w.plain.isascii() for w in last):
            words[-2:] = [Word("V", last[0].plain + last[1].plain, last[0].start, last[1].end)]
        elif last and last[-1].tag == "x" and last[-1].plain.isascii() and last[-1].plain.isalpha():
            words[-1] = last[-1]._replace(tag="V")
        words.append(word)
    return words


def _with_repeated_verbs(words: list[Word]) -> list[Word]:
    """问问, 换一换 and 归拢归拢 are verbs, listed or not, and the repeat means 一下."""
    merged: list[Word] = []
    for word in words:
        merged.append(word)
        if word.tag not in "xV" or word.plain.isascii() or word.plain[0] in _NUMERALS + "一":
            continue
        said = [other.plain for other in merged[-4:]]
        if said[-2:-1] == [word.plain] and (word.tag == "V" or (len(said) > 2 and merged[-3].tag in "PQSLD")):
            first, repeat = merged[-2:-1], merged[-1:]
        elif said[-3:-1] == [word.plain, "一"]:
            first, repeat = merged[-3:-2], merged[-2:]
        elif len("".join(said)) == len(said) == 4 and said[:2] == said[2:] and said[0] != said[1]:
            first, repeat = merged[-4:-2], merged[-2:]
        else:
            continue
        verb = Word("V", "".join(part.plain for part in first), first[0].start, first[-1].end)
        merged[-len(first) - len(repeat) :] = [verb, Word("C", "一下", repeat[0].start, word.end)]
    return merged


def _in_context(before: Word, word: Word, following: list[Word]) -> str:
    """The tag of a word that can be several things."""
    after = following[0].tag if following else "|"
    if word.tag in "xV" and word.plain in verbs.COMPLEMENTS:
        if before.tag == "V" and before.plain not in verbs.NOT_WORK:
            return "C"
        if before.tag in "TM" and word.plain in ("出来", "完", "到位", "到") and after in "|Z":
            return "V"
    if word.plain in ("过去", "过来", "回去", "回来") and before.tag in "NIYTSDPa" and after in "VBG":
        return "L"
    if word.plain == "给" and before.tag not in "VCx" and after == "V" and len(following[0].plain) == 1:
        return "D"  # 给查查
    if word.plain == "把" and before.tag == "x" and before.plain in _NUMERALS + "一几":
        return "x"  # 四把
    if word.plain == "看" and re.match("Q|TQ.*V", shape_of(following)):
        return "D"  # 你看能不能
    if word.plain == "点" and before.tag in "Vx" and after == "x" and before.plain in "进买订补加弄拿备":
        return "m"
    if word.plain in ("问下", "问一下") and before.tag in "PYLTSQ":
        return "V"
    if word.plain == "另" and after in "VG":
        return "D"
    if word.plain == "哈" and before.tag == "V" and after == "x":  # 比哈价
        return "C"
    fetching = any(w.plain in ("来", "回来", "过来") for w in following[:1])
    if word.plain == "要" and (fetching or (before.tag == "L" and after not in "VBGaX")):
        return "V"
    if word.plain in ("在", "于") and after == "T":
        return "D"
    if word.plain == "还" and before.time and before.time.deadline and after in "xC|":
        return "V"  # to give back
    if word.plain == "还有" and following and before.tag != "|" and following[0].plain[0] in _NUMERALS + "一":
        return "c"  # 离交货还有三天
    if word.plain in grammar.STATES and before.tag in "xgD" and after in "EZ":
        return "c"
    if word.plain == "不" and before.tag in "VC" and after == "|":  # 能给不 asks
        return "Z"
    if word.plain in ("来", "去") and before.tag in "VC" and after in "|ZE":
        return "C"
    if word.tag == "G" and word.plain in _VERBS and not _leads_phrase(following):
        return "V" if before.tag != "x" or after != "x" else "x"
    if before.tag == "x" and ((word.plain == "会" and after in "|K") or (word.tag == "L" and after == "K")):
        return "x"
    if word.tag == "m" and before.plain[-1] in _NUMERALS:
        return "x"
    # An adverb or modal with no verb after it is part of a noun that no list has.
    inside = (
        word.tag in "DMLa" and after == "x" and word.plain not in ("要", "需要", "来", "去", "还是", "就", "也", "都")
    )
    return "x" if inside and not _SURE_COMPLEMENTS.intersection(w.plain for w in following[1:2]) else word.tag


def _leads_phrase(following: list[Word]) -> bool:
    """Whether 给, 跟 or 找 is a preposition here: somebody follows it, and then the real verb."""
    shape = "".join("VV" if word.plain == "要" else word.tag for word in following)
    return re.match(r"(?:[NIYOA]|[xg]{1,4})[RD]?(?:V[^|K]|B)", shape) is not None


def _is_verb_slot(words: list[Word], i: int) -> bool:
    """No list has every trade's verbs. One character between a subject or time and 完 or 一下 is a verb."""
    return len(words[i].plain) == 1 and not words[i].plain.isascii() and i > 0 and words[i - 1].tag in "NTIYPSLHDM"


def _cut(plain: str, known: Mapping[int, Word]) -> Iterator[Word]:
    at = 0
    while at < len(plain):
        word = _word_at(plain, at, known)
        yield word
        at = word.end


def _word_at(plain: str, at: int, known: Mapping[int, Word]) -> Word:
    if at in known:
        return known[at]
    if plain[at].isascii() and (latin := _LATIN.match(plain, at)):
        end = next((i for i in range(at + 1, latin.end()) if i in known), latin.end())
        return Word(_TAGS.get(plain[at:end], "x"), plain[at:end], at, end)
    for length in _LENGTHS.get(plain[at], ()):
        end = at + length
        if (tag := _TAGS.get(plain[at:end])) and end <= len(plain) and known.keys().isdisjoint(range(at + 1, end)):
            return Word(tag, plain[at:end], at, end)
    return Word("x" if plain[at].isalnum() else "|", plain[at], at, at + 1)
