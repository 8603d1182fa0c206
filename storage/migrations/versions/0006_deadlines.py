"""The deadlines of open todos in the index, so that lists and posts can choose and count without folding them all."""

from datetime import date, time

import sqlalchemy as sa
from alembic import op

from rules.ledger import Action, Due, Key, Kind, Origin, Step, fold

revision = "0006"
down_revision = "0005"

_COUNTING_STEPS = sa.text(
    "SELECT steps.number, action, time, evidence, origin, steps.due, doubtful FROM items JOIN steps"
    " USING (group_id, kind, number)"
    " WHERE group_id = :group AND kind = 'todo' AND status = 'open' AND NOT superseded ORDER BY id"
).columns(time=sa.DateTime(), evidence=sa.JSON(), due=sa.JSON(), doubtful=sa.Boolean())
_HIDDEN = sa.text("SELECT seq FROM messages WHERE group_id = :group AND hidden IS NOT NULL")
_SET = sa.text("UPDATE items SET due = :due WHERE group_id = :group AND kind = 'todo' AND number = :number").bindparams(
    sa.bindparam("due", type_=sa.DateTime())
)


def upgrade() -> None:
    op.add_column("items", sa.Column("due", sa.DateTime(), nullable=True))
    connection = op.get_bind()
    for group in connection.scalars(sa.text("SELECT id FROM groups")).all():
        if rows := _deadlines(connection, group):
            connection.execute(_SET, rows)


def _deadlines(connection: sa.Connection, group: str) -> list[dict[str, object]]:
    hidden = set(connection.scalars(_HIDDEN, {"group": group}))
    stored = connection.execute(_COUNTING_STEPS, {"group": group})
    steps = [
        Step(Key(Kind.TODO, number), Action(action), moment, (), Origin(origin), due=_due(due), doubtful=doubtful)
        for number, action, moment, evidence, origin, due, doubtful in stored
        if hidden.isdisjoint(evidence[:1])
    ]
    return [{"group": group, "number": item.number, "due": item.due.limit} for item in fold(steps).values() if item.due]


def _due(stored: dict[str, str] | None) -> Due | None:
    if not stored or not stored["when"]:
        return None
    day, _, at = stored["when"].partition("T")
    return Due("", date.fromisoformat(day), time.fromisoformat(at) if at else None)
