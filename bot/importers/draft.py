"""What the reader of each layout produces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from bot.importers.notes import Problem


@dataclass(frozen=True, slots=True)
class Draft:
    """A message whose time is not yet completed and whose fields are not yet checked."""

    line: int
    when: object
    """Whatever `read_stamp` accepts."""
    fields: dict[str, Any]
    """The other fields of `MessageIn`."""
    room: str | None = None
    """Which conversation it is from, in a file that could hold several."""
    quoted_when: str | None = None


@dataclass(frozen=True, slots=True)
class Title:
    text: str


Found = Draft | Title | Problem


@dataclass(frozen=True, slots=True)
class Layout:
    name: str
    read: Callable[[], Iterator[Found]]
    """Each call starts again from the top."""
