"""Word lists, in the plain form of `rules.script`: simplified, half-width, lower case."""

import re


def listed(words: str) -> frozenset[str]:
    """The words of a list that is separated by white space."""
    return frozenset(words.split())


def any_of(words: str) -> re.Pattern[str]:
    """A pattern for any entry of such a list, longest first. An entry may itself be a small pattern."""
    return re.compile("|".join(sorted(words.split(), key=len, reverse=True)))
