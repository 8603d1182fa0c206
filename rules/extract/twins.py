"""Tells near-twins apart: questions that are worded alike about different things, people, periods or quantities.

Two questions listed for one cost a line. One listed for two loses a question and gives its asker the wrong answer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from rules.extract.clauses import Clause, is_content
from rules.extract.question_cues import FRAME, INTERROGATIVE, KINDS, OPPOSITES, SLIGHT, SUBJECT, SUBJECTS

Clauses = tuple[Clause, ...]

_LONGEST = 150
_PIECE = re.compile(rf"{SUBJECT.pattern}|[a-z]+|\d+|[一-鿿]")
_DIGITS = str.maketrans("一二两三四五六七八九", "1223456789")
_NUMBER = r"[\d.十百千万]{1,9}"
_SERIES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?P<of>第)(?P<which>{_NUMBER})",
        rf"(?P<which>{_NUMBER})(?P<of>月|季度|年级|车间|公斤|[岁寸吨米斤件人天年楼层期栋])",
        r"(?<![a-z])(?P<of>[a-z]{1,4})-?(?P<which>\d{1,6})",
        r"(?P<of>周)(?P<which>[1-6日])",
        r"(?P<which>[上下本])(?P<of>周|月|季度|学期)",
    )
)
_PERIODS = ((re.compile("星期|礼拜"), "周"), (re.compile("周天"), "周日"), (re.compile("这个?(?=[周月季学])"), "本"))
_EACH = re.compile("(?<![第周期拜十])一(?=公斤|[吨米斤件人天年])|(?<=[上下])个")
"""一天 in 一天多少钱 counts nothing."""
_FRAME_LENGTH = 3
"""A frame is so many characters in a row, with the word of asking among them."""


class _Piece(NamedTuple):
    text: str
    names: bool
    """Whether it is part of a content word."""


def name_rivals(a: Clauses, b: Clauses) -> bool:
    """Whether the two name different members of one series or set: 3月 and 4月, 年假 and 病假, 入库 and 出库."""
    ours, theirs = _members(a), _members(b)
    if any(ours[series].isdisjoint(theirs[series]) for series in ours.keys() & theirs.keys()):
        return True
    first, second = _text(a), _text(b)
    return any(pair not in first and own not in second and pair in second for own, pair in _opposites(first))


def _text(clauses: Clauses) -> str:
    return " ".join(clause.plain for clause in clauses)[:_LONGEST]


@lru_cache(maxsize=256)
def _members(clauses: Clauses) -> dict[object, set[object]]:
    """By series or set, the members that the clauses name."""
    text = _text(clauses)
    found: dict[object, set[object]] = defaultdict(set)
    for kinds in KINDS:
        for match in kinds.finditer(text):
            found[kinds].add(match.lastindex)
    text = _EACH.sub("", text)
    for pattern, standard in _PERIODS:
        text = pattern.sub(standard, text)
    for series in _SERIES:
        for match in series.finditer(text.translate(_DIGITS)):
            found[series, match["of"]].add(match["which"])
    for clause in clauses:
        for word, following in zip(clause.words, clause.words[1:], strict=False):
            if word.naming and following.tag == "K":
                found["whose"].update(member.id for member in word.naming.members)
    return dict(found)


def _opposites(text: str) -> Iterator[tuple[str, str]]:
    """Each two characters of which one has an opposite, and the same with that opposite: 大会, 小会."""
    for at, char in enumerate(text):
        for other in OPPOSITES.get(char, ""):
            if (after := text[at + 1 : at + 2]).isalpha() and after not in "的了来去":
                yield char + after, other + after
            if at and text[at - 1] in "线楼国省市县校院室店厂境对售年月午":
                yield text[at - 1] + char, text[at - 1] + other


def fill_one_frame(a: Clause, b: Clause, whole_a: str, whole_b: str) -> bool:
    """Whether two clauses ask in the same words, around a slot that they fill differently or only one fills.

    A word that the other question has anywhere in its `whole` text is no difference.
    """
    first, second = _pieces(a), _pieces(b)
    blocks = LCSseq.editops([p.text for p in first], [p.text for p in second]).as_matching_blocks()
    shared = ["".join(piece.text for piece in first[block.a : block.a + block.size]) for block in blocks]
    if not any(len(run) >= _FRAME_LENGTH and INTERROGATIVE.search(run) for run in shared):
        return False
    whole_a, whole_b = (text + " ".join(SUBJECTS[w][0] for w in SUBJECT.findall(text)) for text in (whole_a, whole_b))
    ends = [(0, 0), *((block.a + block.size, block.b + block.size) for block in blocks)]
    slots = [
        (_own(first[i : block.a], whole_b), _own(second[j : block.b], whole_a))
        for (i, j), block in zip(ends, blocks, strict=False)
    ]
    matched = sum(block.size for block in blocks)
    if 2 * matched >= min(len(first), len(second)) and any(map(all, slots)):
        return True
    narrowed = any(len("".join(ours + theirs)) > 1 for ours, theirs in slots)
    return narrowed and matched == min(len(first), len(second))


def _own(pieces: Sequence[_Piece], other: str) -> list[str]:
    return [piece.text for piece in pieces if piece.names and piece.text not in other and piece.text not in SLIGHT]


@lru_cache(maxsize=256)
def _pieces(clause: Clause) -> list[_Piece]:
    """A clause's characters, Latin words and numbers, without its names, times and particles."""
    words = [word for word in clause.words if word.tag not in "NTK|" and word.plain not in "吧呢啊呀哦"]
    text = "".join(word.plain for word in words)
    naming = [is_content(word) for word in words for _ in word.plain]
    for frame in FRAME.finditer(text):
        naming[frame.start() : frame.end()] = [False] * len(frame[0])
    return [
        _Piece(SUBJECTS[found[0]][0], True) if found[0] in SUBJECTS else _Piece(found[0], naming[found.start()])
        for found in _PIECE.finditer(text)
    ]
