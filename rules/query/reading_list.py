"""The order in which messages earn their place in a prompt."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rules.extract import is_acknowledgement, is_small_talk, talk
from rules.ledger import Item
from rules.messages import in_order
from rules.query.ranking import Hit, Pool, Ranking

LATEST = 6
"""So many of the last messages always go in, as a question is often about what was just said."""
STRONG = 8


def reading_list(rankings: Sequence[Ranking], pool: Pool, anchors: Sequence[int], items: Sequence[Item]) -> list[int]:
    """Seqs, the most needed first: the best hits with all around them, weaker hits, then the rest from the latest."""
    firmest = [sorted(ranking.hits, key=lambda hit: hit.share + hit.tie, reverse=True) for ranking in rankings]
    hits = [hit for row in zip_longest(*firmest) for hit in row if hit]
    newest = sorted(pool.messages.values(), key=in_order, reverse=True)
    order = [
        *anchors,
        *(hit.seq for hit in hits[:STRONG]),
        *(message.seq for message in newest[:LATEST]),
        *(seq for item in items for seq in (*item.evidence[:2], *item.evidence[-3:])),
        *(seq for hit in hits[:STRONG] for seq in _around(hit, pool, 2, 3)),
        *(seq for hit in hits[STRONG:] for seq in (hit.seq, *_around(hit, pool, 0, 1))),
    ]
    needed = [seq for seq in dict.fromkeys(order) if seq in pool.messages]
    kept = {*anchors, *(message.seq for message in newest[:LATEST])}
    worthwhile = [seq for seq in needed if seq in kept or not _is_chatter(pool.texts[seq])]
    rest = [message.seq for message in newest if not is_small_talk(pool.texts[message.seq])]
    rest.sort(key=lambda seq: not talk.is_businesslike(pool.texts[seq]))
    return list(dict.fromkeys([*worthwhile, *rest, *(message.seq for message in newest)]))


def _around(hit: Hit, pool: Pool, before: int, after: int) -> Iterator[int]:
    yield from filter(None, [hit.message.reply_to])
    yield from pool.replies.get(hit.seq, ())
    yield from (message.seq for message in (*pool.after(hit.seq, after), *pool.before(hit.seq, before)))


def _is_chatter(text: str) -> bool:
    """Beside a hit, a bare 好 matters: it may be the agreement."""
    return is_small_talk(text) and not is_acknowledgement(text)
