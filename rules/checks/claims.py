"""What a model claims, before anyone believes it."""

import datetime
from dataclasses import dataclass

from rules.ledger import Action, Key, Kind
from rules.messages import Message


@dataclass(frozen=True, slots=True)
class Claim:
    """One change to the ledger."""

    action: Action
    kind: Kind | None = None
    """What a CREATED claim creates."""
    name: str = ""
    """The model's id for the item: one that it was shown, or one that it made up for a new item."""
    key: Key | None = None
    """What `name` means, if it has the form of a shown item's id."""
    cited: tuple[Message, ...] = ()
    quote: str = ""
    text: str = ""
    owner: str = ""
    owners: tuple[int, ...] = ()
    """The members who go by the name in `owner`."""
    due: str = ""
    """The deadline, in the speaker's words."""
    date: datetime.date | None = None
    """The model's own reading of `due`, used only where the rules have none."""
    unsure: bool = False


@dataclass(frozen=True, slots=True)
class TopicClaim:
    title: str
    summary: str
    cited: tuple[Message, ...]


class Unfounded(Exception):  # noqa: N818
    """The messages do not support a claim at all. The message says why."""
