"""Keeping the bot's long connection open, in the one process that holds its lease."""

import logging
import random
from collections import deque
from contextlib import suppress
from datetime import datetime, timedelta
from threading import Event

from pydantic import ValidationError

from bot.app import App
from bot.channels.leased import Lease
from bot.channels.wecom import connection, errors, inbound, status
from bot.channels.wecom.connection import BEAT_SECONDS, ONLINE, Connection, Frame
from bot.channels.wecom.origin import Origin
from bot.channels.wecom.payloads import Payload
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import BOT
from bot.delivery.senders import DeliveryError
from bot.errors import explain
from bot.service.jobs import SENDS
from storage import shared
from storage.database import Session, UnavailableError

LEASE_NAME = "wecom-socket"
LEASE = timedelta(seconds=20)
HEARTBEAT = timedelta(seconds=30)
LONGEST_WAIT = timedelta(minutes=1)
REFUSED_WAIT = timedelta(minutes=5)
"""After a refusal or a displacement. Two programs that each came straight back would both lose messages."""
LONG_DEAD = timedelta(minutes=10)
_MOST_HELD = 1000
log = logging.getLogger(__name__)


class _DisplacedError(DeliveryError):
    def __init__(self) -> None:
        super().__init__("Another program has connected as this bot. Stop it, or give it a bot of its own.")


def keep(app: App, stopping: Event) -> None:
    if settings(app).wecom_bot_id:
        lease = _SocketLease(app, LEASE_NAME, LEASE)
        lease.run(stopping, _Keeper(app, lease).step)


class _SocketLease(Lease):
    def take(self, session: Session) -> bool:
        """Each renewal also tells the other processes whether the connection is up."""
        ours = super().take(session)
        if ours and connection.slot(self._app).connection:
            shared.put(session, ONLINE, {"online": True}, expires=self._app.clock() + LEASE)
        elif ours:
            shared.drop(session, ONLINE)
        return ours


class _Keeper:
    def __init__(self, app: App, lease: Lease) -> None:
        self._app = app
        self._lease = lease
        self._failed: datetime | None = None
        self._wait = timedelta()
        self._down_since: datetime | None = None
        self._held: deque[tuple[Payload, Origin]] = deque(maxlen=_MOST_HELD)
        """WeCom sends a frame once, so what the database cannot take at present waits here."""

    def step(self) -> None:
        if self._passed(self._failed, self._wait):
            self._connect()
        self._store_held()
        self._lease.wait(BEAT_SECONDS)
        if not self._lease.held():  # how long it is down is now for another process to judge
            self._down_since = None

    def _passed(self, since: datetime | None, length: timedelta) -> bool:
        return since is None or abs(self._app.clock() - since) >= length  # the clock may be set back

    def _connect(self) -> None:
        began, slot = self._app.clock(), connection.slot(self._app)
        try:
            with connection.subscribed(self._app) as socket:
                slot.connection = socket
                try:
                    self._listen(socket)
                finally:
                    slot.connection = None
        except DeliveryError as error:
            if self._lease.held(recheck=True):  # otherwise it was one of our own processes that took over
                self._fail(error, lasted=self._passed(began, LONGEST_WAIT))

    def _listen(self, socket: Connection) -> None:
        opened = pinged = self._app.clock()
        unanswered = None
        self._lease.held(recheck=True)
        while self._lease.held():
            frame = socket.early.pop(0) if socket.early else socket.receive(BEAT_SECONDS)
            if frame and "cmd" in frame:
                self._take(socket, frame)
            elif frame and connection.request_id_of(frame) == unanswered:
                errors.check(frame)
                unanswered = None
            if not frame and self._passed(pinged, HEARTBEAT):
                if unanswered:
                    raise DeliveryError("WeCom stopped answering the long connection's heartbeat")
                pinged, unanswered = self._app.clock(), socket.send("ping")
            if self._passed(opened, HEARTBEAT):  # one that drops again at once is as good as dead
                self._down_since = None
            self._store_held()
            status.note(self._app, status.SOCKET)
            self._app.bells[SENDS].set()

    def _take(self, socket: Connection, frame: Frame) -> None:
        try:
            payload = Payload.model_validate(frame.get("body"))
        except ValidationError as error:
            log.warning("A frame from WeCom was not understood: %s", explain(error))
            return
        request_id = connection.request_id_of(frame)
        if payload.event_type == "disconnected_event":
            raise _DisplacedError
        if payload.event_type == "enter_chat":
            socket.send("aibot_respond_welcome_msg", inbound.welcome(self._app), request_id)
            return
        origin = Origin("socket", request_id, self._app.clock().timestamp(), payload.user, payload.group_chat)
        self._held.append((payload, origin))
        self._store_held()

    def _store_held(self) -> None:
        while self._held:
            try:
                inbound.take(self._app, *self._held[0])
            except UnavailableError:
                return
            except Exception:
                log.exception("A message from WeCom could not be stored")
            self._held.popleft()

    def _fail(self, error: DeliveryError, *, lasted: bool) -> None:
        displaced = isinstance(error, _DisplacedError)
        self._failed = now = self._app.clock()
        self._down_since = self._down_since or now
        doubled = timedelta(seconds=1) if lasted else max(self._wait * random.uniform(1.5, 2), timedelta(seconds=1))
        self._wait = REFUSED_WAIT if displaced or error.permanent else min(doubled, LONGEST_WAIT)
        log.warning("%s Connecting again in %d s", str(error).rstrip(".") + ".", self._wait.total_seconds())
        status.note(self._app, status.SOCKET, str(error))
        lost = "期间@机器人的消息收不到，恢复后需要重发。"
        with suppress(UnavailableError):
            if displaced:
                text = f"机器人的长连接被另一个程序顶掉了，{lost}\n请停掉使用同一个 Bot ID 的程序，我每5分钟重连一次。"
                status.tell(self._app, BOT, "displaced", text)
            elif error.permanent or self._passed(self._down_since, LONG_DEAD):
                status.tell(self._app, BOT, "down", f"机器人的长连接连不上，{lost}\n原因：{error}")
