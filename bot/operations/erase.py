"""Erasing a group or a member at the administrator's wish."""

from dataclasses import dataclass
from typing import Any

from bot import groups
from bot.app import App
from bot.errors import UserError
from bot.groups import Group
from bot.groups.config import GroupConfig, MemberConfig
from bot.meaning import indexing
from rules.ledger import Kind, Status
from rules.members import Member
from storage import ledger, members
from storage.erasure import group as group_erasure
from storage.erasure import leftovers
from storage.erasure import member as member_erasure
from storage.erasure.member import Traces


@dataclass(frozen=True)
class Loss:
    """What erasing a member would take."""

    messages: int
    items: int
    open_todos: list[int]
    """The numbers of those among the items."""


def count_messages(app: App, group: Group) -> int:
    with app.db.read() as session:
        return group_erasure.count_messages(session, group)


def erase_group(app: App, group: Group) -> None:
    group_erasure.erase(app.db, group, group.name)
    indexing.sweep(app)
    shred(app)


def find_member(app: App, group: Group, name: str) -> Member:
    """By platform id, name or alias, whether or not they have left."""
    wanted = name.strip().lstrip("@")
    with app.db.read() as session:
        roster, ids = members.roster(session, group), member_erasure.ids_by_member(session, group)
    found = [member for member in roster if wanted in ids.get(member.id, ())]
    found = found or [member for member in roster if wanted.lower() in map(str.lower, member.names)]
    if len(found) == 1:
        return found[0]
    listing = f"`guanjia groups members {group.id}`"
    if found:
        raise UserError(f"{len(found)} members of {group.id} are called {wanted}. Give an id, as {listing} shows it.")
    raise UserError(f"{group.id} has no member {wanted!r}. {listing} shows those there are.")


def loss(app: App, group: Group, member: Member) -> Loss:
    with app.db.read() as session:
        items = ledger.items(session, group, member_erasure.items_of(session, group, member)).values()
        said = group_erasure.count_messages(session, group, member.id)
    still_open = [item.number for item in items if item.kind is Kind.TODO and item.status is Status.OPEN]
    return Loss(said, len(items), still_open)


def erase_member(app: App, group: Group, member: Member) -> None:
    with app.db.read() as session:
        traces = Traces.of(session, group, member)
    config = _without(groups.load(app, group.id).config, traces)
    try:
        member_erasure.erase(app.db, group, traces, app.clock(), config)
    except member_erasure.BusyError:
        raise UserError("The service is working on this group, so the erasure is unfinished. Run it again.") from None
    indexing.sweep(app)
    shred(app)


def _without(config: GroupConfig, traces: Traces) -> dict[str, Any]:
    def is_them(entry: MemberConfig) -> bool:
        return not traces.ids.isdisjoint(entry.id) if entry.id else entry.name.lower() in traces.names

    rest = [entry for entry in config.members if not is_them(entry)]
    names = {name for entry in rest for name in (entry.name, *entry.aliases)}
    changes = {
        "members": rest,
        "admins": [name for name in config.admins if name in names],
        "glossary": [term for term in config.glossary if term.lower() not in traces.names],
    }
    return config.model_copy(update=changes).stored()


def shred(app: App) -> None:
    if cause := leftovers.shred(app.db):
        raise UserError(
            f"The rows are erased, but their bytes may remain in the database file: {cause}. "
            "Run `guanjia erase leftovers` once that has passed."
        )
