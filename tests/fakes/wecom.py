"""WeCom's HTTP API, and its side of the callbacks. The cipher is written from the protocol, apart from wechatpy's."""

import base64
import hashlib
import itertools
import json
import os
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.fakes.server import Response
from tests.fakes.webhook import FakeWebhook

CORP_ID, AGENT_ID, CHAT = "wwDemoCorp", 1000002, "wrDemoRoom01"
TOKEN, AES_KEY = "demoToken2026", "wnboKRhwNOTNYghhPTewBfYXUVSDiygP2nYU52jovSk"
APP_SECRET, ARCHIVE_SECRET = "app-secret-Zq81", "archive-secret-Kp42"
CALLBACK_ENV = {"GUANJIA_WECOM_BOT_TOKEN": TOKEN, "GUANJIA_WECOM_BOT_AES_KEY": AES_KEY}
DEPARTMENTS = {1: "示例科技", 2: "销售", 3: "售前"}
_ids = itertools.count(1)


def _cipher(aes_key):
    key = base64.b64decode(aes_key + "=")
    return Cipher(algorithms.AES(key), modes.CBC(key[:16]))


def encrypt_file(data, aes_key=AES_KEY):
    padding = 32 - len(data) % 32
    return _cipher(aes_key).encryptor().update(data + bytes([padding]) * padding)


def encrypt(text, receiver="", aes_key=AES_KEY, prefix=None):
    data = text.encode()
    framed = (prefix or os.urandom(16)) + len(data).to_bytes(4) + data + receiver.encode()
    return base64.b64encode(encrypt_file(framed, aes_key)).decode()


def decrypt(encrypted):
    plain = _cipher(AES_KEY).decryptor().update(base64.b64decode(encrypted))
    end = 20 + int.from_bytes(plain[16:20])
    assert len(plain) % 32 == 0 and plain[end:] == plain[-1:] * plain[-1], "wrong padding or receive id"
    return plain[20:end].decode()


def sign(timestamp, nonce, encrypted, token=TOKEN):
    return hashlib.sha1("".join(sorted([token, str(timestamp), nonce, encrypted])).encode()).hexdigest()


def message(text, user="lin.xiao", chat=CHAT, **fields):
    """What the bot is sent. Without a chat it is a single chat's."""
    where = {"chattype": "group", "chatid": chat} if chat else {"chattype": "single"}
    content = {} if text is None else {"msgtype": "text", "text": {"content": text}}
    return {"msgid": f"m-{next(_ids)}", "aibotid": "aibDemo", "from": {"userid": user}} | where | content | fields


def event(kind, user="lin.xiao", **details):
    return message(None, user, None, msgtype="event", event={"eventtype": kind} | ({kind: details} if details else {}))


class Caller:
    """Calls our addresses as WeCom does, through an HTTP client, and checks what comes back."""

    def __init__(self, http, clock=lambda: datetime.now(UTC)):
        self.http = http
        self._clock = clock

    def query(self, encrypted, *, age=0, token=TOKEN):
        timestamp, nonce = int(self._clock().timestamp()) - age, str(next(_ids))
        return {"msg_signature": sign(timestamp, nonce, encrypted, token), "timestamp": timestamp, "nonce": nonce}

    def post(self, body, *, aes_key=AES_KEY, **signing):
        encrypted = encrypt(body if isinstance(body, str) else json.dumps(body), aes_key=aes_key)
        return self.http.post("/wecom/bot", params=self.query(encrypted, **signing), json={"encrypt": encrypted})

    def deliver(self, body):
        """The passive reply, or None for a bare acknowledgement."""
        response = self.post(body)
        assert response.status_code == 200, response.text
        if not response.content:
            return None
        sealed = response.json()
        assert sealed["nonce"] == response.request.url.params["nonce"]
        assert sealed["msgsignature"] == sign(sealed["timestamp"], sealed["nonce"], sealed["encrypt"])
        reply = json.loads(decrypt(sealed["encrypt"]))
        assert reply["msgtype"] == ("text" if body["msgtype"] == "event" else "stream")
        assert len(reply[reply["msgtype"]]["content"].encode()) <= 20480
        return reply[reply["msgtype"]]

    def poll(self, stream):
        return self.deliver(message(None, msgtype="stream", stream={"id": stream["id"]}))

    def post_xml(self, path, receiver=CORP_ID, **fields):
        inner = "".join(f"<{name}><![CDATA[{value}]]></{name}>" for name, value in fields.items())
        encrypted = encrypt(f"<xml>{inner}</xml>", receiver)
        body = f"<xml><ToUserName><![CDATA[{CORP_ID}]]></ToUserName><Encrypt><![CDATA[{encrypted}]]></Encrypt></xml>"
        return self.http.post(path, params=self.query(encrypted), content=body)


class FakeWeCom(FakeWebhook):
    """`failing` also maps a path under /cgi-bin/ to its errcode. `replies` and `private` hold what was read."""

    def __init__(self, clock=lambda: datetime.now(UTC)):
        super().__init__(clock)
        self.users = {
            "zhou.lan": {"name": "周岚", "department": [2], "status": 1},
            "ma.xiao": {"name": "马骁", "department": [1, 2], "status": 1},
            "lin.xiao": {"name": "林晓", "department": [2, 3], "main_department": 3, "status": 1},
        }
        self.opaque = {"woDemoLinXiao0001": "lin.xiao"}
        self.rooms = {CHAT: {"roomname": "华东销售群", "members": list(self.users)}}
        self.replies = []
        self.private = defaultdict(list)
        self.tokens = {}
        self.reply_codes = {}
        self._files = {}

    @property
    def app_env(self):
        return {
            "GUANJIA_WECOM_BASE_URL": self.url,
            "GUANJIA_WECOM_CORP_ID": CORP_ID,
            "GUANJIA_WECOM_AGENT_ID": str(AGENT_ID),
            "GUANJIA_WECOM_APP_SECRET": APP_SECRET,
        }

    @property
    def answers(self):
        return [reply["content"] for reply in self.replies]

    def calls(self, path):
        return sum(request.path == f"/cgi-bin/{path}" for request in self.requests)

    def message(self, *args, **fields):
        """A message with a `response_url`, which works once within an hour."""
        code = f"reply-code-{next(_ids)}"
        self.reply_codes[code] = self._clock() + timedelta(hours=1)
        return message(*args, response_url=f"{self.url}/cgi-bin/aibot/response?response_code={code}", **fields)

    def file(self, name, data, aes_key=AES_KEY):
        path = f"/media/{next(_ids)}"
        self._files[path] = name, encrypt_file(data, aes_key), self._clock() + timedelta(minutes=5)
        return {"url": self.url + path}

    def respond(self, request):
        if request.path == "/cgi-bin/webhook/send":
            return super().respond(request)
        if request.path in self._files:
            name, data, until = self._files[request.path]
            headers = {"Content-Disposition": f"attachment; filename={quote(name)}"}
            return Response(data, headers=headers) if self._clock() < until else Response("expired", 403)
        path = request.path.removeprefix("/cgi-bin/")
        with self.lock:
            outcome = self.failing.get(path) or self._call(path, request)
        if isinstance(outcome, int):  # the real errmsg can echo the request too
            return Response({"errcode": outcome, "errmsg": f"{request.query}, from ip: 203.0.113.7, more info"})
        return outcome if isinstance(outcome, Response) else Response({"errcode": 0, "errmsg": "ok"} | outcome)

    def _call(self, path, request):
        if b"\\u4e" in request.body:
            return 40033
        if path == "gettoken":
            return self._token(request.query)
        if path == "aibot/response":
            return self._reply(request.query["response_code"], request.json["markdown"])
        secret, until = self.tokens.get(request.query.get("access_token"), (None, None))
        if secret is None or self._clock() >= until:
            return 40014 if secret is None else 42001
        if (secret == ARCHIVE_SECRET) != path.startswith("msgaudit/"):
            return 48002
        return getattr(self, "_" + path.replace("/", "_"))(request)

    def _token(self, query):
        if query["corpid"] != CORP_ID:
            return 40013
        if query["corpsecret"] not in (APP_SECRET, ARCHIVE_SECRET):
            return 40001
        token = f"access-token-{next(_ids)}"
        self.tokens[token] = query["corpsecret"], self._clock() + timedelta(hours=2)
        return {"access_token": token, "expires_in": 7200}

    def _reply(self, code, markdown):
        if len(markdown["content"].encode()) > 20480:
            return 40058
        if (until := self.reply_codes.pop(code, None)) is None or self._clock() > until:
            return 60140  # the real code is not documented
        self.replies.append(markdown)
        return {}

    def _agent_get(self, request):
        return {"name": "管家", "close": 0} if request.query["agentid"] == str(AGENT_ID) else 40056

    def _batch_openuserid_to_userid(self, request):
        asked = request.json["open_userid_list"]
        return {
            "userid_list": [{"open_userid": key, "userid": self.opaque[key]} for key in asked if key in self.opaque],
            "invalid_open_userid_list": [key for key in asked if key not in self.opaque],
        }

    def _user_get(self, request):
        return self.users.get(request.query["userid"], 60111)

    def _department_list(self, _):
        return {"department": [{"id": key, "name": name} for key, name in DEPARTMENTS.items()]}

    def _message_send(self, request):
        user, content, now = request.json["touser"], request.json["markdown"]["content"], self._clock()
        if request.json["agentid"] != AGENT_ID:
            return 40056
        if user not in self.users:
            return 81013
        if sum(now - time < timedelta(minutes=1) for time in self._times[user]) < 30:  # more is dropped silently
            self._times[user].append(now)
            self.private[user].append(content.encode()[:2048].decode(errors="ignore"))
        return {"msgid": f"sent-{next(_ids)}", "invaliduser": ""}

    def _msgaudit_groupchat_get(self, request):
        room = self.rooms.get(request.json["roomid"])
        return room | {"members": [{"memberid": key, "jointime": 0} for key in room["members"]]} if room else 301059
