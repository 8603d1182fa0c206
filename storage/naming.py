"""Naming members who were first known by their platform id alone."""

from collections.abc import Collection, Mapping

from sqlalchemy import select, update
from sqlmodel import col

from storage import ledger
from storage.database import Session
from storage.members import CONFIGURED, People
from storage.scope import Scope
from storage.tables.documents import DocumentRow
from storage.tables.groups import MemberLinkRow, MemberRow
from storage.tables.ledger import ItemRow, StepRow
from storage.tables.messages import MessageRow
from storage.tables.reminders import ReminderRow

_REFERENCES = (
    (MessageRow, "author"),
    (StepRow, "by"),
    (StepRow, "owner"),
    (ItemRow, "owner"),
    (ReminderRow, "creator"),
    (DocumentRow, "uploader"),
    (MemberLinkRow, "member_id"),
)


def accounts(session: Session, scope: Scope, ids: Collection[str] | None = None) -> dict[str, MemberRow]:
    """By platform id, the members that have one, or one of these. A member with no name yet is called by the id."""
    query = (
        select(col(MemberLinkRow.external_id), MemberRow)
        .join(MemberRow, col(MemberRow.id) == MemberLinkRow.member_id)
        .where(col(MemberLinkRow.group_id) == scope.id)
    )
    if ids is not None:
        query = query.where(col(MemberLinkRow.external_id).in_(ids))
    return dict(session.execute(query).all())


def learn(session: Session, scope: Scope, platform: str, names: Mapping[str, str]) -> None:
    """Record the name behind each id, also on what that id has said so far. The caller holds the group's lock."""
    known = accounts(session, scope, list(names)) if names else {}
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
    namesake = People(session, scope, platform).find(name)
    if namesake is None or _has_account(session, scope, platform, namesake):
        return
    for table, column in _REFERENCES:
        theirs = (col(table.group_id) == scope.id) & (getattr(table, column) == nameless.id)
        session.execute(update(table).where(theirs).values({column: namesake.id}))
    for reminder in session.scalars(select(ReminderRow).where(col(ReminderRow.group_id) == scope.id)):
        reminder.people = [namesake.id if person == nameless.id else person for person in reminder.people]
    session.delete(nameless)
    session.flush()
    ledger.advance(session, scope)


def _has_account(session: Session, scope: Scope, platform: str, member: MemberRow) -> bool:
    query = select(col(MemberLinkRow.external_id)).where(
        col(MemberLinkRow.group_id) == scope.id,
        col(MemberLinkRow.member_id) == member.id,
        col(MemberLinkRow.platform).in_((CONFIGURED, platform)),
    )
    return session.scalar(query.limit(1)) is not None
