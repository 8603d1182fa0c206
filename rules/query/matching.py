"""How much of a question's subject a text holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from math import log, log1p

from rules.messages import Message
from rules.query import words
from rules.query.question import Question, Term

SYNONYM = 0.85
SPLIT = 0.8
LOOSE = 0.4
"""The credit for a character that stands beside other neighbours than in the request."""
UNSEEN = 0.8
"""The weight of a term that the group has never used. A character that it often uses elsewhere weighs less still."""
OTHER_THING = 0.66
TELLING = 0.7
FEW = 4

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
    """`frequency` says in how many of the group's `size` messages each needle and each term's own text occurs."""

    def __init__(self, question: Question, frequency: Mapping[str, int], size: int) -> None:
        self.question = question
        self._terms = question.terms
        self._seen = [_seen(term, frequency) for term in self._terms]
        self._masses = weights = [self._weight(term, frequency, size) for term in self._terms]
        self._weights = [weight / sum(weights) for weight in weights]
        self._rare = {term.text for term in self._terms if frequency.get(term.text, 0) <= max(size, 200) / 40}
        self._nouns = _nouns(self._terms, frequency)
        self._strangers = [
            index
            for index, term in enumerate(self._terms)
            if term.force == 1 and not term.verb and not _seen(term, frequency) and term.text in self._rare
        ]
        nouns = [i for i, term in enumerate(self._terms) if term.force == 1 and self._seen[i] and not term.verb]
        self._head = nouns[-1:]
        self._none = [0.0] * len(weights)
        self._any = re.compile("|".join(map(re.escape, [*question.needles, *(t.text for t in self._terms)])) or "(?!)")

    @staticmethod
    def _weight(term: Term, frequency: Mapping[str, int], size: int) -> float:
        seen = _seen(term, frequency)
        weight = rarity(seen, size) if seen else UNSEEN * rarity(max(1, frequency.get(term.text, 0)), size)
        weight *= 0.6 if term.verb and not seen else 1
        whole_word = len(term.text) > 1 and not term.text.isdigit()
        return weight * term.force * (1.7 if whole_word else 1)

    @property
    def worth_finding(self) -> list[str]:
        """A text that holds none of these does not name the subject."""
        return [*self.question.needles, *(term.text for term in self._terms if term.text in self._rare)]

    def coverage(self, own: Credits, read: Credits) -> dict[str, float]:
        """What the best message and the best thread hold of the subject, and what they lack."""
        major = [index for index, term in enumerate(self._terms) if term.force == 1]
        nouns = [index for index in major if not self._terms[index].verb]
        lacking = [index for index in nouns if read[index] <= LOOSE]
        commonness = [min(self._seen[index], 30) for index in major if read[index] > LOOSE]

        def mass(places: Iterable[int]) -> float:
            return log1p(sum(self._masses[index] for index in places) / 5)

        return {
            "found": mass(index for index in major if read[index] > LOOSE),
            "found together": mass(index for index in major if own[index] > LOOSE),
            "lacks what was never said": mass(index for index in lacking if not self._seen[index]),
            "lacks what was said elsewhere": mass(index for index in lacking if self._seen[index]),
            "lacks every character": mass(index for index in lacking if not read[index]),
            "lacks a verb": mass(index for index in major if read[index] <= LOOSE and index not in nouns),
            "lacks the first noun": sum(index in lacking for index in nouns[:2]) / 2,
            "lacks the last noun": sum(index in lacking for index in nouns[-2:]) / 2,
            "lacks the last word": sum(read[index] <= LOOSE for index in major[-2:]) / 2,
            "its last word was never said": bool(nouns) and nouns[-1] in lacking and not self._seen[nouns[-1]],
            "found only common words": bool(lacking) * log1p(min(commonness, default=0)) / 3,
            "lacks nothing": not lacking,
        }

    def credits(self, text: str, message: Message | None = None) -> Credits:
        """The terms that plain text holds, with those that its message has by its author or its date."""
        found = [self._credit(term, text) for term in self._terms] if self._any.search(text) else list(self._none)
        for index, term in enumerate(self._terms):
            if (term.names_want and self.question.is_given(text)) or (message and _is_of(term, message)):
                found[index] = 1.0
        return found

    def share(self, credits: Credits) -> float:
        """The weighted share of the subject."""
        return sum(map(float.__mul__, self._weights, credits))

    def fit(self, credits: Credits) -> float:
        """The share, marked down where the text seems to be about a different thing of the same kind.

        That is so if it lacks a noun that the group uses elsewhere, or if a single word stands for a subject whose
        rest nobody has ever said.
        """
        noun = min((max(credits[index] for index in places) for places in self._nouns), default=1.0)
        letters = sum(
            len(t.text) for t, credit in zip(self._terms, credits, strict=True) if t.force == 1 and credit > LOOSE
        )
        strange = letters <= 2 and any(credits[index] <= LOOSE for index in self._strangers)
        return self.share(credits) * (OTHER_THING + (1 - OTHER_THING) * (0 if strange else noun))

    def telling(self, credits: Credits) -> float:
        """The share of the subject that is held in whole words, counting only what the group has said."""
        held = [index for index, credit in enumerate(credits) if credit > LOOSE and self._seen[index]]
        said = sum(weight for weight, seen in zip(self._weights, self._seen, strict=True) if seen)
        # A word that is often said, such as a client's name, is shared by many matters.
        rarest = min((self._seen[index] for index in held if self._terms[index].force == 1), default=1000)
        return TELLING * min(1, sum(self._weights[index] for index in held) / max(said, 0.5)) * min(1, FEW / rarest)

    def swaps(self, text: str, credits: Credits) -> bool:
        """Whether plain text has another word in the place of one of the subject's: 三楼防水 for 一楼防水."""
        for (first, second), (before, after) in zip(pairwise(self._terms), pairwise(credits), strict=True):
            if (before > LOOSE) != (after > LOOSE) and not (first.verb or second.verb or second.members or second.days):
                if after > LOOSE and _has_neighbour(text, second.forms[-1], -1):
                    return True
                if before > LOOSE and _has_neighbour(text, first.forms[0], len(first.forms[0])):
                    return True
        return False

    def head(self, credits: Credits) -> float:
        return min((credits[index] for index in self._head), default=0.0)

    def names_subject(self, credits: Credits) -> bool:
        """Whether some term is found by more than a stray character, an author or a date."""
        major = [credit for term, credit in zip(self._terms, credits, strict=True) if term.force == 1]
        return max(major or credits, default=0) > LOOSE

    def _credit(self, term: Term, text: str) -> float:
        if any(holds(text, form) for form in term.forms):
            return 1.0
        if any(holds(text, word) for word in term.synonyms):
            return SYNONYM
        if len(term.text) > 1 or term.text.isascii() or term.text not in text:
            return 0.0
        if any(_is_split(form, text) for form in term.forms):
            return SPLIT
        return LOOSE if term.text in self._rare else LOOSE / 3


def _has_neighbour(text: str, word: str, offset: int) -> bool:
    place = text.find(word)
    beside = text[place + offset : place + offset + 1] if place >= 0 and place + offset >= 0 else ""
    return beside.isalnum() and beside not in words.LIGHT and not words.PARTICLES.match(beside)


def _is_split(pair: str, text: str) -> bool:
    """Whether both characters of a word stand close by, in either order: 线穿了, 盖完章."""
    places = [text.find(char) for char in pair if char not in words.LIGHT]
    return len(places) == 2 and min(places) >= 0 and abs(places[0] - places[1]) <= 3


def _seen(term: Term, frequency: Mapping[str, int]) -> int:
    # Of a character's two pairs, the commoner is the likelier to be a word.
    return max(frequency.get(form, 0) for form in term.forms) or sum(frequency.get(word, 0) for word in term.synonyms)


def _nouns(terms: Sequence[Term], frequency: Mapping[str, int]) -> list[list[int]]:
    """The places of each word of the subject that the group itself uses, verbs aside."""
    places: dict[str, list[int]] = {}
    for index, term in enumerate(terms):
        for form in term.forms if term.force == 1 and not term.verb else ():
            places.setdefault(form, []).append(index)
    return [at for form, at in places.items() if frequency.get(form) and (len(at) > 1 or form.isascii())]


def best_of(sources: Iterable[tuple[Credits, float]]) -> Credits:
    """For each term, the best credit among several texts, each trusted to a degree."""
    return list(map(max, zip(*([credit * trust for credit in found] for found, trust in sources), strict=True)))


def _is_of(term: Term, message: Message) -> bool:
    return message.author in term.members or (
        term.days is not None and term.days[0] <= message.time.date() <= term.days[1]
    )
