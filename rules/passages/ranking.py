"""Ranking passages for a question, and judging whether one of them answers it."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rules.passages.question import Question, Term
from rules.passages.split import Passage
from rules.script import plain

_SYNONYM = 0.8
_SHORTENED = 0.5
# How much a word counts in the passage's heading, in what introduces it, in the rest of its section and in the title.
_HEADING, _CONTEXT, _SECTION, _TITLE = 1.2, 0.6, 0.35, 0.25
_FEWEST_PASSAGES = 20
"""In a smaller library every word would look common."""
_ONE_CHARACTER = 0.8
_LEAST_EVIDENCE = 0.4
"""One word that no other section has is worth 1."""
_TRADE = 0.3
"""What each such word makes up for: a long question has more words that no document would use."""
_SPECIFIC = 0.1
"""For having the kind of value that was asked for: a question of yes or no is met by any passage."""
_PARTICULAR = 0.25
_ENOUGH = 0.7
_SURE = 1.15


@dataclass(frozen=True, slots=True)
class Candidate:
    key: int
    """Ascending through a document."""
    name: str
    title: str
    passage: Passage

    @property
    def section(self) -> tuple[str, str | None, str]:
        return self.name, self.passage.sheet, self.passage.section


@dataclass(frozen=True, slots=True)
class Ranked:
    candidate: Candidate
    score: float
    confidence: float
    """The share of the question that the passage and its surroundings account for, and more for each rare word."""
    weights: Mapping[Term, float]
    """What each of the question's terms is worth in this library."""

    @property
    def enough(self) -> bool:
        """It is fit to be given as the answer with no model to read it, where the chat has none."""
        return self.confidence >= _ENOUGH

    @property
    def sure(self) -> bool:
        """It is worth showing even beside an answer from the chat."""
        return self.confidence >= _SURE


def rank(question: Question, candidates: Sequence[Candidate]) -> list[Ranked]:
    """Best first. A term is worth more the fewer sections have it."""
    own = {candidate.key: _own_matches(question, candidate) for candidate in candidates}
    sections: dict[object, dict[Term, float]] = defaultdict(dict)
    holders: dict[Term, float] = defaultdict(float)
    for candidate in candidates:
        section = sections[candidate.section]
        for term, strength in own[candidate.key].items():
            # The rows of a table repeat their headers, which makes those no commoner.
            holders[term] += min(strength, 1) * (0.3 if term in section else 1)
            section[term] = max(section.get(term, 0), strength)
    size = max(len(candidates), _FEWEST_PASSAGES)
    weights = {t: t.weight * math.log(1 + size / max(holders[t], 1)) / math.log(1 + size) for t in question.terms}
    titles = {title: matches(question, title) for title in {f"{c.name} {c.title}" for c in candidates}}
    ranked = []
    for candidate in candidates:
        around = ((_SECTION, sections[candidate.section]), (_TITLE, titles[f"{candidate.name} {candidate.title}"]))
        found = _merged((1, own[candidate.key]), *around)
        ranked.append(_judged(question, candidate, found, weights))
    return sorted(ranked, key=lambda item: (-item.score, item.candidate.key))


def matches(question: Question, text: str) -> dict[Term, float]:
    """The terms that a text has, each with how exactly."""
    normal = plain(text)
    return {term: strength for term in question.terms if (strength := _strength(term, normal))}


def gives_wanted(question: Question, text: str) -> bool:
    return not question.wanted or any(answer.search(plain(text)) for answer in question.wanted)


def _strength(term: Term, normal: str) -> float:
    if _has(term.word, normal):
        return 1.0
    if others := [other for other in term.others if _has(other, normal)]:
        return _SYNONYM if any(len(other) > 1 for other in others) else _SHORTENED
    # Chinese shortens a word by dropping its middle: 年假 for 年休假.
    pair = len(term.word) == 2 and term.weight > 0.5 and not term.word.isascii() and term.word[0] in normal
    return _SHORTENED if pair and re.search(f"{term.word[0]}[\u4e00-\u9fff]{{1,2}}{term.word[1]}", normal) else 0.0


def _has(word: str, normal: str) -> bool:
    if word not in normal or not word.isascii():
        return word in normal
    edge = r"[\d.,]" if word.isdigit() else "[a-z]"
    return re.search(f"(?<!{edge}){re.escape(word)}(?!{edge})", normal) is not None


def _own_matches(question: Question, candidate: Candidate) -> dict[Term, float]:
    passage = candidate.passage
    return _merged(
        (1, matches(question, passage.text)),
        (_HEADING, matches(question, passage.section)),
        (_CONTEXT, matches(question, f"{passage.context} {passage.sheet or ''}")),
    )


def _merged(*parts: tuple[float, Mapping[Term, float]]) -> dict[Term, float]:
    merged: dict[Term, float] = {}
    for factor, found in parts:
        for term, strength in found.items():
            merged[term] = max(merged.get(term, 0), factor * strength)
    return merged


def _judged(
    question: Question, candidate: Candidate, found: Mapping[Term, float], weights: Mapping[Term, float]
) -> Ranked:
    text = candidate.passage.text
    # Terms overlap, so each character of the question counts once, for the best term that it is in.
    worth: dict[int, float] = defaultdict(float)
    covered: dict[str, float] = defaultdict(float)
    for term, strength in found.items():
        for place, char in zip(term.places, term.word, strict=True):
            worth[place] = max(worth[place], weights[term] * strength / len(term.word))
            covered[char] = max(covered[char], 1 if len(term.word) > 1 or term.others else _ONE_CHARACTER)
    evidence = sum(worth.values())
    whole = sum(question.content.values())
    coverage = sum(share * covered[question.text[at]] for at, share in question.content.items()) / (whole or 1)
    on_subject = all(term in found for term in question.subjects)
    gives = gives_wanted(question, text)
    score = evidence * (1 if gives else 0.6) * (1 if on_subject else 0.7) * (1 - 0.1 * min(len(text) / 300, 1))
    fit = gives and on_subject and sum(worth[place] for place in question.telling) >= _LEAST_EVIDENCE
    kind = _SPECIFIC * question.specific - _PARTICULAR * question.particular
    confidence = coverage + _TRADE * evidence + kind if fit else 0
    return Ranked(candidate, score, confidence, weights)
