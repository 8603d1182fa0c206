"""Recognising, with one query for many groups, the usual message: a new one from a regular sender.

`arrivals` and `members.People` settle the rest, with several queries for each group.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import JSON, Executable, bindparam, case, column, func, select
from sqlalchemy.dialects.postgresql import JSONB
from sqlmodel import col

from storage.database import Session, is_postgres
from storage.tables.groups import MemberLinkRow, MemberRow
from storage.tables.messages import MessageLinkRow, MessageRow


class Claim(NamedTuple):
    """What a message says of itself."""

    group_id: str
    source: str
    external_id: str
    digest: str
    platform: str
    name: str
    sender_id: str | None


class Sender(NamedTuple):
    id: int
    name: str


def of_new(session: Session, claims: Sequence[Claim], start: datetime, end: datetime) -> dict[Claim, Sender]:
    """The members whom `People.identify` would give while changing nothing.

    A claim is left out if that is not plain, if its id is known, or if another source brought its words in the period.
    """
    # The databases do not fold case as Python does.
    asked = [claim for claim in claims if claim.sender_id or claim.name.lower() == claim.name.upper()]
    if not asked:
        return {}
    session.flush()
    values = {"claims": [(*claim, place) for place, claim in enumerate(asked)], "start": start, "end": end}
    return {
        asked[place]: Sender(member_id, name)
        for place, member_id, name, aliases in session.connection().execute(_query(is_postgres(session)), values)
        if asked[place].name in (name, asked[place].sender_id, *aliases)
    }


@cache
def _query(postgres: bool) -> Executable:
    """Each claim is looked up by subqueries of its own, since a planner may answer a join by reading a whole table."""
    elements = func.jsonb_array_elements if postgres else func.json_each
    claims = elements(bindparam("claims", type_=JSONB() if postgres else JSON())).table_valued(column("value", JSON))
    fields = [claims.c.value[place].as_string() for place in range(len(Claim._fields))]
    group, source, external_id, digest, platform, name, sender_id = fields

    def first(wanted: Any, *conditions: Any, order: Sequence[Any] = ()) -> Any:
        query = select(wanted).where(wanted.table.c.group_id == group, *conditions).order_by(*order).limit(1)
        return query.correlate(claims).scalar_subquery()

    link = col(MemberLinkRow.external_id)
    author = case(
        (
            sender_id.is_not(None),
            first(
                col(MemberLinkRow.member_id),
                link.in_([sender_id, platform + ":" + sender_id]),
                order=[func.length(link).desc()],
            ),
        ),
        (
            first(link, func.replace(link, name, "") != link).is_(None),  # otherwise the name may be an id
            first(col(MemberRow.id), col(MemberRow.name) == name, order=[col(MemberRow.left), col(MemberRow.id)]),
        ),
    )
    same = [
        first(col(table.seq), col(table.external_id) == external_id, col(table.source) == source)
        for table in (MessageRow, MessageLinkRow)
    ]
    alike = first(
        col(MessageRow.seq),
        col(MessageRow.digest) == digest,
        col(MessageRow.time).between(bindparam("start"), bindparam("end")),
        col(MessageRow.source) != source,
    )
    place = claims.c.value[len(fields)].as_integer()
    return (
        select(place, col(MemberRow.id), col(MemberRow.name), col(MemberRow.aliases))
        .join_from(claims, MemberRow, col(MemberRow.id) == author)
        .where(func.coalesce(*same, alike).is_(None))
    )
