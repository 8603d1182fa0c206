"""Which earlier items a stretch of new talk may be about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from rules.ledger import Key
from rules.script import plain
from rules.tokens import tokens

_COMMON = 25
"""A token in more messages or items than this tells none of them apart."""
_LEAST_SHARED = 2
_LEAST_SHARE = 0.25


def recalled(texts: Iterable[str], wordings: Mapping[Key, str], limit: int) -> list[Key]:
    """The items of whose wording some one text repeats a fair share, best first, and the newest among equals."""
    holders: dict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        for token in set(tokens(plain(text))):
            holders[token].append(index)
    worded = {key: set(tokens(plain(wording))) for key, wording in wordings.items()}
    uses = Counter(token for wanted in worded.values() for token in wanted)
    shares = {}
    for key, wanted in worded.items():
        telling = (holders[token] for token in wanted if max(uses[token], len(holders[token])) <= _COMMON)
        shared = max(Counter(index for found in telling for index in found).values(), default=0)
        if shared >= _LEAST_SHARED and (shared / len(wanted) >= _LEAST_SHARE or shared >= 2 * _LEAST_SHARED):
            shares[key] = shared / len(wanted)
    return sorted(shares, key=lambda key: (-shares[key], -key.number))[:limit]
