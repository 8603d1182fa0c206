"""The usual ways to call somebody that a roster seldom lists: 景川, 小戴 and 戴医生 for 戴景川."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rules.checks.names import TITLES
from rules.members import Member, Naming, Roster
from rules.script import plain

_CALLED = re.compile(r"(?:^|(?<=[\s,。;!?请]))(?:([一-鿿]{2,3}?)(?=[\s,你您啊]|麻烦|辛苦|负责|牵头|$)|[一-鿿]{2})")
"""A given name may open any clause. A surname counts only in a call: elsewhere 陈总 may well be a customer."""


class Nicknames:
    def __init__(self, roster: Roster) -> None:
        bearers: dict[str, list[Member]] = defaultdict(list)
        for member in roster:
            if not member.left and re.fullmatch("[一-鿿]{2,3}", name := plain(member.name)):
                for form in {"小" + name[0], "老" + name[0], name[-2:], *(name[0] + title for title in TITLES)}:
                    bearers[form].append(member)
        self._members = {form: found[0] for form, found in bearers.items() if len(found) == 1}
        self._roster = roster

    def find(self, text: str) -> Iterator[Naming]:
        """The members whom plain text addresses by a name that fits nobody else."""
        for match in _CALLED.finditer(text):
            member = self._members.get(match[0])
            if member and (match[1] or member.name.endswith(match[0])) and not self._roster.called(match[0]):
                yield Naming((member,), *match.span(), at=False)
