"""Saying how each WeCom interface is doing."""

from contextlib import suppress
from datetime import datetime, timedelta

from bot import groups, health
from bot.app import App
from bot.delivery.alerts import alert
from storage import groups as stored_groups
from storage.arrivals import Source
from storage.database import UnavailableError

CALLBACK = "企业微信机器人（回调）"
SOCKET = "企业微信机器人（长连接）"
ARCHIVE = "企业微信会话存档"
APP = "企业微信自建应用"
_REPEAT = timedelta(minutes=1)


def note(app: App, name: str, problem: str | None = None) -> None:
    """Never fails the work that it describes, and spares a busy receiver the query."""
    noted, now = app.once(_noted), app.clock()
    if (last := noted.get(name)) and last[0] == problem and abs(now - last[1]) < _REPEAT:
        return
    with suppress(UnavailableError):
        health.note(app, name, problem)
        noted[name] = problem, now


def _noted(_: App) -> dict[str, tuple[str | None, datetime]]:
    return {}


def last(app: App, name: str) -> health.Health | None:
    return next((found for found in health.statuses(app) if found.name == name), None)


def tell(app: App, source: Source, topic: str, text: str) -> None:
    """Alert the installation's administrator, and those groups of this source that have one of their own."""
    with app.db.read() as session:
        fed = {link.group_id for link in stored_groups.links(session, source=source.name)}
    own = [
        group
        for group in groups.every(app)
        if group.id in fed and group.config.alerts and group.config.alerts != app.settings.alerts
    ]
    for group in (None, *own):
        alert(app, group, f"{source.name}:{topic}", text)
