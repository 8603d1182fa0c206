"""The rooms that the archive has shown, and the administrator's choice among them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot import groups
from bot.app import App
from bot.channels.text import as_name
from bot.channels.wecom import api
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.sources import ARCHIVE, BOT, id_at, move_chat
from bot.errors import UserError
from bot.groups import Group
from bot.service.jobs import DIGESTS, Job
from storage import chats, jobs, shared
from storage import groups as stored_groups
from storage.database import Session

NAME_JOB = "wecom-room"
QUEUE = "wecom-directory"
"""Look-ups run one at a time, so that they leave the other workers to the minutes."""
_SEEN, _NAME = "wecom:room:", "wecom:room-name:"
_KEPT = timedelta(days=30)
_NOT_INTERNAL = 301059


@dataclass(frozen=True)
class Room:
    id: str
    name: str | None
    active: str | None
    """The local time of its latest message, by which a room without a name can be told."""
    group_id: str | None
    """None while it is not stored."""
    has_bot: bool


def note_seen(app: App, session: Session, latest: Mapping[str, datetime]) -> None:
    """Of a room that is not enabled, only its id, its name and this time are kept."""
    now = app.clock()
    for room, time in latest.items():
        shared.put(session, _SEEN + room, {"time": f"{time:%Y-%m-%d %H:%M}"}, expires=now + _KEPT)
        weekly = jobs.NewJob(f"{NAME_JOB}:{room}:{time:%G-%V}", NAME_JOB, DIGESTS, {"room": room}, queue=QUEUE)
        jobs.add(session, weekly, now)


def fetch_name(app: App, job: Job) -> None:
    try:
        describe(app, job.payload["room"])
    except WeComError as error:
        if not error.permanent:  # the others also stop the reading, which reports them once and not for each room
            raise


def describe(app: App, room: str) -> set[str] | None:
    """Note the room's name, and return its members' ids. WeCom tells neither for a customer group."""
    try:
        result = api.as_archive(app).call("msgaudit/groupchat/get", {"roomid": room})
    except WeComError as error:
        if error.code != _NOT_INTERNAL:
            raise
        return None
    name = as_name(str(result.get("roomname") or ""))
    with app.db.write() as session:
        shared.put(session, _NAME + room, {"name": name}, expires=app.clock() + 2 * _KEPT)
        _name_group(app, session, room)
    return {member["memberid"] for member in result.get("members") or ()}


def _name_group(app: App, session: Session, room: str) -> None:
    """A group that nobody has named would head its minutes with an id."""
    name = (shared.get(session, _NAME + room, app.clock()) or {}).get("name")
    if name and (group_id := stored_groups.linked(session, ARCHIVE.name, room)):
        stored_groups.change(session, group_id, title=name)


def listed(app: App) -> list[Room]:
    """The latest first."""
    with app.db.read() as session:
        seen, names, links = shared.under(session, _SEEN), shared.under(session, _NAME), stored_groups.links(session)
    enabled = {link.external_id: link.group_id for link in links if link.source == ARCHIVE.name}
    with_bot = {link.group_id for link in links if link.source == BOT.name}
    found = [
        Room(
            id=room,
            name=names.get(room, {}).get("name"),
            active=seen.get(room, {}).get("time"),
            group_id=enabled.get(room),
            has_bot=enabled.get(room) in with_bot,
        )
        for room in sorted(seen.keys() | enabled.keys())
    ]
    return sorted(found, key=lambda room: room.active or "", reverse=True)


def enable(app: App, room: str, group_id: str | None = None) -> Group:
    """Store the room from now on. A bot chat with the same id is the same chat, and goes with it."""
    with app.db.write() as session:
        stored_in, bot_in = (stored_groups.linked(session, source.name, room) for source in (ARCHIVE, BOT))
        group = groups.ensure(app, session, group_id or stored_in or bot_in or room)
        if (other := id_at(session, group.id, ARCHIVE)) not in (None, room):
            raise UserError(f"Group {group.id} already stores the room {other}. Disable that one first.")
        if bot_in and id_at(session, group.id, BOT) not in (None, room):
            raise UserError(f"Group {group.id} already has another chat of the bot's.")
        stored_groups.link(session, group.id, ARCHIVE.name, room)
        if bot_in:
            move_chat(app, session, room, group)
        _name_group(app, session, room)
        return groups.ensure(app, session, group.id)


def disable(app: App, room: str) -> None:
    with app.db.write() as session:
        if not chats.unlink(session, ARCHIVE.name, room):
            raise UserError(f"The room {room} is not enabled. `guanjia wecom rooms` shows those that are.")
