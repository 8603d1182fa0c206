"""Sending through the bot: the answer to a question, and a push to one of its chats."""

import re
from datetime import timedelta
from typing import Any

from bot import groups
from bot.app import App
from bot.channels.wecom import api, connection, directory, streams
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.origin import Origin
from bot.channels.wecom.private import APP
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import BOT, PLATFORM
from bot.delivery import outbox
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.delivery.post import Line, Post, Section
from bot.delivery.senders import DeliveryError, Part, Sender, senders
from bot.groups import Group
from bot.service.jobs import NotYet
from storage import groups as stored_groups
from storage import shared

# This Markdown has no mentions, and joins lines unless they end in two spaces.
_MARKUP = Markup(limit=20480, newline="  \n")
_URL_LASTS = timedelta(hours=1)
_REQUEST_GONE = (846604, 846605, 846606, 846608)
_PER_CHAT = ((30, timedelta(seconds=62)), (1000, timedelta(minutes=61)))
_SINGLE, _GROUP = 1, 2


class PushSender(Sender):
    """To a group in which somebody has @-mentioned the bot, by its chat id."""

    platform = PLATFORM
    title = "企业微信智能机器人"
    markup = _MARKUP

    @property
    def configured(self) -> bool:
        return settings(self.app).wecom_bot_id is not None

    def send(self, destination: Destination, part: Part) -> None:
        _push(_paced(self.app, destination.target), destination.target, _GROUP, part)


class ReplySender(Sender):
    platform = PLATFORM
    markup = _MARKUP

    def fault(self, destination: Destination) -> str | None:
        try:
            Origin.of(destination)
        except (ValueError, TypeError, RecursionError):
            return "this kind is the bot's way back to a question, and cannot be configured"
        return None

    def send(self, destination: Destination, part: Part) -> None:
        origin = Origin.of(destination)
        if origin.via == "socket":
            self._respond(origin, part)
        elif origin.via == "url":
            self._post(origin, part)
        elif not streams.finish(self.app, origin, part):
            self._divert(origin, part, "WeCom has stopped waiting for the answer.")

    def _respond(self, origin: Origin, part: Part) -> None:
        chat = origin.chat or origin.user
        socket = _paced(self.app, chat)
        try:
            socket.request("aibot_respond_msg", _markdown(part), origin.handle)
        except WeComError as error:
            if error.code not in _REQUEST_GONE:
                raise
            _push(socket, chat, _GROUP if origin.chat else _SINGLE, part)

    def _post(self, origin: Origin, part: Part) -> None:
        if self.app.clock().timestamp() - origin.time > _URL_LASTS.total_seconds():
            self._divert(origin, part, "The question's reply address has expired.")
            return
        try:
            api.call(self.app, origin.handle, _markdown(part))
        except DeliveryError as error:
            if not error.permanent:
                raise
            self._divert(origin, part, f"The question's reply address is used up or refused. {error}")

    def _divert(self, origin: Origin, part: Part, why: str) -> None:
        """Hand the answer to another way of reaching the same readers."""
        group, others = self._other_ways(origin)
        if not others:
            missing = "The group has no webhook" if origin.chat else "There is no self-built app"
            raise DeliveryError(f"{why} {missing} to send it by instead.", permanent=True)
        parcel = outbox.Parcel(f"diverted:{part.key}", _as_post(part), others, repeatable=True)
        with self.app.db.write() as session:
            outbox.enqueue(self.app, session, group, parcel)

    def _other_ways(self, origin: Origin) -> tuple[Group | None, list[Destination]]:
        if origin.chat is None:
            return None, [Destination(kind=APP, target=origin.user)] if directory.available(self.app) else []
        with self.app.db.read() as session:
            group = groups.find(self.app, session, stored_groups.linked(session, BOT.name, origin.chat) or "")
        return group, public_destinations(self.app, group) if group else []


def public_destinations(app: App, group: Group) -> list[Destination]:
    """Those that the group itself reads, as opposed to a person who gets its minutes."""
    known = senders(app)
    return [place for place in group.destinations if place.kind in known and not known[place.kind].private]


def _paced(app: App, chat: str) -> connection.Connection:
    """Paced here and not by the outbox, which would count each try of a process that has no connection."""
    socket = connection.current(app)
    with app.db.write() as session:
        for index, (limit, window) in enumerate(_PER_CHAT):
            if wait := shared.spend(session, f"wecom:chat:{chat}:{index}", app.clock(), limit, window):
                raise NotYet(wait)
    return socket


def _push(socket: connection.Connection, chat: str, chat_type: int, part: Part) -> None:
    socket.request("aibot_send_msg", {"chatid": chat, "chat_type": chat_type} | _markdown(part))


def _markdown(part: Part) -> dict[str, Any]:
    rateable = {"feedback": {"id": part.request_id}} if part.request_id else {}
    return {"msgtype": "markdown", "markdown": {"content": part.text} | rateable}


def _as_post(part: Part) -> Post:
    """Undo the markup, so that another channel can apply its own. Only our headings have asterisks."""
    sections: list[tuple[str | None, list[Line]]] = [(None, [])]
    for line in filter(None, part.text.split(_MARKUP.newline)):
        if heading := re.fullmatch(r"\*\*(.+)\*\*", line):
            sections.append((heading[1], []))
        else:
            sections[-1][1].append(Line(line))
    title = sections[1][0] if len(sections) > 1 and not sections[0][1] else None
    if title:
        sections[:2] = [(None, sections[1][1])]
    return Post(title, [Section(*section) for section in sections], part.request_id)
