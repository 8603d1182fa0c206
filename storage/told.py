"""Messages that reach a bot which cannot read its group: told, quoted or pasted."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import select, update
from sqlmodel import col

from storage import groups, hiding
from storage.arrivals import digest
from storage.database import Session, chunks
from storage.scope import Scope
from storage.tables.messages import MessageRow, Role

_SEQ, _TIME = col(MessageRow.seq), col(MessageRow.time)


def make_talk(session: Session, scope: Scope, seq: int, text: str) -> None:
    """Turn a request into talk with this text. Its digest stays, so that another source's copy is still its twin."""
    groups.get(session, scope.id, lock=True)
    request = (col(MessageRow.group_id) == scope.id) & (seq == _SEQ) & (col(MessageRow.role) == Role.REQUEST)
    statement = update(MessageRow).where(request, col(MessageRow.hidden).is_(None)).values(text=text)
    if session.connection().execute(statement).rowcount:
        hiding.set_role(session, scope, seq, Role.TALK)


def with_words(
    session: Session, scope: Scope, texts: Collection[str], start: datetime, end: datetime
) -> dict[int, datetime]:
    """By seq, the times of a period's talk that arrived as one of these texts."""
    query = select(_SEQ, _TIME).where(
        col(MessageRow.group_id) == scope.id,
        _TIME.between(scope.instant(start), scope.instant(end)),
        col(MessageRow.role) == Role.TALK,
        col(MessageRow.hidden).is_(None),
    )
    return {
        seq: scope.local(time)
        for chunk in chunks(list({digest(text) for text in texts}))
        for seq, time in session.execute(query.where(col(MessageRow.digest).in_(chunk)))
    }
