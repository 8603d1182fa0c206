"""The index by which a search finds the replies to a message, however much later they came."""

from sqlalchemy import Index, column
from sqlmodel import col

from storage.tables.messages import MessageRow

_REPLY = column("reply_to").is_not(None)

BY_PARENT = Index(
    "messages_by_parent",
    col(MessageRow.group_id),
    col(MessageRow.reply_to),
    sqlite_where=_REPLY,
    postgresql_where=_REPLY,
)
