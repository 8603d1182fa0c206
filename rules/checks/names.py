"""The ways in which colleagues may name a member, beyond the configured aliases."""

from dataclasses import replace
from functools import lru_cache

from rules.members import Member, Roster
from rules.script import plain

_TITLES = ("总", "工", "姐", "哥", "经理", "老师", "主任", "师傅")


@lru_cache(maxsize=8)
def loosely(roster: Roster) -> Roster:
    """The same members, also known as 建国, 老王 or 王总 in plain form. A guess never takes somebody's real name."""
    taken = {plain(name) for member in roster for name in member.names}
    return Roster(
        replace(member, aliases=(*map(plain, member.names), *(name for name in _guesses(member) if name not in taken)))
        for member in roster
    )


def _guesses(member: Member) -> list[str]:
    name = plain(member.name)
    if not 2 <= len(name) <= 3 or not all("\u3400" <= char <= "\u9fff" for char in name):
        return []
    surname, given = name[0], name[1:]
    familiar = [f"小{surname}", f"老{surname}", f"阿{name[-1]}", f"{name[-1]}哥", f"{name[-1]}姐"]
    return [*familiar, *(surname + title for title in _TITLES), *([given] if len(given) == 2 else [])]
