"""Tells whether two questions ask the same thing in different words.

People who repeat a question keep its matter and change its wording. Two questions with the same wording around
different nouns are the likeliest to be confused, and are never one.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Prefix

from rules.extract import twins
from rules.extract.book import Book
from rules.extract.clauses import Clause, is_content
from rules.extract.lines import Line
from rules.extract.question_cues import AGAIN, ASKING, FRAME, INTERROGATIVE, SLIGHT, SUBJECT, SUBJECTS, WANTED
from rules.extract.words import cues, synonyms
from rules.ledger import Kind
from rules.tokens import tokens

ALIKE = 2.0
"""The likeness at which two questions are one."""
_KINDRED = re.compile(
    r"(?<![a-z\d])[a-z](?![a-z\d])|\d{1,4}(?=[号楼层期区组店栋班线])|[一二三四五六七八九十]{1,3}(?=[号楼层期区组店年月])|[东南西北](?=[区门楼侧边])|[男女]"
)
_UNIT = re.compile(r"[a-z][a-z\d]+|\d{2,}|[一-鿿]")
_NO_SUBJECT = re.compile("最[长多少晚早快迟]|这样|那样")
_WHETHER = re.compile(r"还\w{1,2}吗|有\w{1,6}吗")
_LONGEST = 150
_SAME_WORDING = 4
"""So many characters in a row, with a word of asking among them."""


class _Matter(NamedTuple):
    text: str
    """The content words, with a space for everything else."""
    nouns: str
    """The same without the verbs."""
    wording: str
    """All but its names, times, punctuation and courtesies."""
    units: frozenset[str]
    """Its characters, Latin words and numbers."""
    subjects: frozenset[tuple[str, ...]]
    wanted: frozenset[str]


def asking(line: Line) -> list[Clause]:
    if not (line.asks or line.has(ASKING)):
        return []
    return [clause for clause in line.clauses[:12] if clause.asks or _asks_quietly(clause.plain)]


def _asks_quietly(text: str) -> bool:
    return ASKING.search(text) is not None and not re.search("看|确认|查|问问", text[:6])


def likeness(old: Line, line: Line, book: Book) -> float:
    """About one for each word that the questions share. Below zero if they name or want different things."""
    a, b = _matter(old), _matter(line)
    runs = _common_runs(a.text, b.text)
    words = sum(_weight(run, line, book) for run in runs)
    subjects = [
        group
        for group in a.subjects & b.subjects
        if not any(run in word or word in run for run in runs for word in group)
    ]
    covered = set(_UNIT.findall(" ".join(runs))) | {char for group in subjects for word in group for char in word}
    characters = len(a.units & b.units - covered - SLIGHT)
    matter = words + len(subjects) + 0.4 * min(characters, 3)
    if contrast(old, line) or not _want_the_same(old, line):
        return -inf
    wanted = a.wanted ^ b.wanted
    if matter < 0.8 or wanted == {"reason"} or (runs and not subjects and _only_asides(old, line, runs)):
        return min(matter, 0.8)
    share = len(a.units & b.units | covered & a.units & b.units) / (min(len(a.units), len(b.units)) or 1)
    again = line.has(AGAIN)
    hints = (bool(a.wanted & b.wanted), again, again and old.author == line.author, share >= 0.5)
    doubts = (
        "time" in wanted and not (a.wanted and b.wanted),
        2 * _rival_subjects(old, line, runs),
    )
    return matter + 0.5 * (sum(hints) - sum(doubts))


@lru_cache(maxsize=256)
def _matter(line: Line) -> _Matter:
    whole = line.plain[:_LONGEST]
    words = line.words[:_LONGEST]
    text = _unframed(word.plain if is_content(word) or word.tag in "gL" else " " for word in words)
    nouns = _unframed(
        word.plain if word.tag == "x" or (word.tag == "V" and len(word.plain) > 1) else " " for word in words
    )
    wording = re.sub("请[问示]|[吗呢啊呀]", "", "".join(w.plain for w in words if w.tag not in "NT|"))
    asked = " ".join(clause.plain for clause in asking(line))
    return _Matter(
        text, nouns, wording, frozenset(_UNIT.findall(text)), _subjects(line), frozenset(wanted_by(asked or whole))
    )


def _subjects(line: Line) -> frozenset[tuple[str, ...]]:
    return frozenset(SUBJECTS[word] for word in SUBJECT.findall(line.plain, 0, _LONGEST))


def _unframed(words: Iterable[str]) -> str:
    return FRAME.sub(" ", "".join(words))


def search_terms(line: Line) -> frozenset[str]:
    """The line's terms, and those of the other words for its matter."""
    return line.terms.union(*(tokens(" ".join(group)) for group in _subjects(line)))


def _common_runs(a: str, b: str) -> list[str]:
    """The longest stretches of `a` that `b` has too: Latin words, numbers, and two or more characters."""
    theirs = set(_UNIT.findall(b))
    runs = [unit for unit in _UNIT.findall(a) if len(unit) > 1 and unit in theirs]
    for han in re.findall("[一-鿿]{2,}", a):
        shared = "".join("x" if han[i : i + 2] in b else " " for i in range(len(han) - 1))
        runs += [han[found.start() : found.end() + 1] for found in re.finditer("x+", shared)]
    return [run for run in dict.fromkeys(runs) if not (set(run) <= SLIGHT or INTERROGATIVE.fullmatch(run))]


def _weight(run: str, line: Line, book: Book) -> float:
    """A customer's or a project's name is in all sorts of questions, and in todos too."""
    if run in synonyms.EVERYDAY or sum(m.shared >= 1 for m in book.search(Kind.TODO, [run], line.time)) >= 3:
        return 0.6
    return 1 if run.isascii() else min(1 + 0.3 * (len(run) - 2), 1.6)


def _only_asides(a: Line, b: Line, runs: Sequence[str]) -> bool:
    """Whether what the two share lies outside both questions, in their reasons for asking."""
    asked = " ".join(clause.plain for line in (a, b) for clause in core(line, asking(line) or line.clauses))
    return not any(run in asked for run in runs)


def _want_the_same(a: Line, b: Line) -> bool:
    ours, theirs = _matter(a).wanted, _matter(b).wanted
    if ours and theirs:
        return bool(ours & theirs) or ("status" in ours | theirs and b.has(AGAIN) and a.author == b.author)
    if (ours | theirs) & {"amount", "person"}:
        other = b if ours else a
        return not other.has(cues.ASKING_WHETHER, cues.CHOOSING, _WHETHER)
    return True


def wanted_by(text: str) -> set[str]:
    return {kind for kind, cue in WANTED.items() if cue.search(text)}


def gist(line: Line) -> frozenset[str]:
    """The terms of the question itself, without the reason for asking."""
    return frozenset().union(*(clause.terms for clause in core(line, asking(line) or line.clauses)))


def core(line: Line, asked: Sequence[Clause]) -> Sequence[Clause]:
    """The clauses that ask, with those around them if they name no subject."""
    if not asked:
        return ()
    first, last = line.clauses.index(asked[0]), line.clauses.index(asked[-1])
    if sum(len(clause.terms) for clause in asked) < 4 or _NO_SUBJECT.match(asked[0].plain):
        first = max(0, first - 2)
    named = any(clause.terms for clause in line.clauses[first : last + 1])
    return line.clauses[first : last + 1 if named else last + 3]


def contrast(a: Line, b: Line) -> bool:
    """Whether two questions are about different things of a kind: A区 and B区, 北京仓 and 上海仓."""
    ours, theirs = set(_KINDRED.findall(a.plain)), set(_KINDRED.findall(b.plain))
    if ours and theirs and not ours & theirs:
        return True
    asked = asking(a), asking(b)
    return (
        twins.name_rivals(tuple(core(a, asked[0])), tuple(core(b, asked[1])))
        or any(twins.fill_one_frame(x, y, a.plain, b.plain) for x, y in product(asked[0][:2], asked[1][:2]))
        or _same_wording(a, b)
        or _rival_modifiers(a, b)
        or _rival_openings(a, b)
        or _rival_predicates(a, b)
    )


def _same_wording(a: Line, b: Line) -> bool:
    """Whether the two run word for word around a place where one names something that the other does not."""
    first, second = _matter(a).wording, _matter(b).wording
    blocks = LCSseq.editops(first, second).as_matching_blocks()
    ours, theirs = _own(a, b), _own(b, a)
    shared = sum(block.size for block in blocks if block.size > 1)
    framed = any(
        block.size >= _SAME_WORDING and first[block.a : block.a + block.size] not in _matter(a).text for block in blocks
    )
    if framed and min(len(ours), len(theirs)) >= 2:
        return True
    if 2 * shared < max(len(first), len(second)):
        return False
    ends = [(0, 0), *((block.a + block.size, block.b + block.size) for block in blocks)]
    gaps = [(first[i : block.a], second[j : block.b]) for (i, j), block in zip(ends, blocks, strict=False)]
    named = [(ours.intersection(_UNIT.findall(x)), theirs.intersection(_UNIT.findall(y))) for x, y in gaps]
    return any(map(all, named)) or len("".join(named[0][0] | named[0][1])) > 1


def _own(line: Line, other: Line) -> set[str]:
    """What the question itself names that the other line has no word for. A Latin word counts as two characters."""
    theirs = _matter(other)
    text = _unframed(w.plain if is_content(w) else " " for clause in core(line, asking(line)) for w in clause.words)
    text = SUBJECT.sub(lambda found: " " if SUBJECTS[found[0]] in theirs.subjects else found[0], text)
    own = set(_UNIT.findall(text)) - theirs.units - SLIGHT
    return own | {unit.upper() for unit in own}


def _rival_subjects(a: Line, b: Line, runs: Sequence[str]) -> bool:
    """Whether each question opens with a name of its own, before anything that they share."""

    # A name that is joined to the shared noun (地磅密码) has a rival in a longer opening too.
    joined = any(_matter(line).text.strip().split(" ")[0].find(run) > 1 for line in (a, b) for run in runs[:1])
    longest = 8 if joined else 6

    def opens_alone(line: Line, other: Line) -> bool:
        text = _matter(line).text
        opening = _UNIT.findall(text[: min((text.find(run) for run in runs), default=0)])
        own = [unit for unit in opening if unit in _own(line, other)]
        return len(opening) <= longest and len("".join(own)) >= max(2, 0.6 * len(opening))

    return opens_alone(a, b) and opens_alone(b, a)


def _rival_openings(a: Line, b: Line) -> bool:
    """Whether two short questions want the same of things that they name differently: 早餐券在哪领, 停车券去哪领."""
    if any(len(line.clauses) > 1 for line in (a, b)) or not _matter(a).wanted & _matter(b).wanted:
        return False
    texts = ["".join(unit for unit in _UNIT.findall(_matter(line).text) if unit not in SLIGHT) for line in (a, b)]
    shared = next((char for char in texts[0] if char in texts[1]), None)
    if shared is None or texts[0].partition(shared)[2][:1] != texts[1].partition(shared)[2][:1]:
        return False
    openings = [set(text.partition(shared)[0]) for text in texts]
    ours, theirs = openings[0] & _own(a, b), openings[1] & _own(b, a)
    return bool(ours and theirs) and len(ours | theirs) > 2


def _rival_predicates(a: Line, b: Line) -> bool:
    """Whether the two open with one subject and share nothing after it: 宿舍怎么申请, 宿舍的水电怎么交."""
    texts = [_unframed(w.plain if is_content(w) else " " for c in asking(line)[:1] for w in c.words) for line in (a, b)]
    first, second = (text.replace(" ", "") for text in texts)
    length = Prefix.similarity(first, second)
    ours, theirs = (set(_UNIT.findall(text[length:])) - SLIGHT for text in (first, second))
    if length < 3 or ours & _matter(b).units or theirs & _matter(a).units:
        return False
    own = (ours & _own(a, b)) | (theirs & _own(b, a))
    return len("".join(own)) > 1 and not b.has(AGAIN)


def _rival_modifiers(a: Line, b: Line) -> bool:
    """Whether a noun that both have follows a different name in each: 组件质保, 逆变器质保."""
    ours, theirs = _own(a, b), _own(b, a)
    texts = [_matter(line).nouns for line in (a, b)]
    for run in _common_runs(*texts):
        before = [_UNIT.findall(text[: text.find(run)].rpartition(" ")[2])[-2:] for text in texts]
        if all(
            units and set(units) <= own and len("".join(units)) > 1
            for units, own in zip(before, (ours, theirs), strict=True)
        ):
            return True
    return False
