"""The two ways by which WeCom's messages arrive, and which group each of their chats is."""

import re

from bot import groups
from bot.app import App
from bot.groups import Group
from storage import groups as stored_groups
from storage.arrivals import Source
from storage.database import Session

PLATFORM = "wecom"
BOT = Source("wecom-bot", PLATFORM, partial=True)
"""By callback or by long connection. Its chats are linked to groups as they are first seen."""
ARCHIVE = Source("wecom-archive", PLATFORM)
"""A room is stored only while it is linked to a group, which only an administrator brings about."""
PUSH = "wecom-bot"
"""The kind of destination that is a chat of the bot's."""


def is_user_id(text: str) -> bool:
    """WeCom reads `a|b` as two people, and `@all` as the whole firm. `xx_` and 32 hex digits is another platform's."""
    return bool(re.fullmatch(r"[^\s|@][^\s|]{0,127}", text)) and not re.fullmatch(r"[a-z]{2}_[0-9a-f]{32}", text)


def group_of_chat(app: App, session: Session, chat: str) -> Group:
    """The group behind a bot chat, locked. A new chat joins the room with the same id, or becomes a group."""
    known = stored_groups.linked(session, BOT.name, chat)
    group = groups.ensure(app, session, known or stored_groups.linked(session, ARCHIVE.name, chat) or chat)
    if known is None:
        stored_groups.link(session, group.id, BOT.name, chat)
    return group


def id_at(session: Session, group_id: str, source: Source) -> str | None:
    """The group's bot chat or archive room."""
    links = stored_groups.links(session, group_id=group_id, source=source.name)
    return links[0].external_id if links else None


def move_chat(app: App, session: Session, chat: str, group: Group) -> None:
    """Make a bot chat this group's. The group that it was before keeps its history, and posts there no more."""
    before = groups.find(app, session, stored_groups.linked(session, BOT.name, chat) or "")
    if before and before.id != group.id and before.home and before.home.kind == PUSH:
        groups.set_home(app, session, before, None)
        groups.set_home(app, session, group, before.home)
    stored_groups.link(session, group.id, BOT.name, chat)
