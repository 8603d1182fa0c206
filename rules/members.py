"""A group's members, and finding them by the names that colleagues use."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, slots=True)
class Member:
    """One person. Two members can share a name, so everything refers to `id`."""

    id: int
    name: str
    department: str | None = None
    aliases: tuple[str, ...] = ()
    admin: bool = False
    left: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.aliases


@dataclass(frozen=True, slots=True)
class Naming:
    """A place in a text that names a member. A shared name has several `members`."""

    members: tuple[Member, ...]
    start: int
    end: int
    at: bool
    """Whether it is an @-mention, whose `start` is then the sign."""


class Roster:
    """The members of one group."""

    def __init__(self, members: Iterable[Member]) -> None:
        self._members = {member.id: member for member in members}

    def __iter__(self) -> Iterator[Member]:
        return iter(self._members.values())

    def __len__(self) -> int:
        return len(self._members)

    def get(self, member_id: int | None) -> Member | None:
        return None if member_id is None else self._members.get(member_id)

    def name(self, member_id: int | None) -> str | None:
        """The member's present name; None for nobody."""
        member = self.get(member_id)
        return member.name if member else None

    def called(self, name: str) -> tuple[Member, ...]:
        """Those who go by this name or alias. People still in the group hide those who have left."""
        members = self._by_name.get(name.strip().lstrip("@").lower(), ())
        return tuple(member for member in members if not member.left) or members

    def find(self, text: str) -> list[Naming]:
        """Every name or alias in the text, in order."""
        return [
            Naming(members, match.start(), match.end(), at=match.group(1) is not None)
            for match in self._pattern.finditer(text)
            if (members := self.called(match.group(2)))
        ]

    @cached_property
    def _by_name(self) -> dict[str, tuple[Member, ...]]:
        index: dict[str, tuple[Member, ...]] = {}
        for member in self:
            for name in {name.lower() for name in member.names if name}:
                index[name] = (*index.get(name, ()), member)
        return index

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        names = [_name_pattern(name) for name in sorted(self._by_name, key=len, reverse=True)]
        return re.compile(f"([@＠])?({'|'.join(names) or '(?!)'})", re.IGNORECASE)


def _name_pattern(name: str) -> str:
    if len(name) == 1:  # a single character is a name only after the sign
        return f"(?<=[@＠]){re.escape(name)}"
    if name.isascii():  # Al is not named in "final"
        return f"(?<![a-z]){re.escape(name)}(?![a-z])"
    return re.escape(name)
