"""Feishu's open API, its groups and their custom robots, with the documented limits and error codes."""

import base64
import hashlib
import hmac
import itertools
import json
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.fakes.server import FakeServer, Response

APP_ID, APP_SECRET = "cli_test", "app-secret-7f3a"
VERIFICATION_TOKEN, ENCRYPT_KEY = "verification-91c2", "encrypt-key-55d0"
BOT = "ou_bot"
PEOPLE = {"ou_zhou": "周岚", "ou_ma": "马骁", "ou_lin": "林晓"}
CALLBACK_SETTINGS = {"GUANJIA_FEISHU_VERIFICATION_TOKEN": VERIFICATION_TOKEN, "GUANJIA_FEISHU_ENCRYPT_KEY": ENCRYPT_KEY}
_ids = itertools.count(1)


def envelope(kind, event):
    header = {"event_id": f"e{next(_ids)}", "event_type": kind, "token": VERIFICATION_TOKEN, "app_id": APP_ID}
    return {"schema": "2.0", "header": header, "event": event}


def sealed(event, key=ENCRYPT_KEY, timestamp=1798160400):
    """The `content` and `headers` of the callback that carries an event."""
    plain, iv = json.dumps(event).encode(), os.urandom(16)
    missing = 16 - len(plain) % 16
    cipher = Cipher(algorithms.AES(hashlib.sha256(key.encode()).digest()), modes.CBC(iv)).encryptor()
    data = iv + cipher.update(plain + bytes([missing]) * missing) + cipher.finalize()
    body = json.dumps({"encrypt": base64.b64encode(data).decode()}).encode()
    headers = {"X-Lark-Request-Timestamp": str(timestamp), "X-Lark-Request-Nonce": "n1"}
    headers["X-Lark-Signature"] = hashlib.sha256(f"{timestamp}n1{key}".encode() + body).hexdigest()
    return {"content": body, "headers": headers}


class RefusalError(Exception):
    def __init__(self, code, status=400, **headers):
        self.response = Response({"code": code, "msg": "fake"}, status, headers)


@dataclass
class Chat:
    name: str = "华东销售群"
    members: dict = field(default_factory=lambda: dict(PEOPLE))
    history: list = field(default_factory=list)
    has_bot: bool = True


@dataclass(frozen=True)
class Sent:
    text: str
    parent: str | None = None


class FakeFeishu(FakeServer):
    """`sent` holds what each chat, member or robot's key has been shown.

    `failing` maps a route's name to what its next calls get: a code, a Response, None for the real answer, or
    "lost" for a call that is carried out and never answered. `before` maps one to a function that runs first.
    """

    def __init__(self, clock=lambda: datetime.now(UTC)):
        super().__init__()
        self.clock = clock
        self.bot_name = "群聊管家"
        self.chats = defaultdict(Chat)
        self.sent = defaultdict(list)
        self.files, self.tokens, self.robots, self.before = {}, {}, {}, {}
        self.failing = defaultdict(list)
        self.calls = []
        self.socket_url = None
        self._uuids = {}
        self._times = defaultdict(list)

    @property
    def settings(self):
        credentials = {"GUANJIA_FEISHU_APP_ID": APP_ID, "GUANJIA_FEISHU_APP_SECRET": APP_SECRET}
        return CALLBACK_SETTINGS | credentials | {"GUANJIA_FEISHU_BASE_URL": self.url}

    def robot(self, key="robot-key-1", secret="SECdemo"):
        self.robots[key] = secret
        return {"kind": "feishu-webhook", "target": f"{self.url}/open-apis/bot/v2/hook/{key}", "secret": secret}

    def texts(self, receiver="oc_1"):
        return [sent.text for sent in self.sent[receiver]]

    def say(self, sender, content, *, chat="oc_1", kind="text", at=(), time=None, chat_type="group", **fields):
        """Put a message in the chat's history and return its event. `at` lists the ids behind @_user_1 and so on."""
        names = self.chats[chat].members | {BOT: self.bot_name}
        mentions = [{"key": f"@_user_{n}", "id": who, "name": names[who]} for n, who in enumerate(at, 1)]
        raw = json.dumps({"text": content} if isinstance(content, str) else content)
        created = str(int((time or self.clock()).timestamp() * 1000))
        common = {"message_id": f"om_{next(_ids)}", "chat_id": chat, "create_time": created} | fields
        who = {"id": sender, "sender_type": "user" if sender.startswith("ou_") else "app"}
        listed = {"msg_type": kind, "body": {"content": raw}, "sender": who, "deleted": False}
        self.chats[chat].history.append(common | listed | ({"mentions": mentions} if mentions else {}))
        message = common | {"chat_type": chat_type, "message_type": kind, "content": raw}
        if mentions:
            message["mentions"] = [mention | {"id": {"open_id": mention["id"]}} for mention in mentions]
        who = {"sender_id": {"open_id": sender}, "sender_type": who["sender_type"]}
        return envelope("im.message.receive_v1", {"sender": who, "message": message})

    def upload(self, sender, name, data, **options):
        key = f"file_v3_{next(_ids)}"
        event = self.say(sender, {"file_key": key, "file_name": name}, kind="file", **options)
        self.files[message_id(event), key] = data
        return event

    def recall(self, event):
        item = self._message(message_id(event))
        item |= {"deleted": True, "body": {"content": "This message was recalled"}}
        time = str(int(self.clock().timestamp() * 1000))
        recalled = {"message_id": item["message_id"], "chat_id": item["chat_id"], "recall_time": time}
        return envelope("im.message.recalled_v1", recalled)

    def respond(self, request):
        for name, (method, pattern) in _ROUTES.items():
            if request.method == method and (found := re.fullmatch(pattern, request.path)):
                self.before.get(name, lambda: None)()
                with self.lock:
                    return self._answer(name, request, found.groups())
        return Response("404 page not found", 404)

    def _answer(self, name, request, arguments):
        self.calls.append(name)
        outcome = self.failing[name].pop(0) if self.failing[name] else None
        try:
            if isinstance(outcome, Response):
                return outcome
            if isinstance(outcome, int):
                raise RefusalError(outcome)
            if name not in ("token", "endpoint", "hook"):
                expiry = self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
                _require(expiry and expiry > self.clock(), 99991663)
            result = getattr(self, f"_on_{name}")(request, *arguments)
        except RefusalError as refusal:
            return refusal.response
        if outcome == "lost":
            return None
        return Response(result if isinstance(result, bytes) else {"code": 0, "msg": "success"} | result)

    def _on_token(self, request):
        _require(request.json == {"app_id": APP_ID, "app_secret": APP_SECRET}, 10014)
        now = self.clock()
        token = next((token for token, end in self.tokens.items() if end - now > timedelta(minutes=30)), None)
        if token is None:
            self.tokens[token := f"t-access-{next(_ids)}"] = now + timedelta(hours=2)
        return {"tenant_access_token": token, "expire": int((self.tokens[token] - now).total_seconds())}

    def _on_endpoint(self, request):
        _require(request.json == {"AppID": APP_ID, "AppSecret": APP_SECRET}, 10014)
        return {"data": {"URL": self.socket_url, "ClientConfig": {"PingInterval": 120}}}

    def _on_bot(self, _):
        return {"bot": {"open_id": BOT, "app_name": self.bot_name}}

    def _on_chat(self, _, chat):
        return {"data": {"name": self._chat(chat, 232011).name}}

    def _on_members(self, request, chat):
        members = self._chat(chat, 232011).members
        return _page(request, [{"member_id": key, "name": name} for key, name in members.items()], 100)

    def _on_history(self, request):
        query = request.query
        if query["container_id_type"] == "thread":
            _require("start_time" not in query, 230001)
            everything = (item for chat in self.chats.values() for item in chat.history)
            return _page(request, [item for item in everything if item.get("thread_id") == query["container_id"]], 50)
        start, end = int(query.get("start_time", 0)), int(query.get("end_time", 10**10))
        _require(end <= 10**10, 230001)  # seconds, not milliseconds
        items = [
            item
            for item in self._chat(query["container_id"]).history
            if start <= int(item["create_time"]) // 1000 <= end
            and not (item.get("thread_id") and item.get("parent_id"))
        ]
        return _page(request, sorted(items, key=lambda item: int(item["create_time"])), 50)

    def _on_resource(self, request, message, key):
        _require(request.query == {"type": "file"} and (message, key) in self.files, 234003)
        return self.files[message, key]

    def _on_create(self, request):
        receiver = request.json["receive_id"]
        prefix = {"chat_id": "oc_", "open_id": "ou_"}[request.query["receive_id_type"]]
        _require(receiver.startswith(prefix), 230001)
        return self._send(request, receiver, None)

    def _on_reply(self, request, parent):
        item = self._message(parent)
        _require(not item["deleted"], 230011)
        return self._send(request, item["chat_id"], parent)

    def _send(self, request, receiver, parent):
        body, now = request.json, self.clock()
        uuid = body.get("uuid") or str(next(_ids))
        _require(body["msg_type"] == "text" and isinstance(body["content"], str) and len(uuid) <= 50, 230001)
        _require(len(request.body) <= 150_000, 230025)
        if receiver.startswith("oc_"):
            self._chat(receiver)
        if uuid not in self._uuids or now - self._uuids[uuid] >= timedelta(hours=1):
            self._pace(receiver, 5, timedelta(seconds=1), 230020)
            self._uuids[uuid] = now
            text = json.loads(body["content"])["text"]
            self.sent[receiver].append(Sent(text, parent))
            self.say(APP_ID, text, chat=receiver)
        return {"data": {"message_id": f"om_{next(_ids)}"}}

    def _on_hook(self, request, key):
        body = request.json
        _require(key in self.robots, 19001)
        if secret := self.robots[key]:
            stamp = body.get("timestamp", 0)
            mac = hmac.new(f"{stamp}\n{secret}".encode(), digestmod=hashlib.sha256)
            _require(body.get("sign") == base64.b64encode(mac.digest()).decode(), 19021)
            _require(abs(self.clock().timestamp() - int(stamp)) <= 3600, 19021)
        _require(len(request.body) <= 20_000 and body["msg_type"] == "text", 9499)
        self._pace(key, 5, timedelta(seconds=1), 11232)
        self.sent[key].append(Sent(body["content"]["text"]))
        return {}

    def _pace(self, receiver, limit, window, code):
        now = self.clock()
        _require(sum(now - time < window for time in self._times[receiver]) < limit, code)
        self._times[receiver].append(now)

    def _chat(self, chat, code=230002):
        _require(self.chats[chat].has_bot, code)
        return self.chats[chat]

    def _message(self, wanted):
        return next(item for chat in self.chats.values() for item in chat.history if item["message_id"] == wanted)


_ROUTES = {
    "token": ("POST", "/open-apis/auth/v3/tenant_access_token/internal"),
    "endpoint": ("POST", "/callback/ws/endpoint"),
    "bot": ("GET", "/open-apis/bot/v3/info"),
    "chat": ("GET", "/open-apis/im/v1/chats/([^/]+)"),
    "members": ("GET", "/open-apis/im/v1/chats/([^/]+)/members"),
    "history": ("GET", "/open-apis/im/v1/messages"),
    "resource": ("GET", "/open-apis/im/v1/messages/([^/]+)/resources/([^/]+)"),
    "create": ("POST", "/open-apis/im/v1/messages"),
    "reply": ("POST", "/open-apis/im/v1/messages/([^/]+)/reply"),
    "hook": ("POST", "/open-apis/bot/v2/hook/([^/]+)"),
}


def message_id(event):
    return event["event"]["message"]["message_id"]


def _require(condition, code):
    if not condition:
        raise RefusalError(code)


def _page(request, items, largest):
    size, start = int(request.query.get("page_size", 20)), int(request.query.get("page_token", "p0")[1:])
    _require(size <= largest, 230001)
    more = {"page_token": f"p{start + size}"} if start + size < len(items) else {}
    return {"data": {"items": items[start : start + size], "has_more": bool(more)} | more}
