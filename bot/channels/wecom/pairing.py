"""Joining a bot chat and an archive room into one group by a one-time code, where their ids differ."""

import re
import secrets
from datetime import datetime, timedelta
from typing import Any

from bot import groups
from bot.app import App
from bot.channels.wecom import sync
from bot.channels.wecom.origin import Origin
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import ARCHIVE, BOT, id_at, move_chat
from bot.delivery import outbox
from bot.delivery.post import Post
from bot.service.jobs import SENDS
from storage import groups as stored_groups
from storage import jobs, shared
from storage.arrivals import TWIN_WINDOW, Source
from storage.database import Session

LASTS = timedelta(minutes=30)
_KEY = "wecom:pairing:"
_MESSAGE = re.compile(r"\s{0,9}[@＠][^@＠\n]{1,40}配[对對][\s:：]{0,9}(\d{10})[\s。.]{0,9}")
_WAITING = "收到配对码。会话存档读到这条消息后，配对就完成了。"
_PAIRED = "配对完成。"
_INVALID = "这个配对码无效、已过期或已用过，请管理员重新生成。"
_MISMATCH = "这个配对码是给另一个群的，请管理员核对。"


def begin(app: App, group_id: str) -> str:
    """The words to send to the bot in the group's chat."""
    code = f"{secrets.randbelow(10**10):010}"
    with app.db.write() as session:
        groups.ensure(app, session, group_id)
        shared.put(session, _KEY + code, {"group": group_id}, group_id=group_id, expires=app.clock() + LASTS)
    return f"配对 {code}"


def code_in(text: str) -> str | None:
    """Only if the message is nothing else, so that passing the code on to a colleague does not use it."""
    match = _MESSAGE.fullmatch(text)
    return f"{int(match[1]):010}" if match else None


def from_bot(app: App, code: str, origin: Origin, message_id: str) -> None:
    key, now = f"{_KEY}answered:{message_id}", app.clock()
    with app.db.write() as session:
        if shared.get(session, key, now):  # a redelivery
            return
        shared.put(session, key, {"done": True}, expires=now + LASTS)
        reply = Post.of(_sighted(app, session, code, BOT, origin.chat or "", origin.time))
        outbox.enqueue(app, session, None, outbox.Parcel(key, reply, [origin.destination], repeatable=True))
    app.bells[SENDS].set()


def from_archive(app: App, session: Session, code: str, room: str, time: datetime) -> None:
    _sighted(app, session, code, ARCHIVE, room, time.timestamp())


def _sighted(app: App, session: Session, code: str, source: Source, chat: str, time: float) -> str:
    """Nothing is joined until both sources have seen the code at the same moment, and so in the same chat."""
    pending = _locked(app, session, code)
    if pending is None or source.name in pending:
        return _INVALID
    if id_at(session, pending["group"], source) not in (None, chat):
        return _MISMATCH
    pending[source.name] = {"id": chat, "time": time}
    at_bot, at_archive = pending.get(BOT.name), pending.get(ARCHIVE.name)
    if not at_bot or (settings(app).wecom_archive_secret and not at_archive):
        shared.put(session, _KEY + code, pending, group_id=pending["group"], expires=app.clock() + LASTS)
        return _WAITING
    shared.drop(session, _KEY + code)
    if at_archive and abs(at_bot["time"] - at_archive["time"]) > TWIN_WINDOW.total_seconds():
        return _INVALID
    move_chat(app, session, at_bot["id"], groups.ensure(app, session, pending["group"]))
    if at_archive:
        stored_groups.link(session, pending["group"], ARCHIVE.name, at_archive["id"])
    jobs.add(session, sync.new_job(pending["group"], f"paired:{time}"), app.clock())
    return _PAIRED


def _locked(app: App, session: Session, code: str) -> dict[str, Any] | None:
    """The other source may be writing its half at this moment."""
    if pending := shared.get(session, _KEY + code, app.clock()):
        groups.ensure(app, session, pending["group"])
    return pending and shared.get(session, _KEY + code, app.clock())
