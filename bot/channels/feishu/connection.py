"""Receiving events by long connection, for a server with no public address."""

import json
import logging
import time
from dataclasses import replace
from datetime import timedelta
from functools import partial
from threading import Event
from typing import TYPE_CHECKING
from urllib.parse import parse_qs, urlsplit

from pydantic import AliasPath, BaseModel, Field, ValidationError

from bot import health
from bot.app import App
from bot.channels.feishu import events, frames, outages
from bot.channels.feishu.api import api
from bot.channels.feishu.settings import settings
from bot.channels.leased import Lease
from bot.delivery.alerts import alert
from bot.delivery.senders import DeliveryError
from bot.errors import explain
from storage.database import UnavailableError

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

HEALTH = "飞书长连接"
LEASE_NAME = "feishu-connection"
LEASE = timedelta(seconds=30)
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
STEADY_SECONDS = 60
"""A connection that lasts this long has worked, and its end is routine."""
FAILURES_BEFORE_ALERT = 8
POLL_SECONDS = 0.5
log = logging.getLogger(__name__)

# It logs the address with its ticket, and every frame.
logging.getLogger("websockets.client").setLevel(logging.WARNING)


class Endpoint(BaseModel):
    url: str = Field(validation_alias="URL", repr=False)
    ping_seconds: float = Field(default=120, gt=0, validation_alias=AliasPath("ClientConfig", "PingInterval"))


def endpoint(app: App) -> Endpoint:
    return api(app).log_in(Endpoint, "callback/ws/endpoint", "AppID", "AppSecret")


def run(app: App, stopping: Event) -> None:
    if settings(app).feishu_long_connection:
        lease = Lease(app, LEASE_NAME, LEASE)
        lease.run(stopping, partial(_Listener(app).connect_once, lease))


class _Listener:
    def __init__(self, app: App) -> None:
        self._app = app
        self._failures = 0

    def connect_once(self, lease: Lease) -> None:
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        began = time.monotonic()
        try:
            place = endpoint(self._app)
            with connect(place.url, close_timeout=2) as socket:
                self._listen(socket, place, lease)
            return
        except DeliveryError as error:
            cause = str(error)
        except (WebSocketException, OSError, ValueError) as error:
            cause = type(error).__name__  # its text can hold the address
        self._failures = 1 if time.monotonic() - began > STEADY_SECONDS else self._failures + 1
        log.warning("The long connection to Feishu is down: %s", cause)
        health.note(self._app, HEALTH, f"连接中断，正在重连：{cause}")
        if self._failures >= FAILURES_BEFORE_ALERT:
            text = f"飞书长连接连不上，暂时收不到群消息，还在自动重连。\n原因：{cause}"
            alert(self._app, None, "feishu-connection", text)
        lease.wait(min(FIRST_WAIT_SECONDS * 2 ** min(self._failures - 1, 16), LONGEST_WAIT_SECONDS))

    def _listen(self, socket: "ClientConnection", place: Endpoint, lease: Lease) -> None:
        """A socket that dies silently is noticed by the library's own keepalive."""
        service = int(parse_qs(urlsplit(place.url).query).get("service_id", ["0"])[0])
        ping = frames.encode(frames.Frame(service=service, headers={"type": "ping"}))
        joiner, ping_at, note_at = frames.Joiner(), 0.0, 0.0
        while lease.held():
            if (now := time.monotonic()) >= ping_at:
                socket.send(ping)
                ping_at = now + place.ping_seconds
            if now >= note_at:
                outages.note_listening(self._app)
                health.note(self._app, HEALTH)
                note_at = now + outages.BEAT.total_seconds() / 4
            try:
                frame = frames.decode(socket.recv(POLL_SECONDS, decode=False))
            except TimeoutError:
                continue
            if frame.method == frames.DATA and (event := joiner.add(frame)) is not None:
                verdict = json.dumps({"code": self._commit(event)}).encode()
                socket.send(frames.encode(replace(frame, payload=verdict)))

    def _commit(self, event: bytes) -> int:
        """Anything but 200 has Feishu send the event again."""
        try:
            events.handle(self._app, json.loads(event))
        except UnavailableError as error:
            log.warning("%s", error)
            return 500
        except (ValueError, RecursionError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else type(error).__name__
            log.warning("A Feishu event is malformed: %s", cause)
            return 400
        return 200
