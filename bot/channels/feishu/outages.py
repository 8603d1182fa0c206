"""Noticing that nobody was listening for a while. Polling the groups instead would use up the month's calls."""

from datetime import datetime, timedelta

from bot import groups
from bot.app import App
from bot.channels.feishu import chats, history, identity
from bot.channels.feishu.settings import settings
from bot.groups import Group
from storage import messages, shared
from storage.database import Session

_KEY = "feishu:listening"
BEAT = timedelta(minutes=1)
OUTAGE = timedelta(minutes=4)
"""Feishu's own retry after five minutes makes up for a shorter silence."""


def note_listening(app: App) -> None:
    """Record that events can reach us now. If they could not for a while, have every group's gap read."""
    now = app.clock()
    with app.db.read() as session:
        record = shared.get(session, _KEY, now)
    last = datetime.fromisoformat(record["time"]) if record else None
    if last and abs(now - last) < BEAT:
        return
    identity.ask_for(app)
    joined = list(filter(chats.is_joined, groups.every(app))) if last and now - last > OUTAGE else []
    with app.db.write() as session:
        for group in joined:
            history.ask_for(app, session, group, missed_since=last and last - BEAT)
        shared.put(session, _KEY, {"time": now.isoformat()})


def on_start(app: App) -> None:
    """Before the first tick, so that a post which fell due in the outage is queued behind the backfill."""
    options = settings(app)
    if options.feishu_app_id and (options.feishu_long_connection or options.feishu_verification_token):
        note_listening(app)


def tick(app: App) -> None:
    """A running service can take callbacks. The long connection speaks for itself."""
    if not settings(app).feishu_long_connection:
        on_start(app)


def note_late(app: App, session: Session, group: Group, sent: datetime) -> None:
    """A message has come hours late, so we were running but out of reach. Read on from the last one before it."""
    key, now = f"feishu:late:{group.id}", app.clock()
    if shared.get(session, key, now) is None:
        shared.put(session, key, {"noted": True}, group_id=group.id, expires=now + timedelta(hours=6))
        before = messages.latest(session, group, group.local(sent) - timedelta(seconds=1), 1)
        history.ask_for(app, session, group, missed_since=group.instant(before[0].time) if before else sent)
