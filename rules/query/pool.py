"""The part of a group's history that was loaded for one question."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from itertools import accumulate

from rules.ledger import Item
from rules.messages import Message
from rules.query.matching import holds
from rules.script import plain

SAME_TALK = timedelta(hours=4)
MAX_TEXT = 2000


@dataclass(frozen=True)
class Pool:
    messages: Mapping[int, Message]
    previous: Mapping[int, int]
    """By seq, the message just before, where that was loaded too."""
    items: Sequence[Item] = ()
    frequency: Mapping[str, int] = field(default_factory=dict)
    """How many messages of the whole history hold each needle."""
    size: int = 0

    @cached_property
    def texts(self) -> dict[int, str]:
        """In plain form."""
        return {seq: plain(message.text[:MAX_TEXT]) for seq, message in self.messages.items()}

    @cached_property
    def following(self) -> dict[int, int]:
        return {earlier: later for later, earlier in self.previous.items()}

    @cached_property
    def replies(self) -> dict[int, list[int]]:
        found = defaultdict(list)
        for message in self.messages.values():
            if message.reply_to is not None:
                found[message.reply_to].append(message.seq)
        return dict(found)

    @cached_property
    def citing(self) -> dict[int, list[Item]]:
        found = defaultdict(list)
        for item in self.items:
            for seq in item.evidence:
                found[seq].append(item)
        return dict(found)

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        return {}

    def holding(self, needle: str) -> list[int]:
        """The messages that hold a string in plain form."""
        if needle not in self._holders:
            self._holders[needle] = [seq for seq in self._containing(needle) if holds(self.texts[seq], needle)]
        return self._holders[needle]

    def before(self, seq: int, count: int) -> list[Message]:
        """The messages just before in the same talk, nearest first."""
        return self._walk(self.previous, seq, count)

    def after(self, seq: int, count: int) -> list[Message]:
        return self._walk(self.following, seq, count)

    @cached_property
    def _joined(self) -> tuple[str, list[int], list[int]]:
        """All the texts as one, which is much quicker to search, with where each ends and its seq."""
        texts = self.texts
        return "\n".join(texts.values()), list(accumulate(len(text) + 1 for text in texts.values())), list(texts)

    def _containing(self, needle: str) -> Iterator[int]:
        joined, ends, seqs = self._joined
        start = 0
        while seqs and (found := joined.find(needle, start)) >= 0:
            place = bisect_right(ends, found)
            yield seqs[place]
            start = ends[place]

    def _walk(self, links: Mapping[int, int], seq: int, count: int) -> list[Message]:
        found = [self.messages[seq]]
        while len(found) <= count and (step := self.messages.get(links.get(found[-1].seq, -1))):
            if abs(step.time - found[-1].time) > SAME_TALK:
                break
            found.append(step)
        return found[1:]
