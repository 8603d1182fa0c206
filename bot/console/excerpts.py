"""Cited messages, among those said just before and after."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.groups import Group
from rules.messages import Message, in_order
from storage import messages
from storage.database import Session

MAX_CITED = 60
AROUND = 2


@dataclass(frozen=True)
class Said:
    seq: int
    time: datetime
    sender: str
    text: str
    quote: str | None = None
    cited: bool = False
    after_gap: bool = False
    """Messages before it are left out."""

    @classmethod
    def of(cls, message: Message, *, cited: bool = False, after_gap: bool = False) -> "Said":
        quote = "：".join(filter(None, [message.quote.sender, message.quote.text])) if message.quote else None
        return cls(message.seq, message.time, message.sender, message.text, quote, cited, after_gap)


def excerpt(session: Session, group: Group, seqs: Sequence[int]) -> list[Said]:
    cited = messages.by_seq(session, group, seqs[:MAX_CITED])
    shown: dict[int, Message] = {}
    follows: set[int] = set()
    for message in cited.values():
        before = messages.before(session, group, message, AROUND)
        after = messages.after(session, group, message, AROUND + 1)
        stretch = [*before, message, *after[:AROUND]]
        shown |= {near.seq: near for near in stretch if near.time.date() == message.time.date()}
        follows |= {near.seq for near in [*stretch[1:], *after]}
    return [
        Said.of(message, cited=message.seq in cited, after_gap=message.seq not in follows)
        for message in sorted(shown.values(), key=in_order)
    ]


def cited_only(sources: Collection[Message], group: Group) -> list[Said]:
    """For readers outside the console: masked, and without quotes, which are other messages' words."""
    return [
        Said(message.seq, message.time, group.mask(message.sender), group.mask(message.text), cited=True)
        for message in sorted(sources, key=in_order)
    ]
