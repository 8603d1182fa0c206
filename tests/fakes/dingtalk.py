"""DingTalk's custom robot, with its signature and its limits of size and rate."""

import base64
import hashlib
import hmac
from datetime import UTC, datetime, timedelta

from tests.fakes.server import FakeServer, Response

TOKEN, SECRET = "robot-token-3c9d", "SECdemo"


class FakeDingTalk(FakeServer):
    """`failing` lists what the next posts get: an errcode, a Response, or "lost" for one that is shown unanswered."""

    def __init__(self, clock=lambda: datetime.now(UTC), secret=SECRET):
        super().__init__()
        self.posts = []
        self.rung = []
        self.failing = []
        self.secret = secret
        self._clock = clock
        self._times = []
        self._uuids = set()
        self._blocked_until = None

    def destination(self, **changes):
        target = f"{self.url}/robot/send?access_token={TOKEN}"
        return {"kind": "dingtalk-webhook", "target": target, "secret": self.secret} | changes

    def respond(self, request):
        with self.lock:
            outcome = self.failing.pop(0) if self.failing else None
            if outcome == "lost":
                self._take(request)
                return None
            outcome = outcome or self._take(request)
        return outcome if isinstance(outcome, Response) else Response({"errcode": outcome, "errmsg": "fake"})

    def _take(self, request):
        body, now = request.json, self._clock()
        if request.path != "/robot/send" or request.query.get("access_token") != TOKEN:
            return 300001
        if self.secret and not self._is_signed(request.query, now):
            return 310000
        if len(request.body) > 20_000 or not body["markdown"]["title"] or len(body["at"]["atUserIds"]) > 50:
            return 40035
        if sum(now - time < timedelta(minutes=1) for time in self._times) >= 20:
            self._blocked_until = now + timedelta(minutes=10)
        if self._blocked_until and now < self._blocked_until:
            return 410100
        self._times.append(now)
        if body.get("msgUuid") not in self._uuids - {None}:
            self._uuids.add(body.get("msgUuid"))
            self.posts.append(body["markdown"])
            at = body.get("at", {})  # a mention must stand both there and in the text
            named = [user for user in at.get("atUserIds", ()) if f"@{user}" in body["markdown"]["text"]]
            self.rung += ["everyone"] if at.get("isAtAll") else named
        return 0

    def _is_signed(self, query, now):
        stamp = int(query.get("timestamp", 0))
        mac = hmac.new(self.secret.encode(), f"{stamp}\n{self.secret}".encode(), hashlib.sha256)
        return (
            query.get("sign") == base64.b64encode(mac.digest()).decode() and abs(now.timestamp() - stamp / 1000) < 3600
        )
