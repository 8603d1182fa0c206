"""WeCom's side of the bot's long connection."""

import json
import logging
import threading
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.fakes.wecom import event

BOT_ID, BOT_SECRET = "aibDemo", "socket-secret-Vt77"
_quiet = logging.getLogger("fake-socket")
_quiet.setLevel(logging.CRITICAL)


class FakeSocket:
    """`posts` holds each chat's (command, markdown). While `deaf`, nothing is answered. `refusing` is an errcode."""

    def __init__(self, clock=lambda: datetime.now(UTC)):
        self.posts = defaultdict(list)
        self.welcomes = []
        self.attempts = self.subscriptions = self.pings = 0
        self.deaf = False
        self.refusing = None
        self.current = None
        self._clock = clock
        self._lock = threading.RLock()
        self._asked = {}
        self._chats = {}
        self._times = defaultdict(list)
        self._server = serve(self._serve, "127.0.0.1", 0, ping_interval=None, logger=_quiet)
        self.env = {
            "GUANJIA_WECOM_SOCKET_URL": f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}",
            "GUANJIA_WECOM_BOT_ID": BOT_ID,
            "GUANJIA_WECOM_BOT_SECRET": BOT_SECRET,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def texts(self, chat):
        return [markdown["content"] for _, markdown in self.posts[chat]]

    def deliver(self, body):
        request_id, is_event = uuid4().hex, body["msgtype"] == "event"
        chat = body.get("chatid") or body["from"]["userid"]
        self._asked[request_id] = chat
        if not is_event:
            self._chats[chat] = 2 if "chatid" in body else 1
        command = "aibot_event_callback" if is_event else "aibot_msg_callback"
        self.current.send(json.dumps({"cmd": command, "headers": {"req_id": request_id}, "body": body}))

    def drop(self):
        """Close cleanly. Questions that came on this connection cannot be replied to on the next."""
        socket, self.current = self.current, None
        self._asked.clear()
        socket.close()

    def displace(self):
        with suppress(ConnectionClosed):
            self.deliver(event("disconnected_event"))
        self.drop()

    def _serve(self, socket):
        with suppress(ConnectionClosed):
            for data in socket:
                frame = json.loads(data)
                self.pings += frame["cmd"] == "ping"
                if not self.deaf:
                    with self._lock:
                        code = self._handle(socket, frame["cmd"], frame["headers"]["req_id"], frame.get("body"))
                    socket.send(json.dumps({"headers": frame["headers"], "errcode": code, "errmsg": data}))

    def _handle(self, socket, command, request_id, body):
        if command == "aibot_subscribe":
            return self._subscribe(socket, body)
        if socket is not self.current:
            return 846609
        if command == "aibot_respond_welcome_msg":
            self.welcomes.append(body["text"]["content"])
        elif command == "aibot_respond_msg":
            return self._post(self._asked[request_id], command, body) if request_id in self._asked else 846605
        elif command == "aibot_send_msg":
            known = self._chats.get(body["chatid"]) == body["chat_type"]
            return self._post(body["chatid"], command, body) if known else 846607
        return 0

    def _subscribe(self, socket, body):
        self.attempts += 1
        if self.refusing or body != {"bot_id": BOT_ID, "secret": BOT_SECRET}:
            return self.refusing or 853000
        if self.current:
            self.displace()
        self.current = socket
        self.subscriptions += 1
        return 0

    def _post(self, chat, command, body):
        now = self._clock()
        if len(body["markdown"]["content"].encode()) > 20480:
            return 40058
        if sum(now - time < timedelta(minutes=1) for time in self._times[chat]) >= 30:
            return 846607
        self._times[chat].append(now)
        self.posts[chat].append((command, body["markdown"]))
        return 0
