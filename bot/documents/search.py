"""Searching a group's documents, and the shared ones."""

import math
from collections import defaultdict
from collections.abc import Collection

from rules.passages.question import Question, Term, parse
from rules.passages.ranking import Candidate, Ranked, rank
from rules.tokens import tokens
from storage import documents
from storage.database import Session
from storage.documents import Document
from storage.scope import Scope

_POSTINGS = 2000
_CANDIDATES = 200


def find(session: Session, group: Scope, text: str, limit: int = 20, also: Collection[int] = ()) -> list[Ranked]:
    """Passages by how much they bear on a text, best first. The last may have a score of 0.

    Those of `also` that the group may read are included, whatever their rank.
    """
    visible = documents.visible(session, group)
    # The group's own version of a shared document takes its place.
    library = {document.id: document for document in {d.name: d for d in reversed(visible)}.values()}
    if not library:
        return []
    question = parse(text)
    # A small library is ranked whole, which also finds what shares no more than a character with the question.
    small = sum(document.passages for document in visible) <= _CANDIDATES
    stored = documents.passages(
        session, group, None if small else [*_proposed(session, group, question, visible), *also]
    )
    candidates = [
        Candidate(key, library[document_id].name, library[document_id].title, passage)
        for key, (document_id, passage) in stored.items()
        if document_id in library
    ]
    return [
        item for place, item in enumerate(rank(question, candidates)) if place < limit or item.candidate.key in also
    ]


def _proposed(session: Session, group: Scope, question: Question, library: Collection[Document]) -> list[int]:
    """The passages with most of the question's rarer words, by the index alone."""
    size, shelves = sum(document.passages for document in library), {document.shared for document in library}
    scores: dict[int, float] = defaultdict(float)
    for term in question.terms:
        keys = {
            key
            for word in indexed(term)
            for shared in shelves
            for key in documents.holding(session, group, tokens(word), _POSTINGS, shared=shared)
        }
        for key in keys:
            scores[key] += term.weight * math.log(1 + size / len(keys))
    return sorted(scores, key=lambda key: (-scores[key], key))[:_CANDIDATES]


def indexed(term: Term) -> list[str]:
    """The index has pairs of characters, so it cannot find one alone."""
    return [word for word in (term.word, *term.others) if len(word) > 1]
