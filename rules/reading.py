"""What a reader of messages is given and what it gives back, be it the rules or the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rules.ledger import Item, Key, Kind, Step, Topic
from rules.members import Roster
from rules.messages import Message


@dataclass(frozen=True)
class Reading:
    """A run of one group's unread messages, with what is needed to understand them."""

    roster: Roster
    messages: Sequence[Message]
    """In time order and never empty: a few minutes' talk, or several weeks'."""
    glossary: Sequence[str] = ()
    context: Sequence[Message] = ()
    """The messages just before, already read. They can be cited, but cause no step."""
    items: Sequence[Item] = ()
    """The live open items, and the other items that the new text may be about."""
    sources: Mapping[int, Message] = field(default_factory=dict)
    """By seq, the messages that `items` cite and that `messages` reply to."""
    provisional: frozenset[Key] = frozenset()
    """Those of `items` that the rules made from these very messages, shown as first created.

    The model confirms or amends one with a CREATED step under its key, and drops one with WITHDRAWN.
    """
    highest: Mapping[Kind, int] = field(default_factory=dict)
    """The highest number used so far for each kind of item."""
    earlier: Sequence[Message] = ()
    """A few statements from before `context` that the new messages may contradict. They can be cited like it."""


@dataclass
class Findings:
    """What a reading adds to the ledger."""

    steps: list[Step] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
