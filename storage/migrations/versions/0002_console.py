"""The console's administrators and their sign-ins."""

import sqlalchemy as sa
from alembic import op

from storage.tables.columns import BIG_INTEGER

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "administrators",
        sa.Column("id", BIG_INTEGER, autoincrement=True, nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("administrators_by_name", "administrators", ["name"], unique=True)
    op.create_table(
        "sign_ins",
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("administrator_id", BIG_INTEGER, nullable=False),
        sa.Column("expires", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["administrator_id"], ["administrators.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("token_hash"),
    )
