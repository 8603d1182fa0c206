"""Find the replies to a message."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    reply = sa.column("reply_to").is_not(None)
    op.create_index(
        "messages_by_parent", "messages", ["group_id", "reply_to"], sqlite_where=reply, postgresql_where=reply
    )
