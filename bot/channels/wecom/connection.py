"""One long connection to WeCom: frames, their acknowledgements, and which process has it."""

import json
import logging
import queue
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from bot.app import App
from bot.channels.wecom import errors
from bot.channels.wecom.settings import revealed, settings
from bot.delivery.senders import DeliveryError
from bot.service.jobs import NotYet
from storage import shared

if TYPE_CHECKING:
    from websockets.sync.client import ClientConnection

ONLINE = "wecom:socket"
"""The key of a value that lives while some process has the connection."""
BEAT_SECONDS = 0.25
"""How often that process looks for sends. The others look once a second, so a send that they pass on is its."""
ACK_SECONDS = 5
_NOT_SUBSCRIBED = 846609
Frame = dict[str, Any]

_quiet = logging.getLogger(f"{__name__}.frames")
_quiet.setLevel(logging.CRITICAL)  # the library logs frames, which hold the secret and members' words


class Connection:
    """One thread calls `receive`. Any other may call `request` meanwhile."""

    def __init__(self, socket: "ClientConnection") -> None:
        self._socket = socket
        self._waiting: dict[str, queue.SimpleQueue[Frame]] = {}
        self.early: list[Frame] = []
        """What came before the subscription's acknowledgement."""

    def send(self, command: str, body: Frame | None = None, request_id: str | None = None) -> str:
        frame = {"cmd": command, "headers": {"req_id": (request_id := request_id or uuid4().hex)}}
        with _network():
            self._socket.send(json.dumps(frame | ({"body": body} if body else {}), ensure_ascii=False))
        return request_id

    def request(self, command: str, body: Frame, request_id: str | None = None) -> None:
        """Send, and wait until WeCom has accepted it."""
        request_id = request_id or uuid4().hex
        answers = self._waiting[request_id] = queue.SimpleQueue()
        try:
            self.send(command, body, request_id)
            ack = answers.get(timeout=ACK_SECONDS)
        except queue.Empty:
            raise DeliveryError("WeCom did not acknowledge the message on the long connection") from None
        finally:
            self._waiting.pop(request_id, None)
        if ack.get("errcode") == _NOT_SUBSCRIBED:  # the socket looks open, but only a new one will work
            self._socket.close()
        errors.check(ack)

    def receive(self, seconds: float) -> Frame | None:
        """The next frame that no `request` is waiting for, if one comes in time."""
        with _network():
            try:
                data = self._socket.recv(seconds)
            except TimeoutError:
                return None
        try:
            frame = json.loads(data)
        except (ValueError, RecursionError):
            return None
        if not isinstance(frame, dict):
            return None
        if "cmd" not in frame and (answers := self._waiting.get(request_id_of(frame))):
            answers.put(frame)
            return None
        return frame

    def subscribe(self, bot_id: str, secret: str) -> None:
        asked = self.send("aibot_subscribe", {"bot_id": bot_id, "secret": secret})
        while frame := self.receive(2 * ACK_SECONDS):
            if request_id_of(frame) == asked:
                errors.check(frame)
                return
            self.early.append(frame)
        raise DeliveryError("WeCom did not answer the long connection's subscription")


def request_id_of(frame: Frame) -> str:
    headers = frame.get("headers")
    return str(headers.get("req_id")) if isinstance(headers, dict) else ""


@contextmanager
def subscribed(app: App) -> Iterator[Connection]:
    """A new connection, which displaces any other that the bot has."""
    from websockets.sync.client import connect

    config = settings(app)
    with ExitStack() as stack:
        with _network():
            # WeCom has a heartbeat of its own, and does not promise to answer the protocol's.
            opening = connect(config.wecom_socket_url, ping_interval=None, close_timeout=2, logger=_quiet)
            connection = Connection(stack.enter_context(opening))
        connection.subscribe(config.wecom_bot_id or "", revealed(config.wecom_bot_secret))
        yield connection


@contextmanager
def _network() -> Iterator[None]:
    from websockets.exceptions import WebSocketException

    try:
        yield
    except (WebSocketException, OSError) as error:
        raise DeliveryError(f"The long connection to WeCom failed ({type(error).__name__})") from None


@dataclass
class Slot:
    connection: Connection | None = None


def slot(app: App) -> Slot:
    return app.once(_slot)


def _slot(_: App) -> Slot:
    return Slot()


def current(app: App) -> Connection:
    """For a job: this process's connection. Otherwise the job is left to the process that has one, or fails."""
    if connection := slot(app).connection:
        return connection
    with app.db.read() as session:
        if shared.get(session, ONLINE, app.clock()):
            raise NotYet(timedelta(seconds=BEAT_SECONDS))
    if settings(app).wecom_bot_id is None:
        raise DeliveryError("Set GUANJIA_WECOM_BOT_ID and GUANJIA_WECOM_BOT_SECRET first", permanent=True)
    raise DeliveryError("The long connection to WeCom is down")
