"""What `guanjia doctor` finds out about WeCom. Nothing is posted."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from zoneinfo import ZoneInfo

from bot import groups
from bot.app import App
from bot.channels.leased import Lease
from bot.channels.wecom import api, connection, keeper, status
from bot.channels.wecom.archive import rooms
from bot.channels.wecom.archive.sdk import Library
from bot.channels.wecom.private import APP
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import PUSH
from bot.channels.wecom.webhook import WEBHOOK, WebhookSender
from bot.delivery.destination import Destination
from bot.delivery.senders import DeliveryError, senders
from bot.errors import UserError
from bot.service.features import Check
from storage import shared


def checks(app: App) -> list[Check]:
    try:
        config = settings(app)
    except UserError as error:
        return [Check("WeCom settings", False, str(error))]
    probes = (
        ("WeCom bot (callback)", config.wecom_bot_token, _callback),
        ("WeCom bot (long connection)", config.wecom_bot_id, _socket),
        ("WeCom app", config.wecom_app_secret, _app),
        ("WeCom archive", config.wecom_archive_secret, _archive),
    )
    return [_run(subject, partial(probe, app)) for subject, given, probe in probes if given] + _destinations(app)


def _run(subject: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(subject, True, probe())
    except DeliveryError as error:
        unreachable = str(error).startswith(("Could not reach", "The long connection to WeCom failed"))
        step = ". Check this server's network, DNS and proxy." if unreachable else ""
        return Check(subject, False, f"{error}{step}")


def _callback(app: App) -> str:
    last = status.last(app, status.CALLBACK)
    if last is None:
        return "Ready, but no message has come yet. Save https://YOUR-HOST/wecom/bot on the bot's page, then @ the bot."
    if last.problem:
        raise DeliveryError(last.problem)
    return f"The last message came at {last.noted.astimezone(ZoneInfo(app.settings.timezone)):%Y-%m-%d %H:%M}."


def _socket(app: App) -> str:
    """A second subscription would cut the service off, so one is made only under the service's own lease."""
    lease = Lease(app, keeper.LEASE_NAME, keeper.LEASE)
    with app.db.write() as session:
        free = lease.take(session)
        online = shared.get(session, connection.ONLINE, app.clock())
    if not free:
        if online:
            return "The running service is connected."
        last = status.last(app, status.SOCKET)
        raise DeliveryError((last and last.problem) or "The service is still connecting. Try again in a minute.")
    try:
        with connection.subscribed(app):
            return "WeCom accepts the Bot ID and Secret. `guanjia serve` keeps the connection open."
    finally:
        lease.release()


def _app(app: App) -> str:
    agent = api.as_app(app).call("agent/get", agentid=str(settings(app).wecom_agent_id))
    if agent.get("close"):
        raise DeliveryError("The app is switched off. Enable it under 应用管理.")
    return f"The Secret, AgentId and this server's address are accepted ({agent.get('name')})."


def _archive(app: App) -> str:
    from bot.channels.wecom.archive import keys, reader

    config = settings(app)
    assert config.wecom_archive_keys
    with app.db.read() as session:
        at = reader.cursor(app, session) or reader.Cursor(0, 0, 0)
    with closing(Library(config)) as library:
        opened = keys.open_batch(library, config.wecom_archive_keys, library.pull(max(at.seq - 1, 0), 10), at.proven)
    if opened.blocked:
        raise opened.blocked
    read = "Records can be fetched and decrypted." if opened.records else "It answers, but no record has tried the key."
    enabled = sum(room.group_id is not None for room in rooms.listed(app))
    return f"{read} " + (f"Rooms enabled: {enabled}." if enabled else "No room is enabled: see `guanjia wecom rooms`.")


def _destinations(app: App) -> list[Check]:
    places = {place: f"alerts, {place.label}" for place in app.settings.alerts}
    for group in groups.every(app):
        places |= {place: f"{group.name}, {place.label}" for place in group.config.every_destination}
    return [
        _run(f"WeCom destination ({name})", partial(_destination, app, place))
        for place, name in places.items()
        if place.kind in (WEBHOOK, APP, PUSH)
    ]


def _destination(app: App, place: Destination) -> str:
    sender = senders(app)[place.kind]
    if fault := sender.fault(place):
        raise DeliveryError(fault)
    if isinstance(sender, WebhookSender):
        sender.probe(place)
        return "WeCom knows its key."
    if not sender.configured:
        needed = "a self-built app" if place.kind == APP else "the bot's long connection"
        raise DeliveryError(f"It needs {needed}. See docs/wecom.md for the settings.")
    if place.kind == APP:
        return f"The app can reach {api.as_app(app).call('user/get', userid=place.target).get('name')}."
    return "It works once somebody has @-mentioned the bot in that chat."
