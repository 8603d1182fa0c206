"""Telling the administrator of trouble."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.app import App
from bot.delivery import outbox
from bot.delivery.post import Line, Post, Section
from bot.groups import Group
from storage import shared

ALERT_KEY = "alert"
KEPT = timedelta(days=7)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Alert:
    time: datetime
    group_id: str | None
    text: str


def alert(app: App, group: Group | None, topic: str, text: str) -> None:
    """Send a Chinese text to the administrator's destinations, at most once a day for each group and topic.

    The text must hold no chat content, since one destination can serve several groups. Call it outside a transaction.
    """
    now = app.clock()
    day = now.astimezone(group.zone if group else ZoneInfo(app.settings.timezone)).date()
    key = f"{ALERT_KEY}:{group.id if group else ''}:{topic}"
    title = f"{app.settings.bot_name}提醒" + (f" · {group.name}" if group else "")
    post = Post(title, [Section(None, [Line(line) for line in text.splitlines()])])
    destinations = (group.config.alerts if group else []) or app.settings.alerts
    with app.db.write() as session:
        if (shared.get(session, key, now) or {}).get("day") == day.isoformat():
            return
        record = {"day": day.isoformat(), "time": now.isoformat(), "text": text, "group": group.id if group else None}
        shared.put(session, key, record, group_id=group.id if group else None, expires=now + KEPT)
        if destinations:
            outbox.enqueue(app, session, group, outbox.Parcel(f"{key}:{day}", post, destinations, repeatable=True))
    log.warning("Alert %s for group %s", topic, group.id if group else "-")


def recent(app: App) -> list[Alert]:
    """The last week's alerts, newest first."""
    with app.db.read() as session:
        records = shared.under(session, f"{ALERT_KEY}:").values()
    found = [Alert(datetime.fromisoformat(record["time"]), record["group"], record["text"]) for record in records]
    return sorted(
        (entry for entry in found if entry.time > app.clock() - KEPT), reverse=True, key=lambda entry: entry.time
    )
