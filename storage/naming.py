"""Naming members who were first known by their platform id alone, and making one member of two."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import select, update
from sqlmodel import col

from storage import members
from storage.database import Session
from storage.members import People
from storage.scope import Scope
from storage.tables.documents import DocumentRow
from storage.tables.groups import GroupRow, MemberLinkRow, MemberRow
from storage.tables.ledger import ItemRow, StepRow
from storage.tables.messages import MessageRow
from storage.tables.reminders import ReminderRow

MEMBER_COLUMNS: tuple[tuple[Any, str], ...] = (
    (MemberLinkRow, "member_id"),
    (MessageRow, "author"),
    (StepRow, "by"),
    (StepRow, "owner"),
    (ItemRow, "owner"),
    (ReminderRow, "creator"),
    (DocumentRow, "uploader"),
)
MEMBER_LISTS: tuple[tuple[Any, str], ...] = ((MessageRow, "mentions"), (ReminderRow, "people"))


def learn(session: Session, scope: Scope, platform: str, names: Mapping[str, str]) -> None:
    """Record the name behind each id, also on what that id has said so far. The caller holds the group's lock."""
    known = members.by_id(session, scope, platform, list(names)) if names else {}
    news = {key: name for key, name in names.items() if key not in known or known[key].name != name}
    if not news:
        return
    for key, name in news.items():
        if key in known and known[key].name == key:
            _name(session, scope, platform, known[key], name)
    people = People(session, scope, platform)
    for key, name in news.items():
        people.identify(name, key)
    session.flush()


def _name(session: Session, scope: Scope, platform: str, nameless: MemberRow, name: str) -> None:
    """The roster may hold this person already, from the configuration or an import. Then the two become one."""
    said = (col(MessageRow.group_id) == scope.id) & (col(MessageRow.author) == nameless.id)
    session.execute(update(MessageRow).where(said).values(sender=name))
    if namesake := People(session, scope, platform).without_account(name):
        merge(session, namesake, nameless)


def merge(session: Session, kept: MemberRow, dropped: MemberRow) -> None:
    """Whatever referred to one member of a group refers to the other. The caller holds the group's lock."""
    for table, name in MEMBER_COLUMNS:
        theirs = (col(table.group_id) == kept.group_id) & (getattr(table, name) == dropped.id)
        session.execute(update(table).where(theirs).values({name: kept.id}))
    for table, name in MEMBER_LISTS:
        query = select(table).where(col(table.group_id) == kept.group_id, getattr(table, name).is_not(None))
        for row in session.scalars(query):
            if dropped.id in (people := getattr(row, name)):
                setattr(row, name, list(dict.fromkeys(kept.id if one == dropped.id else one for one in people)))
    session.delete(dropped)
    session.flush()
    moved = col(GroupRow.ledger_version) + 1  # a reading under way must start again
    session.execute(update(GroupRow).where(col(GroupRow.id) == kept.group_id).values(ledger_version=moved))
