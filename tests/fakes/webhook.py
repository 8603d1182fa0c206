"""WeCom's group webhook, with its limits of size and rate."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta

from tests.fakes.server import FakeServer, Response

LIMITS = {"text": 2048, "markdown": 4096, "markdown_v2": 4096}
PER_MINUTE = 20


class FakeWebhook(FakeServer):
    """`failing` maps a key to the errcode or Response that it gets. `posts` holds what each key's group has read."""

    def __init__(self, clock=lambda: datetime.now(UTC)):
        super().__init__()
        self.posts = defaultdict(list)
        self.to_everyone = []
        self.failing = {}
        self._clock = clock
        self._times = defaultdict(list)

    def destination(self, key="k1"):
        return {"kind": "wecom-webhook", "target": f"{self.url}/cgi-bin/webhook/send?key={key}"}

    def respond(self, request):
        if request.path != "/cgi-bin/webhook/send":
            return Response("not found", 404)
        key = request.query.get("key")
        with self.lock:
            outcome = self.failing.get(key) or self._take(key, request)
        return outcome if isinstance(outcome, Response) else Response({"errcode": outcome, "errmsg": "fake"})

    def _take(self, key, request):
        kind, now = request.json["msgtype"], self._clock()
        content = request.json[kind]["content"]
        if not key:
            return 93000
        if b"\\u4e" in request.body:  # Chinese must be sent as raw UTF-8
            return 40033
        if not content:
            return 44004
        if len(content.encode()) > LIMITS[kind]:
            return 40058
        if sum(now - time < timedelta(minutes=1) for time in self._times[key]) >= PER_MINUTE:
            return 45009
        self._times[key].append(now)
        self.posts[key].append(content)
        if kind == "text" and "@all" in request.json[kind].get("mentioned_list", ()):
            self.to_everyone.append(content)
        return 0
