"""Committing an event, whether it came by callback or by long connection. Nothing here calls Feishu."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from pydantic import BaseModel

from bot import groups, intake
from bot.answers.request import PrivateRequest
from bot.app import App
from bot.channels.feishu import chats, files, history, outages, roster
from bot.channels.feishu.identity import Identity
from bot.channels.feishu.messages import FRESH, Heard, hear
from bot.channels.feishu.settings import PLATFORM, PRIVATE, REPLY, SOURCE
from bot.channels.feishu.wire import Id, OptionalId, Said
from bot.delivery.destination import Destination
from bot.groups import Group
from rules.messages import Incoming
from storage import naming, shared
from storage.database import Session

_EARLY_RECALL = "feishu:recall"


class _Header(BaseModel):
    event_type: str = ""
    event_id: OptionalId = None


class _Event(BaseModel):
    header: _Header = _Header()
    event: dict[str, Any] = {}


class _Delivery(BaseModel):
    sender: dict[str, Any]
    message: dict[str, Any]


class _AboutChat(BaseModel):
    chat_id: Id


class _Recall(_AboutChat):
    message_id: Id


def handle(app: App, payload: object) -> None:
    """Safe to repeat. Raises ValidationError for a malformed event, and ignores the kinds that we have no use for."""
    event = _Event.model_validate(payload)
    if handler := _HANDLERS.get(event.header.event_type):
        handler(app, event)


def _message(app: App, event: _Event) -> None:
    delivery = _Delivery.model_validate(event.event)
    said = Said.model_validate(delivery.message | {"sender": delivery.sender})
    with app.db.read() as session:
        heard = hear(said, Identity(app, session))
    if heard and said.chat_type == "p2p":
        _private_message(app, heard)
    elif heard:
        _group_message(app, heard)


def _private_message(app: App, heard: Heard) -> None:
    if heard.fresh(app):
        attachment = files.attachment_in(heard.said)
        text = "" if attachment else heard.text
        reply = [Destination(kind=PRIVATE, target=heard.speaker)]
        intake.receive_private(app, PrivateRequest(heard.fingerprint, PLATFORM, heard.speaker, text, reply, attachment))


def _group_message(app: App, heard: Heard) -> None:
    said = heard.said
    with app.db.write() as session:
        group = groups.ensure(app, session, said.chat_id)
        _enter(app, session, group)
        naming.learn(session, group, PLATFORM, heard.names)
        batch = [_arrival(app, session, heard)]
        roster.ask_about(app, session, group, heard.speaker, live=heard.fresh(app), asking=batch[0].reply is not None)
        (stored,) = intake.receive_in(app, session, group, SOURCE, batch)
        if stored and stored.first_from_source:
            files.remember(app, session, said)
            if chats.is_joined(group) and not heard.fresh(app):
                outages.note_late(app, session, group, said.time)


def _arrival(app: App, session: Session, heard: Heard) -> intake.Arrival:
    said, key = heard.said, f"feishu:asked:{heard.fingerprint}"
    if not (heard.request and heard.fresh(app)) or shared.get(session, key, app.clock()):
        return intake.Arrival(heard.incoming, request=heard.request)
    shared.put(session, key, {"id": said.id}, group_id=said.chat_id, expires=app.clock() + FRESH)
    reply = [Destination(kind=REPLY, target=f"{said.chat_id}/{said.id}")]
    attachment = files.replied_to(app, session, said)
    return intake.Arrival(heard.incoming, True, reply, {"attachment": attachment} if attachment else {})


def _enter(app: App, session: Session, group: Group) -> None:
    """A group that talks has its member list read once a week, since no event tells of a changed name."""
    roster.ask_for(app, session, group, f"{group.now(app):%G-W%V}")
    if not chats.is_joined(group):
        chats.join(app, session, group)
        history.ask_for(app, session, group)
        for message_id in shared.under(session, f"{_EARLY_RECALL}:{group.id}:"):
            _withdraw(app, session, group, message_id)


def _recalled(app: App, event: _Event) -> None:
    recall = _Recall.model_validate(event.event)
    with app.db.write() as session:
        if groups.find(app, session, recall.chat_id):
            _withdraw(app, session, groups.ensure(app, session, recall.chat_id), recall.message_id)
        else:  # it may be from a single chat, which must not become a group, or ahead of a new group's first message
            key = f"{_EARLY_RECALL}:{recall.chat_id}:{recall.message_id}"
            shared.put(session, key, {}, expires=app.clock() + timedelta(days=1))


def _withdraw(app: App, session: Session, group: Group, message_id: str) -> None:
    record = Incoming(app.clock(), "", "", recalls=message_id)
    intake.receive_in(app, session, group, SOURCE, [intake.Arrival(record)])
    files.forget(session, group.id, message_id)


def _bot_added(app: App, event: _Event) -> None:
    chat_id = _AboutChat.model_validate(event.event).chat_id
    with app.db.write() as session:
        _enter(app, session, groups.ensure(app, session, chat_id))


def _bot_removed(app: App, event: _Event) -> None:
    chats.leave(app, _AboutChat.model_validate(event.event).chat_id)


def _chat_changed(app: App, event: _Event) -> None:
    """Events can come out of order, so the list is read again instead of being amended."""
    chat_id = _AboutChat.model_validate(event.event).chat_id
    with app.db.write() as session:
        if group := groups.find(app, session, chat_id):
            roster.ask_for(app, session, group, event.header.event_id or app.clock().isoformat())


_HANDLERS: dict[str, Callable[[App, _Event], None]] = {
    "im.message.receive_v1": _message,
    "im.message.recalled_v1": _recalled,
    "im.chat.member.bot.added_v1": _bot_added,
    "im.chat.member.bot.deleted_v1": _bot_removed,
    "im.chat.disbanded_v1": _bot_removed,
    "im.chat.member.user.added_v1": _chat_changed,
    "im.chat.member.user.deleted_v1": _chat_changed,
    "im.chat.updated_v1": _chat_changed,
}
