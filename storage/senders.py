"""Knowing a regular sender with one query, whatever the size of the group. `members.People` settles the rest."""

from typing import NamedTuple

from sqlalchemy import Text, bindparam, func, select
from sqlmodel import col

from storage.database import Session
from storage.scope import Scope
from storage.tables.groups import MemberLinkRow, MemberRow

_LINK, _GROUP = col(MemberLinkRow.external_id), bindparam("group", type_=Text())
_MEMBER = select(col(MemberRow.id), col(MemberRow.name), col(MemberRow.aliases)).limit(1)
_BY_ID = (
    _MEMBER.join(MemberLinkRow, col(MemberLinkRow.member_id) == MemberRow.id)
    .where(col(MemberLinkRow.group_id) == _GROUP, _LINK.in_([bindparam("bare"), bindparam("prefixed")]))
    .order_by(func.length(_LINK).desc())
)
_MAY_BE_AN_ID = select(_LINK).where(
    col(MemberLinkRow.group_id) == _GROUP, func.replace(_LINK, bindparam("name"), "") != _LINK
)
_BY_NAME = _MEMBER.where(
    col(MemberRow.group_id) == _GROUP, col(MemberRow.name) == bindparam("name"), ~_MAY_BE_AN_ID.exists()
).order_by(col(MemberRow.left), col(MemberRow.id))


class Sender(NamedTuple):
    id: int
    name: str


def familiar(session: Session, scope: Scope, platform: str, name: str, external_id: str | None) -> Sender | None:
    """The member whom `People.identify` would give while changing nothing, or None if that is not plain."""
    if external_id:
        query, values = _BY_ID, {"bare": external_id, "prefixed": f"{platform}:{external_id}"}
    elif name.lower() == name.upper():  # the databases do not fold case as Python does
        query, values = _BY_NAME, {"name": name}
    else:
        return None
    session.flush()
    row = session.connection().execute(query, values | {"group": scope.id}).first()
    return Sender(row.id, row.name) if row and name in (row.name, external_id, *row.aliases) else None
