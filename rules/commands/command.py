"""A command as its words give it, before any name, date or number is looked up."""

from dataclasses import dataclass
from enum import StrEnum


class Verb(StrEnum):
    DONE = "done"
    REOPEN = "reopen"
    CANCEL = "cancel"
    WITHDRAW = "withdraw"
    CONFIRM = "confirm"
    MOVE = "move"
    UNDATE = "undate"
    REASSIGN = "reassign"
    CLAIM = "claim"
    RELEASE = "release"
    REWORD = "reword"
    CHANGE = "change"
    """改成…, which may name a date, a person or new wording."""
    HAND_OVER = "hand_over"
    NOTE = "note"
    UNDO = "undo"
    OMIT = "omit"
    PAUSE = "pause"
    RESUME = "resume"
    REMIND = "remind"
    LIST_REMINDERS = "list_reminders"
    CANCEL_REMINDER = "cancel_reminder"
    WRONG = "wrong"
    HELP = "help"
    WEEKLY = "weekly"


class Switch(StrEnum):
    """What can be paused and resumed."""

    ALL = "all"
    REMINDERS = "reminders"
    MINUTES = "minutes"
    WEEKLY = "weekly"


@dataclass(frozen=True, slots=True)
class Command:
    verb: Verb
    numbers: tuple[int, ...] = ()
    """The todos or reminders that it names by number."""
    subject: str = ""
    """The words that name what it is about: a todo, a leaver, a whole reminder, the kind of a note, a `Switch`."""
    value: str = ""
    """The words for what is new: a date, a person, a text."""
    loose: bool = False
    """The same words could be plain talk, so it is a command only if it fits a todo."""
    members: tuple[int, ...] = ()
    """Who was meant by a shared name, once the asker has said."""
