from sqlalchemy import JSON, Integer

from bot.commands.edits import Actor, add_todo
from storage import members, messages, naming, reminders
from storage.tables import metadata
from tests.bot.commands.support import item, member, tell
from tests.support import ON_BOTH, make_group, say

NO_MEMBER_IDS = {
    "documents": "passages blocks",
    "groups": "config home ledger_version",
    "items": "number",
    "jobs": "payload attempts",
    "members": "aliases",
    "messages": "quote",
    "passages": "page",
    "rates": "uses",
    "reminders": "number repeat",
    "runs": "request calls warnings prompt_tokens completion_tokens",
    "shared_values": "value",
    "steps": "number evidence due",
    "topics": "evidence",
}


def could_hold_a_member(column):
    if column.foreign_keys:
        return any(key.column.table.name == "members" for key in column.foreign_keys)
    return isinstance(column.type, Integer | JSON) and column is not column.table.autoincrement_column


def test_the_merge_knows_every_column_that_could_hold_a_member():
    columns = (column for table in metadata().tables.values() for column in table.columns)
    candidates = {(column.table.name, column.name) for column in columns if could_hold_a_member(column)}
    merged = {(table.__tablename__, name) for table, name in naming.MEMBER_COLUMNS + naming.MEMBER_LISTS}
    others = {(table, name) for table, names in NO_MEMBER_IDS.items() for name in names.split()}

    assert candidates - others == merged, "list a new column in storage/naming.py if it holds member ids, or else here"


@ON_BOTH
def test_a_member_known_by_id_alone_hands_everything_to_the_one_of_that_name(app):
    group = make_group(app, members=[{"name": "周岚"}, {"name": "马骁"}])
    said = say(app, "2026-06-01 09:00", "u1", "早", sender_id="u1")
    called = say(app, "2026-06-01 09:01", "周岚", "早", mentions=("u1", "马骁"))
    add_todo(app, group, Actor.administrator(), "发报价单", owner=member(app, "u1").id)
    tell(app, "u1", "明早九点提醒我交周报", sender_id="u1")
    known = member(app, "马骁").id

    with app.db.write() as session:
        naming.learn(session, group, "native", {"u1": "马骁"})

    with app.db.read() as session:
        stored, (reminder,) = messages.by_seq(session, group, [said, called]), reminders.of_group(session, group)
        assert [one.name for one in members.roster(session, group)] == ["周岚", "马骁"]
        assert (stored[said].author, stored[called].mentions) == (known, (known,))
        assert (reminder.creator, reminder.people, item(app, 1).owner) == (known, [known], known)
