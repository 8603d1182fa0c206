"""Tells whether two questions ask the same thing in different words."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix

from rules.duplicates import same
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.words import cues, synonyms
from rules.ledger import Kind

_KINDRED = re.compile(
    r"(?<![a-z\d])[a-z](?![a-z])|\d+|[一二三四五六七八九十]+(?=[号楼层期区组店年月])|[东南西北](?=[区门楼侧边])|[男女]"
)
_COUNTED = re.compile(r"[\d一两几]")


def same_question(old: Line, line: Line, book: Book) -> bool:
    if same(old.message.text, line.message.text):
        return True
    if not _want_the_same(old, line) or contrast(old, line):
        return False
    a, b = gist(old), gist(line)
    common = {term for term in a & b if term not in synonyms.EVERYDAY and not _COUNTED.match(term)}
    letters = [{char for term in terms for char in ([term] if term.isascii() else term)} for terms in (a, b)]
    share = len(letters[0] & letters[1]) / (min(map(len, letters)) or 1)
    if len(common) > 1 and share >= 0.5:
        return True
    return share >= 0.15 and any(_is_telling(term, (old, line), book) for term in common)


def _want_the_same(a: Line, b: Line) -> bool:
    ours, theirs = wanted_by(a.plain), wanted_by(b.plain)
    if ours and theirs:
        return bool(ours & theirs)
    if (ours | theirs) & {"time", "amount", "person"}:
        return not any((line.has(cues.ASKING_WHETHER, cues.CHOOSING)) and not wanted_by(line.plain) for line in (a, b))
    return not (ours | theirs) & {"status", "reason"}


def _is_telling(term: str, lines: Sequence[Line], book: Book) -> bool:
    """Whether sharing this one term is enough. A customer's or a project's name is in all sorts of questions."""
    owning = all(re.search(f"{re.escape(term)}[的那这]", line.plain) for line in lines)
    return not owning and sum(match.shared >= 1 for match in book.search(Kind.TODO, [term], lines[-1].time)) < 3


def wanted_by(text: str) -> set[str]:
    return {kind for kind, cue in synonyms.WANTED.items() if cue.search(text)}


def gist(line: Line) -> frozenset[str]:
    """The terms of the question itself, without the reason for asking."""
    return frozenset().union(
        *(clause.terms for clause in core(line, [c for c in line.clauses if c.asks] or line.clauses))
    )


def core(line: Line, asking: Sequence[Clause]) -> Sequence[Clause]:
    """The clauses that ask, with those around them if they name no subject."""
    if not asking:
        return ()
    first, last = line.clauses.index(asking[0]), line.clauses.index(asking[-1])
    if sum(len(clause.terms) for clause in asking) < 4:
        first = max(0, first - 2)
    named = any(clause.terms for clause in line.clauses[first : last + 1])
    return line.clauses[first : last + 1 if named else last + 3]


def contrast(a: Line, b: Line) -> bool:
    """Whether two questions are about different things of a kind: A区 and B区, 北京仓 and 上海仓."""
    ours, theirs = set(_KINDRED.findall(a.plain)), set(_KINDRED.findall(b.plain))
    if (ours and theirs and not ours & theirs) or a.nouns.differs(b.nouns):
        return True
    if _is_minimal_pair(*(re.sub(r"\W|请问|[吗呢啊呀]", "", line.bare) for line in (a, b))):
        return True
    shared = a.terms & b.terms
    return any(
        min(len(ours), len(theirs)) >= least and not set(ours) & set(b.plain) and not set(theirs) & set(a.plain)
        for least, ours, theirs in zip((2, 1), _around(a, shared), _around(b, shared), strict=True)
    )


def _is_minimal_pair(a: str, b: str) -> bool:
    """Whether two sentences are word for word the same after different openings."""
    tail = Postfix.similarity(a, b)
    return tail >= 4 and all(1 <= len(text) - tail <= 4 for text in (a, b))


def _around(line: Line, shared: frozenset[str]) -> tuple[str, str]:
    """In the first noun phrase that has shared terms, what stands before them and what after."""
    for clause in line.clauses:
        earlier = ""
        for run in re.finditer("[xV](?:x|[VK](?=x))*", clause.shape):
            phrase = "".join(word.plain for word in clause.words[run.start() : run.end()] if word.tag != "K")
            if places := [(phrase.index(term), phrase.index(term) + len(term)) for term in shared if term in phrase]:
                return (phrase[: min(places)[0]] or earlier)[-3:], phrase[max(places)[1] :][:2]
            earlier = re.sub("[哪几][天号点里儿个]?$", "", phrase) or earlier
    return "", ""
