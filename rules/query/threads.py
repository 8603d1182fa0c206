"""How likely two messages are to be about one matter: by where they stand, who says them and the words they share."""

from collections.abc import Mapping
from functools import lru_cache
from math import log, log1p

from rules.members import Roster
from rules.messages import Message, in_order
from rules.query.pool import Pool
from rules.query.traits import Traits, traits
from rules.query.weights import Signs, chance

REACH = 3
"""So many messages on either side count as near."""
TELLING = 12
"""A word in more of the loaded messages than this names no single matter."""
MAX_FAR = 8
SURE = 0.95
"""The chance for a reply, and for a message that repeats an order or ticket number."""
LIKELY = 0.7
"""The least for a correction, for what follows a 好了吗, and for the words sent with a file."""


class Threads:
    """`focus` holds, for a message that lists several matters, the part that is of interest."""

    def __init__(self, pool: Pool, roster: Roster, focus: Mapping[int, str]) -> None:
        self._pool, self._roster, self._focus = pool, roster, focus
        self._traits: dict[int, Traits] = {}
        self._chances: dict[tuple[int, int], float] = {}

    def traits(self, seq: int) -> Traits:
        if seq not in self._traits:
            self._traits[seq] = traits(self._focus.get(seq) or self._pool.texts[seq], self._roster)
        return self._traits[seq]

    def links(self, seq: int) -> dict[int, float]:
        """The messages that may be about the same matter as this one, each with its chance."""
        found = {}
        for earlier, later, distance in self.pairs(seq):
            key = earlier.seq, later.seq
            if key not in self._chances:
                self._chances[key] = self._chance(earlier, later, distance)
            found[later.seq if earlier.seq == seq else earlier.seq] = self._chances[key]
        return found

    def pairs(self, seq: int) -> list[tuple[Message, Message, int]]:
        """The message with each that is worth comparing: earlier, later, and their distance, or 0 if they are far."""
        pool = self._pool
        message = pool.messages[seq]
        distances = {
            other.seq: distance
            for side in (pool.before(seq, REACH), pool.after(seq, REACH))
            for distance, other in enumerate(side, 1)
        }
        sharing: dict[int, float] = {}
        for word in sorted(self.traits(seq).words):
            if len(holders := pool.holding(word)) <= TELLING:
                for other in holders:
                    sharing[other] = sharing.get(other, 0) + 1 / len(holders)
        far = [
            *sorted(sharing, key=sharing.__getitem__, reverse=True)[:MAX_FAR],
            *pool.replies.get(seq, ())[-MAX_FAR:],
            *(cited for item in pool.citing.get(seq, ())[:2] for cited in (*item.evidence[:2], *item.evidence[-5:])),
            message.reply_to or seq,
        ]
        others = [pool.messages[other] for other in {*distances, *far} if other != seq and other in pool.messages]
        return [
            (other, message, distance) if in_order(other) < in_order(message) else (message, other, distance)
            for other in others
            for distance in [distances.get(other.seq, 0)]
        ]

    def signs(self, earlier: Message, later: Message, distance: int) -> Signs:
        first, second = self.traits(earlier.seq), self.traits(later.seq)
        same = earlier.author == later.author
        shared = [self._rarity(word) for word in first.words & second.words]
        citing = self._pool.citing
        keys = {item.key for item in citing.get(earlier.seq, ())}
        one_item = any(item.key in keys for item in citing.get(later.seq, ()))
        signs = {
            "shared words": log1p(sum(shared)),
            "rarest shared word": max(shared, default=0),
            "share of the fewer words": len(shared) / (1 + min(len(first.words), len(second.words))),
            "shared number": any(word[0].isdigit() for word in first.words & second.words),
            "shared faint words": log1p(sum(map(self._rarity, first.faint & second.faint))),
            "shared characters": log1p(len(first.characters & second.characters)),
            "same author": same,
            "addressed": later.author in first.named,
            "addresses": earlier.author in second.named,
            "name the same person": not first.named.isdisjoint(second.named),
            "names another": bool(second.named) and earlier.author not in second.named,
            "one item": one_item,
            "both dated": "dated" in first.marks and "dated" in second.marks,
            "both with figures": "figure" in first.marks and "figure" in second.marks,
            **_prefixed("earlier", first.marks),
            **_prefixed("later", second.marks),
        }
        minutes = (later.time - earlier.time).total_seconds() / 60
        if not distance:
            return signs | {"days apart": log1p(min(minutes / 1440, 60))}
        before = self._pool.messages[self._pool.previous.get(later.seq, earlier.seq)]
        return signs | {
            f"distance {distance}": 1.0,
            "minutes apart": log1p(minutes) / 3,
            "after a pause": log1p(max(0, (later.time - before.time).total_seconds()) / 60) / 3,
            "after a long pause": (later.time - before.time).total_seconds() > 1200,
            "same breath": same and distance == 1,
            "replies elsewhere": later.reply_to is not None,
            "answers": "asks" in first.marks and not same and distance == 1,
            "answers a nudge": "nudges" in first.marks and not same and distance == 1,
            "addressed, at once": later.author in first.named and distance == 1,
            "corrects oneself": same and "corrects" in second.marks,
            "corrects a figure": "corrects" in second.marks and "figure" in first.marks & second.marks,
            "a day for a day": not same and distance == 1 and "dated" in first.marks and "dated" in second.marks,
            "goes on reporting": same and distance == 1 and minutes <= 3,
            "own subject": log1p(sum(len(self._pool.holding(word)) > 1 for word in second.words - first.words)),
        }

    def _chance(self, earlier: Message, later: Message, distance: int) -> float:
        if later.reply_to == earlier.seq or self.traits(earlier.seq).codes & self.traits(later.seq).words:
            return SURE
        signs = self.signs(earlier, later, distance)
        first, second = self.traits(earlier.seq).marks, self.traits(later.seq).marks
        likely = (
            (signs.get("answers a nudge") and second.isdisjoint({"nudges", "opens", "idle"}))
            or (signs.get("goes on reporting") and "file" in first | second)
            or (signs["shared number"] and "corrects" in second)
            or signs.get("corrects a figure")
        )
        least = LIKELY if likely and later.reply_to is None else 0
        return max(least, chance("near" if distance else "far", signs))

    def _rarity(self, word: str) -> float:
        """1 for a word that only two messages hold."""
        return max(0.0, log(40 / max(2, len(self._pool.holding(word)))) / log(20))


@lru_cache(maxsize=1024)
def _prefixed(prefix: str, marks: frozenset[str]) -> Signs:
    return {f"{prefix} {mark}": 1.0 for mark in marks}
