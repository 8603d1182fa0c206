"""Sending the reminders that members have set."""

from datetime import datetime, timedelta

from pydantic import TypeAdapter

from bot import groups
from bot.app import App
from bot.delivery import outbox
from bot.delivery.post import Line, Post, Section
from bot.groups import Group
from bot.minutes import wording
from rules.commands.repeats import Repeat
from rules.members import Roster
from storage import members, reminders
from storage.database import Session
from storage.tables.reminders import ReminderRow

REPEATS = TypeAdapter(Repeat)
GROUPS_PER_TICK = 100
LATE = timedelta(minutes=10)
LONGEST_GAP = timedelta(days=32)
"""A repeating reminder whose next time is further off got it from a clock that has since been set back."""


def repeat_of(row: ReminderRow) -> Repeat | None:
    return REPEATS.validate_python(row.repeat) if row.repeat else None


def addressees(row: ReminderRow, roster: Roster) -> str:
    return "、".join(filter(None, map(roster.name, row.people))) or "大家"


def tick(app: App) -> None:
    """A reminder moves on in the transaction that queues its post, so that it goes out once."""
    with app.db.read() as session:
        due = reminders.groups_due(session, app.clock(), GROUPS_PER_TICK)
        misdated = {row.group_id for row in reminders.repeating_after(session, app.clock() + LONGEST_GAP)}
    for group_id in [*due, *misdated]:
        with app.db.write() as session:
            group = groups.ensure(app, session, group_id)
            for row in reminders.of_group(session, group):
                if row.next_at <= app.clock() and not group.paused:
                    _send(app, session, group, row)
                elif row.next_at > app.clock() + LONGEST_GAP and (repeat := repeat_of(row)):
                    row.next_at = group.instant(repeat.after(group.now(app)))


def _send(app: App, session: Session, group: Group, row: ReminderRow) -> None:
    """Of several missed times, only one is made up. A reminder ends when all whom it was for have left."""
    roster, now, repeat = members.roster(session, group), group.now(app), repeat_of(row)
    present = [member.id for person in row.people if (member := roster.get(person)) and not member.left]
    wanted = bool(present) or not row.people
    if wanted:
        key = f"reminder:{row.id}:{row.next_at:%Y-%m-%dT%H:%M}"
        outbox.enqueue(app, session, group, outbox.Parcel(key, _post(row, group, roster, now), group.destinations))
    if repeat and wanted:
        row.next_at = group.instant(repeat.after(now))
    else:
        reminders.remove(session, row)


def _post(row: ReminderRow, group: Group, roster: Roster, now: datetime) -> Post:
    then = group.local(row.next_at)
    remarks = [
        f"{roster.name(row.creator)}设的" if row.people != [row.creator] else "",
        f"原定 {wording.span(then, then, now.date())}，现在补发" if now - then > LATE else "",
        f"不再需要可@我说“取消提醒 {row.number}”" if row.repeat else "",
    ]
    # A line calls one member, so several people get a line each.
    called = [Line(f"· {roster.name(person)}", calls=person) for person in row.people] if len(row.people) > 1 else []
    alone = row.people[0] if len(row.people) == 1 else None
    first = Line(f"定时提醒 · {addressees(row, roster)}：{row.text}", calls=alone, calls_everyone=not row.people)
    closing = [Line(f"（{'；'.join(filter(None, remarks))}）")] if any(remarks) else []
    return Post(None, [Section(None, [first, *called, *closing])])
