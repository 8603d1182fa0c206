"""The sentences or rows that answer a question, and how they are cited."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rules.passages.blocks import sentences
from rules.passages.question import Question
from rules.passages.quoting import Searchable
from rules.passages.ranking import Candidate, Ranked, gives_wanted, matches
from rules.passages.split import Passage

MAX_CHARS = 480
"""With its citations, an answer then stays under 600."""
_BRIEF = 130
"""A passage this short is given whole: its other sentences are the conditions and exceptions."""
_AS_GOOD = 0.7
_MAX_PLACES = 2


@dataclass(frozen=True, slots=True)
class Excerpt:
    text: str
    name: str
    """Of the document."""
    where: str

    @property
    def citation(self) -> str:
        return f"《{self.name}》{self.where}"


def excerpts(question: Question, ranked: Sequence[Ranked]) -> list[Excerpt]:
    """The best passage, with any that is nearly as good. Empty where the documents do not answer the question."""
    close = [item for item in ranked if item.score >= _AS_GOOD * ranked[0].score]
    if not any(item.enough for item in close):
        return []
    places: dict[object, list[tuple[Candidate, str]]] = {}
    room = MAX_CHARS
    chosen = [item for item in close if item.enough] + _companions(ranked, close)
    for item in (item for item in chosen if not _is_another_row(question, item, chosen[0])):
        candidate, text = item.candidate, _telling_part(question, item)
        if len(text) <= room and (candidate.section in places or len(places) < _MAX_PLACES):
            room -= len(text) + (0 if candidate.section in places else len(candidate.name + candidate.passage.where))
            places.setdefault(candidate.section, []).append((candidate, text))
    found = []
    for parts in places.values():
        parts.sort(key=lambda part: part[0].key)
        first = parts[0][0]
        found.append(Excerpt("\n".join(text for _, text in parts), first.name, first.passage.where))
    return found


def quoted(passage: Passage, quotation: str) -> str | None:
    """The whole sentences, or the row, that hold a model's quotation. A clipped one could lose its 不."""
    if passage.row:  # a model leaves out the cells that it does not need
        cells = Searchable(passage.text).locate(re.sub(r"[；;，]|,(?!\d{3})", "…", quotation))
        return passage.text if cells else None
    if (found := Searchable(passage.text).locate(quotation)) is None:
        return None
    spans = [(start, end) for start, end in sentences(passage.text) if start < found[1] and end > found[0]]
    return passage.text[spans[0][0] : spans[-1][1]]


def _companions(ranked: Sequence[Ranked], close: Sequence[Ranked]) -> list[Ranked]:
    """The rest of the best passage's section that bears on the question: a rule's table, or a table's notes."""
    best = next(item for item in close if item.enough)
    return [
        item
        for item in ranked
        if item.candidate.section == best.candidate.section
        and not (item.enough and item.score >= _AS_GOOD * ranked[0].score)
        and item.score >= _AS_GOOD * best.score
    ]


def _is_another_row(question: Question, item: Ranked, best: Ranked) -> bool:
    """A row of the same table that lacks a word by which the question picks out the best row, and has no other."""
    one, other = item.candidate, best.candidate
    if not (one.passage.row and other.passage.row and one.section == other.section):
        return False
    ours, theirs = ({t for t in matches(question, c.passage.text) if t.weight > 0.5} for c in (one, other))
    return ours < theirs


def _telling_part(question: Question, item: Ranked) -> str:
    """The run of sentences that bear on the question, and one more, which may be its exception."""
    text = item.candidate.passage.text
    if len(text) <= _BRIEF or item.candidate.passage.row:
        return text
    spans = list(sentences(text))
    worth = [
        sum(item.weights[term] * strength for term, strength in matches(question, text[start:end]).items())
        * (1 if gives_wanted(question, text[start:end]) else 0.6)
        for start, end in spans
    ]
    telling = [index for index, value in enumerate(worth) if value >= 0.4 * max(worth)]
    first, last = telling[0], min(telling[-1] + 1, len(spans) - 1)
    part = text[spans[first][0] : spans[last][1]]
    # A heading that matched speaks for all that stands under it.
    heading = sum(item.weights[term] for term in matches(question, item.candidate.passage.section))
    return part if gives_wanted(question, part) and heading < max(worth) else text
