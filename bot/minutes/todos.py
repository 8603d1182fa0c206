"""A group's todos as a list, for exports and the API."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bot.errors import UserError
from bot.groups import Group
from rules.ledger import Item, Kind, Status
from rules.members import Roster
from storage import ledger, members
from storage.database import Session

Which = Literal["open", "overdue", "done", "cancelled", "all"]
MAX_TODOS = 20_000


@dataclass(frozen=True)
class Todos:
    items: list[Item]
    roster: Roster


def todos(session: Session, group: Group, now: datetime, which: Which = "all", owner: str | None = None) -> Todos:
    """The newest todos that have been read so far, by number."""
    roster = members.roster(session, group)
    owners = {member.id for member in roster.called(owner)} if owner else None
    if owners == set():
        raise UserError(f"The group has no member called {owner!r}")
    status = None if which == "all" else Status.OPEN if which == "overdue" else Status(which)
    keys = ledger.texts(session, group, Kind.TODO, MAX_TODOS, status)
    items = [
        item
        for item in ledger.items(session, group, keys, now).values()
        if (item.status is status if status else item.status is not Status.WITHDRAWN)
        and (which != "overdue" or item.overdue(now))
        and (owners is None or item.owner in owners)
    ]
    return Todos(items, roster)
