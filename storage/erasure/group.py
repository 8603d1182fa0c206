"""Erasing a group."""

from sqlalchemy import delete, func, select
from sqlmodel import col

from storage import groups, indexes, retention
from storage.database import Database, Session
from storage.erasure import leftovers
from storage.scope import Scope
from storage.tables.documents import DocumentRow, PassageRow
from storage.tables.groups import GroupRow
from storage.tables.messages import MessageRow


def count_messages(session: Session, scope: Scope, author: int | None = None) -> int:
    query = select(func.count()).where(col(MessageRow.group_id) == scope.id, col(MessageRow.author) != 0)
    return session.scalar(query.where(col(MessageRow.author) == author) if author else query) or 0


def erase(database: Database, scope: Scope, name: str) -> None:
    """Messages go in batches, so that other groups are served meanwhile. If it is interrupted, run it again."""
    while True:
        with database.write() as session:
            groups.get(session, scope.id, lock=True)
            if not retention.expire_messages(session, scope, None):
                _erase_the_rest(session, scope, name)
                return


def _erase_the_rest(session: Session, scope: Scope, name: str) -> None:
    passages = select(col(PassageRow.id)).join(DocumentRow).where(col(DocumentRow.group_id) == scope.id)
    indexes.forget_passages(session, session.scalars(passages).all())
    chats = [link.external_id for link in groups.links(session, group_id=scope.id)]
    leftovers.drop_ungrouped(
        session, lambda text: leftovers.holds_id(text, chats), lambda text: name != scope.id and name in text
    )
    session.connection().execute(delete(GroupRow).where(col(GroupRow.id) == scope.id))
