"""Reconciling what two sources say of one chat: its id, its members' ids, and the wording of a message."""

from datetime import datetime

from sqlalchemy import ColumnElement, delete, select
from sqlmodel import col

from storage import groups, hiding, naming
from storage.arrivals import TWIN_WINDOW, Source, digest
from storage.database import Session
from storage.scope import Scope
from storage.tables.groups import GroupLinkRow, MemberLinkRow, MemberRow
from storage.tables.messages import MessageRow, Role


def unlink(session: Session, source: str, external_id: str) -> bool:
    """Whether the chat was linked to a group."""
    named = (col(GroupLinkRow.source) == source) & (col(GroupLinkRow.external_id) == external_id)
    return session.connection().execute(delete(GroupLinkRow).where(named)).rowcount > 0


def heard(session: Session, source: Source, text: str, time: datetime, group_id: str | None = None) -> bool:
    """Whether the source brought these words at about this time, to this group or to any of its groups."""
    fed = select(col(GroupLinkRow.group_id)).where(col(GroupLinkRow.source) == source.name)
    within = col(MessageRow.group_id) == group_id if group_id else col(MessageRow.group_id).in_(fed)
    return session.scalar(select(col(MessageRow.seq)).where(within, _alike(source, text, time)).limit(1)) is not None


def reword_as_request(session: Session, scope: Scope, source: Source, time: datetime, old: str, new: str) -> None:
    """What the source stored as talk has turned out to be said to the bot, and takes a request's wording."""
    query = select(MessageRow).where(col(MessageRow.group_id) == scope.id, _alike(source, old, time))
    for row in session.scalars(query.where(col(MessageRow.hidden).is_(None))).all():
        row.text, row.digest = new, digest(new)
        hiding.set_role(session, scope, row.seq, Role.REQUEST)


def _alike(source: Source, text: str, time: datetime) -> ColumnElement[bool]:
    near = col(MessageRow.time).between(time - TWIN_WINDOW, time + TWIN_WINDOW)
    return (col(MessageRow.digest) == digest(text)) & near & (col(MessageRow.source) == source.name)


def change_account(session: Session, platform: str, old: str, new: str) -> None:
    """Whoever was known by one id is known by another from now on. Where each id has a member, they become one."""
    query = select(MemberLinkRow).where(col(MemberLinkRow.external_id).in_((old, f"{platform}:{old}")))
    for link in session.scalars(query.order_by(col(MemberLinkRow.group_id))).all():
        groups.get(session, link.group_id, lock=True)
        written = session.get(MemberLinkRow, (link.group_id, f"{platform}:{new}"))
        other = written or session.get(MemberLinkRow, (link.group_id, new))
        if other is None:
            session.add(
                MemberLinkRow(group_id=link.group_id, external_id=new, platform=platform, member_id=link.member_id)
            )
        elif other.member_id != link.member_id:
            pair = (session.get_one(MemberRow, other.member_id), session.get_one(MemberRow, link.member_id))
            naming.merge(session, *sorted(pair, key=lambda member: not member.configured))
        if link.platform == platform:  # an id that an administrator wrote down stays
            session.delete(link)
    session.flush()
