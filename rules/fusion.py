"""Merging rankings by reciprocal rank."""

from collections import Counter
from collections.abc import Sequence

_DAMPING = 10


def fused(by_words: Sequence[int], by_meaning: Sequence[int]) -> list[int]:
    """Every key of both, best first. At equal places the words win."""
    scores: Counter[int] = Counter()
    for ranking in (by_words, by_meaning):
        scores.update({key: 1 / (_DAMPING + place) for place, key in enumerate(ranking)})
    return [key for key, _ in scores.most_common()]
