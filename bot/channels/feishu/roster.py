"""Names. A message carries only its sender's id, so they come from the group's member list."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

from bot import groups
from bot.app import App
from bot.channels.feishu import chats, identity
from bot.channels.feishu.api import Page, api
from bot.channels.feishu.settings import PLATFORM, USER_PREFIX
from bot.channels.feishu.wire import Id, Name
from bot.groups import Group
from storage import groups as stored_groups
from storage import members, naming
from storage.database import Session
from storage.tables.groups import MemberRow

ROSTER_JOB = "feishu-roster"


class Listed(BaseModel):
    member_id: Id
    name: Name = ""


class Chat(BaseModel):
    name: Name = ""


def ask_for(app: App, session: Session, group: Group, occasion: str) -> None:
    chats.add_job(app, session, group, ROSTER_JOB, occasion, {})


def ask_about(app: App, session: Session, group: Group, speaker: str, *, live: bool, asking: bool = False) -> None:
    """Have the list fetched for a speaker who has no name yet, or who has come back. Once a day at most."""
    if _is_stranger(speaker, members.by_id(session, group, PLATFORM, [speaker]).get(speaker), live):
        occasion = f"{speaker}:{app.clock():%Y%m%d}:{live:d}{asking:d}"
        payload = {"speaker": speaker, "live": live}
        chats.add_job(app, session, group, ROSTER_JOB, occasion, payload, speaker if asking else None)


def refresh(app: App, group: Group, payload: dict[str, Any]) -> None:
    with app.db.read() as session:
        before = members.by_id(session, group, PLATFORM)
    speaker = payload.get("speaker")
    if speaker and not _is_stranger(speaker, before.get(speaker), payload["live"]):
        return  # an earlier job has named them
    if names := _member_list(app, group.id):
        # Only those known before the list was read can be missed from it: the others may just have joined.
        gone = [key for key in before if key.startswith(USER_PREFIX) and key not in names]
        nameless = {key: f"前成员{key[-4:]}" for key in gone if before[key].name == key}
        with app.db.write() as session:
            group = groups.ensure(app, session, group.id)
            naming.learn(session, group, PLATFORM, {key: name for key, name in names.items() if name} | nameless)
            _mark_leavers(session, group, names, gone)
    if not speaker:
        identity.learn(app)  # at the first start the app may not have been published yet
        if title := api(app).get(Chat, f"im/v1/chats/{group.id}").name:
            with app.db.write() as session:
                stored_groups.change(session, group.id, title=title)


def _is_stranger(open_id: str, member: MemberRow | None, live: bool) -> bool:
    return member is None or member.name == open_id or (live and member.left)


def _member_list(app: App, chat_id: str) -> dict[str, str]:
    names: dict[str, str] = {}
    token = None
    while True:
        page = api(app).get(Page[Listed], f"im/v1/chats/{chat_id}/members", page_size=100, page_token=token)
        names |= {member.member_id: member.name for member in page.items or ()}
        if page.next in (None, "", token):
            return names
        token = page.next


def _mark_leavers(session: Session, group: Group, present: Collection[str], gone: Collection[str]) -> None:
    """A member whom the configuration marks as having left stays so."""
    accounts = members.by_id(session, group, PLATFORM)
    written_off = {member.name for member in group.config.members if member.left}
    here = {row.id for key, row in accounts.items() if key in present and row.name not in written_off}
    for key, row in accounts.items():
        if (key in present or key in gone) and row.left == (row.id in here):
            members.set_left(session, group, row.id, row.id not in here)
