"""How much of a question's subject a text holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from math import log

from rules.messages import Message
from rules.query import words
from rules.query.question import Question, Term

SYNONYM = 0.85
LOOSE = 0.4
"""The credit for a character that stands beside other neighbours than in the request."""
UNSEEN = 0.8
"""The weight of a term that the group has never used, against that of one used once."""

Credits = Sequence[float]
"""For each term of a question, from 0 to 1."""


def holds(text: str, needle: str) -> bool:
    """Whether plain text holds a string. A Latin word or a number must stand whole."""
    return needle in text and (not needle.isascii() or _whole(needle).search(text) is not None)


@lru_cache(maxsize=512)
def _whole(needle: str) -> re.Pattern[str]:
    before = r"(?<!\d)" if needle[0].isdigit() else "(?<![a-z])"
    after = r"(?!\d)" if needle[-1].isdigit() else "(?![a-rt-z]|s[a-z])"
    return re.compile(before + re.escape(needle) + after)


def rarity(frequency: int, size: int) -> float:
    """The inverse document frequency, among at least a small group's worth of messages."""
    return log(1 + max(size, 200) / (frequency + 0.5))


class Matcher:
    """`frequency` says in how many of the group's `size` messages each needle occurs."""

    def __init__(self, question: Question, frequency: Mapping[str, int], size: int) -> None:
        self.question = question
        self._terms = question.terms
        self._gives = words.GIVES.get(question.want or "")
        weights = [self._weight(term, frequency, size) for term in self._terms]
        self._weights = [weight / sum(weights) for weight in weights]
        self._none = [0.0] * len(weights)
        self._any = re.compile("|".join(map(re.escape, [*question.needles, *(t.text for t in self._terms)])) or "(?!)")

    @staticmethod
    def _weight(term: Term, frequency: Mapping[str, int], size: int) -> float:
        # Of a character's two pairs, the commoner is the likelier to be a word.
        seen = max(frequency.get(form, 0) for form in term.forms) or sum(frequency.get(s, 0) for s in term.synonyms)
        weight = rarity(seen, size) if seen else UNSEEN * rarity(1, size)
        whole_word = len(term.text) > 1 and not term.text.isdigit()
        return weight * term.force * (1.7 if whole_word else 1)

    def gives(self, text: str) -> bool:
        """Whether plain text holds the kind of fact that is wanted."""
        return self._gives is None or self._gives.search(text) is not None

    def credits(self, text: str, message: Message | None = None) -> Credits:
        """The terms that plain text holds, with those that its message has by its author or its date."""
        found = [self._credit(term, text) for term in self._terms] if self._any.search(text) else list(self._none)
        for index, term in enumerate(self._terms):
            if (term.names_want and self.gives(text)) or (message and _is_of(term, message)):
                found[index] = 1.0
        return found

    def share(self, credits: Credits) -> float:
        """The weighted share of the subject."""
        return sum(map(float.__mul__, self._weights, credits))

    def names_subject(self, credits: Credits) -> bool:
        """Whether some term is found by more than a stray character, an author or a date."""
        major = [credit for term, credit in zip(self._terms, credits, strict=True) if term.force == 1]
        return max(major or credits, default=0) > LOOSE

    @staticmethod
    def _credit(term: Term, text: str) -> float:
        if any(holds(text, form) for form in term.forms):
            return 1.0
        if any(holds(text, word) for word in term.synonyms):
            return SYNONYM
        return LOOSE if len(term.text) == 1 and not term.text.isascii() and term.text in text else 0.0


def best_of(sources: Iterable[tuple[Credits, float]]) -> Credits:
    """For each term, the best credit among several texts, each trusted to a degree."""
    return [
        max(column) for column in zip(*([credit * trust for credit in found] for found, trust in sources), strict=True)
    ]


def _is_of(term: Term, message: Message) -> bool:
    return message.author in term.members or (
        term.days is not None and term.days[0] <= message.time.date() <= term.days[1]
    )
