"""From decrypted records to stored messages. Private chats and rooms that are not enabled end here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from bot import groups, intake
from bot.app import App
from bot.channels.wecom import directory, mentions, pairing
from bot.channels.wecom.archive import rooms
from bot.channels.wecom.directory import Person
from bot.channels.wecom.replies import public_destinations
from bot.channels.wecom.sources import ARCHIVE, BOT, id_at
from bot.delivery.destination import Destination
from bot.groups import Group
from bot.groups.group import GROUP_ID
from bot.importers import BadRecordError, archive_message
from rules.messages import Incoming
from storage import chats, members
from storage import groups as stored_groups
from storage.database import Session

ANSWER_WITHIN = timedelta(minutes=15)
"""A mention that is read later, after an outage, is past answering."""
# WeCom's own ids are long and of mixed case. A colleague's 账号 can start alike, as in wb.zhang or wm_li.
_ROBOT = re.compile(r"wb(?=.*[A-Z])[\w-]{10,}")
_OUTSIDER = re.compile(r"w[om](?=.*[A-Z])[\w-]{10,}")


@dataclass
class Batch:
    """What was said in rooms."""

    said: dict[str, list[Incoming]] = field(default_factory=lambda: defaultdict(list))
    unreadable: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    people: Mapping[str, Person] = field(default_factory=dict)


def prepare(app: App, records: Iterable[Mapping[str, Any]]) -> Batch:
    """Everything that may call WeCom, before the transaction."""
    batch = Batch()
    for record in records:
        room = record.get("roomid")
        if not (isinstance(room, str) and re.fullmatch(GROUP_ID, room)) or _from_robot(record):
            continue
        try:
            if message := archive_message(record):
                batch.said[room].append(message)
        except BadRecordError:
            batch.unreadable[room] += 1
    with app.db.read() as session:
        enabled = [room for room in batch.said if stored_groups.linked(session, ARCHIVE.name, room)]
    senders = {message.sender for room in enabled for message in batch.said[room]}
    batch.people = directory.look_up_if_possible(app, sorted(filter(lambda key: not _OUTSIDER.fullmatch(key), senders)))
    return batch


def _from_robot(record: Mapping[str, Any]) -> bool:
    """Our own posts are among these. Only a program can send Markdown."""
    return record.get("msgtype") == "markdown" or _ROBOT.fullmatch(str(record.get("from"))[:200]) is not None


def store(app: App, session: Session, batch: Batch) -> int:
    """Returns how many records of enabled rooms were malformed."""
    zone = ZoneInfo(app.settings.timezone)
    rooms.note_seen(app, session, {room: said[-1].time.astimezone(zone) for room, said in batch.said.items()})
    for room, said in sorted(batch.said.items()):
        talk = []
        for message in said:
            if code := pairing.code_in(message.text):
                pairing.from_archive(app, session, code, room, message.time)
            else:
                talk.append(_named(message, batch.people))
        if group_id := stored_groups.linked(session, ARCHIVE.name, room):
            group = groups.ensure(app, session, group_id)
            intake.receive_in(app, session, group, ARCHIVE, [_arrival(app, session, group, one) for one in talk])
    return sum(count for room, count in batch.unreadable.items() if stored_groups.linked(session, ARCHIVE.name, room))


def _named(message: Incoming, people: Mapping[str, Person]) -> Incoming:
    if _OUTSIDER.fullmatch(message.sender):
        return replace(message, sender=f"外部联系人{message.sender[-4:]}")
    person = people.get(message.sender)
    return replace(message, sender=person.name) if person and person.name else message


def _arrival(app: App, session: Session, group: Group, message: Incoming) -> intake.Arrival:
    """A mention of the bot is worded as the bot's channel words it, so that the two are stored once."""
    name = app.settings.bot_name
    if "@" not in message.text and "＠" not in message.text:
        return intake.Arrival(message)
    text = mentions.addressed(message.text, name, members.roster(session, group))
    request = replace(message, text=text)
    if mentions.by_name(message.text, name) and not message.text.startswith("[聊天记录]"):
        return intake.Arrival(request, request=True, reply=_reply(app, session, group, request))
    if chats.heard(session, BOT, text, group.instant(message.time), group.id):  # the bot goes by another name
        return intake.Arrival(request, request=True)
    return intake.Arrival(message)


def _reply(app: App, session: Session, group: Group, request: Incoming) -> list[Destination] | None:
    """Only where no bot answers, not even one whose chat is yet to be paired with this room."""
    time = group.instant(request.time)
    if id_at(session, group.id, BOT) or app.clock() - time > ANSWER_WITHIN:
        return None
    return None if chats.heard(session, BOT, request.text, time) else public_destinations(app, group) or None
