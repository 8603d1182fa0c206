"""Reference documents and their passages."""

import sqlalchemy as sa
from alembic import op

from storage.migrations.indexes import create_text_index
from storage.tables.columns import BIG_INTEGER

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("id", BIG_INTEGER, autoincrement=True, nullable=False),
        sa.Column("group_id", sa.Text(), nullable=True),
        sa.Column("shelf", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("uploader", sa.Integer(), nullable=True),
        sa.Column("added", sa.DateTime(), nullable=False),
        sa.Column("contract", sa.Boolean(), nullable=False),
        sa.Column("passages", sa.Integer(), nullable=False),
        sa.Column("blocks", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("documents_by_name", "documents", ["shelf", "name"], unique=True)
    op.create_table(
        "passages",
        sa.Column("id", BIG_INTEGER, autoincrement=True, nullable=False),
        sa.Column("document_id", BIG_INTEGER, nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.Column("section", sa.String(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=True),
        sa.Column("sheet", sa.String(), nullable=True),
        sa.Column("context", sa.String(), nullable=False),
        sa.Column("row", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["documents.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("passages_by_document", "passages", ["document_id"], unique=False)
    create_text_index("passage_search")
