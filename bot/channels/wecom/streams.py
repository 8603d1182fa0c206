"""Answers that WeCom collects by polling. They pass through the database, as any process may get the poll."""

from datetime import timedelta
from hashlib import sha256
from typing import Any

from bot.app import App
from bot.channels.wecom.origin import Origin
from bot.channels.wecom.sources import BOT
from bot.delivery.senders import Part
from storage import groups, shared
from storage.database import Session

# WeCom polls for six minutes. Each step ends before the next, so an answer that is accepted is also collected.
_ACCEPT = timedelta(minutes=5)
_GIVE_UP = timedelta(minutes=5, seconds=30)
_KEPT = timedelta(minutes=10)
_RATEABLE = timedelta(days=30)
_TOO_SLOW = "这条还没处理完。如果稍后没有收到答复，请再@我一次。"


def id_for(message_id: str) -> str:
    """The same for a redelivery, which must not open a second stream."""
    return "s" + sha256(message_id.encode()).hexdigest()[:32]


def begin(app: App, stream: str) -> None:
    now = app.clock()
    with app.db.write() as session:
        if shared.get(session, _key(stream, "begun"), now) is None:
            shared.put(session, _key(stream, "begun"), {"time": now.timestamp()}, expires=now + _KEPT)


def reply(app: App, stream: str, *, first: bool = False) -> dict[str, Any]:
    """What to answer the question's callback, or a poll, with."""
    now = app.clock()
    with app.db.read() as session:
        begun, answer = (shared.get(session, _key(stream, part), now) for part in ("begun", "answer"))
    over = begun is None or now.timestamp() - begun["time"] > _GIVE_UP.total_seconds()
    content = answer["text"] if answer else _TOO_SLOW if over else ""
    body: dict[str, Any] = {"id": stream, "finish": bool(content), "content": content}
    if first:  # before there is a run, so the stream's id stands for it
        body["feedback"] = {"id": stream}
    return {"msgtype": "stream", "stream": body}


def finish(app: App, origin: Origin, part: Part) -> bool:
    """Leave the answer for the next poll. False if it is too late, or another part has taken the stream."""
    now, key = app.clock(), _key(origin.handle, "answer")
    with app.db.write() as session:
        if taken := shared.get(session, key, now):
            return bool(taken["part"] == part.key)
        if now.timestamp() - origin.time > _ACCEPT.total_seconds():
            return False
        group_id = groups.linked(session, BOT.name, origin.chat or "")
        shared.put(session, key, {"text": part.text, "part": part.key}, group_id=group_id, expires=now + _KEPT)
        if part.request_id:
            shared.put(session, _key(origin.handle, "run"), {"id": part.request_id}, expires=now + _RATEABLE)
    return True


def request_id(app: App, session: Session, stream: str) -> str | None:
    return (shared.get(session, _key(stream, "run"), app.clock()) or {}).get("id")


def _key(stream: str, part: str) -> str:
    return f"wecom:stream:{stream}:{part}"
