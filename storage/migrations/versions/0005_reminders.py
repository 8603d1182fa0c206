"""Reminders that members have set."""

import sqlalchemy as sa
from alembic import op

from storage.tables.columns import BIG_INTEGER

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "reminders",
        sa.Column("id", BIG_INTEGER, autoincrement=True, nullable=False),
        sa.Column("group_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("creator", sa.Integer(), nullable=False),
        sa.Column("people", sa.JSON(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("repeat", sa.JSON(), nullable=True),
        sa.Column("next_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("reminders_by_number", "reminders", ["group_id", "number"], unique=True)
    op.create_index("reminders_by_time", "reminders", ["next_at"])
