"""The queries behind a search. Each reads a bounded number of rows, however long the history is."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from sqlalchemy import BigInteger, DateTime, bindparam, func, literal, select, union_all
from sqlmodel import col

from rules.ledger import IDLE_AFTER, IDLE_PAST_DUE, Key, Kind, Status
from rules.messages import Message
from rules.tokens import tokens
from storage.database import Session, chunks
from storage.ledger import key_of
from storage.prepared import END, GROUP, LIMIT, START, fetch, listed
from storage.scope import Scope
from storage.search import MESSAGES
from storage.tables.ledger import ItemRow, StepRow
from storage.tables.messages import MessageLinkRow, MessageRow, Reader, Role

BEFORE = 3
AFTER = 4
MAX_REPLIES = 60

_SEQ, _TIME = col(MessageRow.seq), col(MessageRow.time)
_SEQS = select(_SEQ).where(col(MessageRow.group_id) == GROUP)
_TALK = _SEQS.where(col(MessageRow.hidden).is_(None), col(MessageRow.role) == Role.TALK)

_SOME = _SEQS.with_only_columns(literal(1), maintain_column_froms=True).limit(LIMIT).subquery()
_SIZE = select(func.count()).select_from(_SOME)
_LATER_TALK = _SEQS.where(_TIME > END).order_by(_TIME).offset(50).limit(1)
# `+ 0` keeps the planner on the group's index, and off a walk down every group's messages.
_CEILING = _SEQS.with_only_columns(func.max(_SEQ + 0)).where(_TIME <= END)

_NEAR, _KEY = _TALK.add_columns(_TIME), bindparam("seq", type_=BigInteger())
_EARLIER = (
    _NEAR.where(_TIME <= START, (_TIME < START) | (_SEQ <= _KEY)).order_by(_TIME.desc(), _SEQ.desc()).limit(BEFORE + 1)
)
_LATER = _NEAR.where(_TIME >= START, (_TIME > START) | (_SEQ > _KEY)).order_by(_TIME, _SEQ).limit(AFTER)
_AROUND = union_all(select(_EARLIER.subquery()), select(_LATER.subquery())).order_by("time", "seq")

_NAMES = union_all(
    *(select(col(row.external_id)).where(col(row.seq).in_(listed("seqs"))) for row in (MessageRow, MessageLinkRow))
)
_REPLIES = _TALK.where(col(MessageRow.reply_to).in_(listed("names")))
_WAITING = _TALK.where(col(MessageRow.reader) == Reader.NOBODY, _TIME.between(START, END))
_UNREAD = _WAITING.order_by(_TIME.desc(), _SEQ.desc()).limit(LIMIT)

_STEPPED = select(col(StepRow.kind), col(StepRow.number)).where(
    col(StepRow.group_id) == GROUP, col(StepRow.time).in_(listed("times"))
)
_KIND, _NUMBER, _TOUCHED, _DUE = col(ItemRow.kind), col(ItemRow.number), col(ItemRow.touched), col(ItemRow.due)
_KEYS = select(_KIND, _NUMBER).where(col(ItemRow.group_id) == GROUP)
_WORDINGS = _KEYS.add_columns(col(ItemRow.text)).order_by(_TOUCHED.desc()).limit(LIMIT)
_CHANGED = _KEYS.where(_TOUCHED > END)
_TODOS = _KEYS.with_only_columns(_NUMBER).where(_KIND == Kind.TODO, col(ItemRow.status) == bindparam("status"))
_OWNED = col(ItemRow.owner).in_(listed("owners"))
_DORMANT = (_TOUCHED < START) & (_DUE.is_(None) | (bindparam("stale", type_=DateTime()) > _DUE))
_SETTLED = _TODOS.where(_TOUCHED <= END)
_FIRST = _SETTLED.order_by(_DORMANT, _DUE.nulls_last(), _NUMBER).limit(LIMIT)
_COUNT = _SETTLED.with_only_columns(func.count())
_ANYONES, _THEIRS = (_FIRST, _COUNT), (_FIRST.where(_OWNED), _COUNT.where(_OWNED))


def size(session: Session, scope: Scope, most: int) -> int:
    """How many messages the group has, counted no further than `most`."""
    return int(fetch(session, scope, _SIZE, limit=most)[0][0])


def ceiling(session: Session, scope: Scope, until: datetime) -> int | None:
    """The highest seq up to a past time, so that later talk cannot crowd a search. None if there is no later talk."""
    if not fetch(session, scope, _LATER_TALK, end=until):
        return None
    return fetch(session, scope, _CEILING, end=until)[0][0] or 0


def holding(session: Session, scope: Scope, needles: Sequence[str], limit: int, top: int | None) -> list[int]:
    """The newest messages, up to seq `top`, that have the tokens of all these strings."""
    return MESSAGES.holding(session, scope, [token for needle in needles for token in tokens(needle)], limit, top)


def around(session: Session, scope: Scope, message: Message) -> list[int]:
    """The stretch of talk that a message is in, in time order."""
    return [seq for seq, _ in fetch(session, scope, _AROUND, message.time, seq=message.seq)]


def replies(session: Session, scope: Scope, seqs: Collection[int]) -> list[int]:
    """The newest replies to these messages."""
    names = [name for (name,) in fetch(session, scope, _NAMES, seqs=list(seqs))]
    return sorted(seq for (seq,) in fetch(session, scope, _REPLIES, names=names))[-MAX_REPLIES:]


def unread(session: Session, scope: Scope, start: datetime, end: datetime, limit: int) -> list[int]:
    """The last messages of a period that nobody has read, in time order."""
    return [seq for (seq,) in reversed(fetch(session, scope, _UNREAD, start, end, limit=limit))]


def items_at(session: Session, scope: Scope, moments: Iterable[datetime]) -> set[Key]:
    """The items that messages of these times made or changed."""
    return {
        key_of(kind, number)
        for chunk in chunks(list({scope.instant(moment) for moment in moments}))
        for kind, number in fetch(session, scope, _STEPPED, times=chunk)
    }


def wordings(session: Session, scope: Scope, limit: int) -> dict[Key, str]:
    """The wording of the items touched last."""
    return {key_of(kind, number): text for kind, number, text in fetch(session, scope, _WORDINGS, limit=limit)}


def todo_keys(
    session: Session,
    scope: Scope,
    status: Status,
    now: datetime,
    *,
    owners: Collection[int] | None = None,
    since: datetime | None = None,
    due_by: datetime | None = None,
) -> set[Key]:
    """The todos that may have been in this state at `now`: those that are, and those that have changed since."""
    query = _TODOS if owners is None else _TODOS.where(_OWNED)
    if since:
        query = query.where(_TOUCHED >= START)
    if due_by:
        query = query.where(due_by >= _DUE)
    rows = fetch(session, scope, query, since, status=status, owners=list(owners or ()))
    return {Key(Kind.TODO, number) for (number,) in rows} | _changed_todos(session, scope, now)


def first_todo_keys(
    session: Session, scope: Scope, now: datetime, owners: Collection[int] | None, limit: int
) -> tuple[set[Key], int]:
    """The todos that may have been among the first so many open ones at `now`, and how many more were open.

    They come by deadline and then by number, with the dormant last.
    """
    first, count = _ANYONES if owners is None else _THEIRS
    values = {"status": Status.OPEN, "owners": list(owners or ()), "stale": now - IDLE_PAST_DUE, "limit": limit}
    keys = {Key(Kind.TODO, number) for (number,) in fetch(session, scope, first, now - IDLE_AFTER, now, **values)}
    more = fetch(session, scope, count, None, now, **values)[0][0] - limit if len(keys) == limit else 0
    return keys | _changed_todos(session, scope, now), max(0, more)


def _changed_todos(session: Session, scope: Scope, now: datetime) -> set[Key]:
    """The index knows only their present state, so it takes their steps to tell how they stood at `now`."""
    return {Key(Kind.TODO, number) for kind, number in fetch(session, scope, _CHANGED, end=now) if kind == Kind.TODO}
