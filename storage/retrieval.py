"""The queries behind a search. Each reads a bounded number of rows, however long the history is."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from sqlalchemy import BigInteger, bindparam, func, literal, select, union_all
from sqlmodel import col

from rules.ledger import Key, Kind, Status
from rules.messages import Message
from rules.tokens import tokens
from storage.database import Session, chunks
from storage.scope import Scope
from storage.search import MESSAGES
from storage.tables.columns import Instant
from storage.tables.ledger import ItemRow, StepRow
from storage.tables.messages import MessageLinkRow, MessageRow, Reader, Role

BEFORE = 3
AFTER = 4
MAX_REPLIES = 60

_SEQ, _TIME, _GROUP = col(MessageRow.seq), col(MessageRow.time), col(MessageRow.group_id)
_IS_TALK = col(MessageRow.hidden).is_(None) & (col(MessageRow.role) == Role.TALK)

_NEAR = select(_SEQ, _TIME).where(bindparam("group") == _GROUP, _IS_TALK)
_AT, _KEY = bindparam("time", type_=Instant()), bindparam("seq", type_=BigInteger())
_EARLIER = (
    _NEAR.where(_TIME <= _AT, (_TIME < _AT) | (_SEQ <= _KEY)).order_by(_TIME.desc(), _SEQ.desc()).limit(BEFORE + 1)
)
_LATER = _NEAR.where(_TIME >= _AT, (_TIME > _AT) | (_SEQ > _KEY)).order_by(_TIME, _SEQ).limit(AFTER)
_AROUND = union_all(select(_EARLIER.subquery()), select(_LATER.subquery())).order_by("time", "seq")


def size(session: Session, scope: Scope, most: int) -> int:
    """How many messages the group has, counted no further than `most`."""
    some = select(literal(1)).where(col(MessageRow.group_id) == scope.id).limit(most).subquery()
    return session.scalar(select(func.count()).select_from(some)) or 0


def ceiling(session: Session, scope: Scope, until: datetime) -> int | None:
    """The highest seq up to a past time, so that later talk cannot crowd a search. None if there is no later talk."""
    mine, moment = select(_SEQ).where(col(MessageRow.group_id) == scope.id), scope.instant(until)
    if session.scalar(mine.where(moment < _TIME).order_by(_TIME).offset(50).limit(1)) is None:
        return None
    # `+ 0` keeps the planner on the group's index, and off a walk down every group's messages.
    return session.scalar(mine.with_only_columns(func.max(_SEQ + 0)).where(moment >= _TIME)) or 0


def holding(session: Session, scope: Scope, needles: Sequence[str], limit: int, top: int | None) -> list[int]:
    """The newest messages, up to seq `top`, that have the tokens of all these strings."""
    return MESSAGES.holding(session, scope, [token for needle in needles for token in tokens(needle)], limit, top)


def around(session: Session, scope: Scope, message: Message) -> list[int]:
    """The stretch of talk that a message is in, in time order."""
    values = {"group": scope.id, "time": scope.instant(message.time), "seq": message.seq}
    return list(session.connection().scalars(_AROUND, values))


def replies(session: Session, scope: Scope, seqs: Collection[int]) -> list[int]:
    """The newest replies to these messages."""
    names = union_all(
        select(col(MessageRow.external_id)).where(_SEQ.in_(seqs)),
        select(col(MessageLinkRow.external_id)).where(col(MessageLinkRow.seq).in_(seqs)),
    )
    parent = col(MessageRow.reply_to)
    query = select(_SEQ).where(col(MessageRow.group_id) == scope.id, parent.in_(list(session.scalars(names))), _IS_TALK)
    return sorted(session.scalars(query))[-MAX_REPLIES:]


def unread(session: Session, scope: Scope, start: datetime, end: datetime, limit: int) -> list[int]:
    """The last messages of a period that nobody has read."""
    waiting = (col(MessageRow.reader) == Reader.NOBODY) & _TIME.between(scope.instant(start), scope.instant(end))
    query = select(_SEQ).where(col(MessageRow.group_id) == scope.id, waiting, _IS_TALK)
    return list(session.scalars(query.order_by(_TIME.desc()).limit(limit)))


def items_at(session: Session, scope: Scope, moments: Iterable[datetime]) -> set[Key]:
    """The items that messages of these times made or changed."""
    query = select(col(StepRow.kind), col(StepRow.number)).where(col(StepRow.group_id) == scope.id)
    return {
        Key(Kind(kind), number)
        for chunk in chunks(list({scope.instant(moment) for moment in moments}))
        for kind, number in session.execute(query.where(col(StepRow.time).in_(chunk)))
    }


def wordings(session: Session, scope: Scope, limit: int) -> dict[Key, str]:
    """The wording of the items touched last."""
    query = select(col(ItemRow.kind), col(ItemRow.number), col(ItemRow.text)).where(col(ItemRow.group_id) == scope.id)
    rows = session.connection().execute(query.order_by(col(ItemRow.touched).desc()).limit(limit))
    return {Key(Kind(kind), number): text for kind, number, text in rows}


def item_keys(
    session: Session,
    scope: Scope,
    kind: Kind,
    status: Status,
    now: datetime,
    *,
    owners: Collection[int] | None = None,
    since: datetime | None = None,
) -> set[Key]:
    """The items that may have been in this state at `now`: those that are, and those that have changed since."""
    query = select(col(ItemRow.number)).where(col(ItemRow.group_id) == scope.id)
    touched, kinds = col(ItemRow.touched), col(ItemRow.kind)
    fitting = query.where(kinds == kind, col(ItemRow.status) == status)
    if owners is not None:
        fitting = fitting.where(col(ItemRow.owner).in_(owners))
    if since is not None:
        fitting = fitting.where(touched >= scope.instant(since))
    changed = query.add_columns(kinds).where(touched > scope.instant(now))
    numbers = {*session.scalars(fitting), *(number for number, its in session.execute(changed) if its == kind)}
    return {Key(kind, number) for number in numbers}
