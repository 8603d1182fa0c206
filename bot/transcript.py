"""A group's stored messages, in the form that the API and `guanjia import` take."""

from collections.abc import Iterator
from typing import Any

from bot.app import App
from bot.groups import Group
from storage import members, messages


def records(app: App, group: Group) -> Iterator[dict[str, Any]]:
    with app.db.read() as session:
        roster = members.roster(session, group)
        for row in messages.everything(session, group):
            record = {
                "id": messages.source_id(row.external_id),
                "time": group.local(row.time).isoformat(timespec="seconds"),
                # A sender that came as a bare id may have been given a name since.
                "sender": (roster.name(row.author) if row.sender == row.sender_id else None) or row.sender,
                "text": row.text,
            }
            optional: dict[str, Any] = {
                "sender_id": row.sender_id,
                "reply_to": row.reply_to and messages.source_id(row.reply_to),
                "mentions": [roster.name(member) for member in row.mentions or () if roster.get(member)],
            }
            if quote := messages.quote_of(group, row.quote):
                time = quote.time.isoformat(timespec="seconds") if quote.time else None
                optional["quote"] = {"text": quote.text} | _given({"sender": quote.sender, "time": time})
            yield record | _given(optional)


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
