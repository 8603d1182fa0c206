"""The people whom a note or a reminder begins with."""

import re

from rules.members import Member, Roster
from rules.script import plain

_AND = re.compile(" ?(?:[和跟与及、,]|还有)? ?")
_ME = re.compile("我(?:自己)?(?![们司方的])")


def leading_people(text: str, roster: Roster, speaker: Member) -> tuple[list[tuple[Member, ...]], str]:
    """For each name at the start of the text, the members who go by it; and the rest of the text."""
    said, namings = plain(text), {naming.start: naming for naming in roster.find(text)}
    people: list[tuple[Member, ...]] = []
    position = end = 0
    while True:
        if naming := namings.get(position):
            people.append(naming.members)
            end = naming.end
        elif me := _ME.match(said, position):
            people.append((speaker,))
            end = me.end()
        else:
            return people, text[end:]
        joint = _AND.match(said, end)
        position = joint.end() if joint else end
