"""What tests of every subject need: a clock, a group that talks, commands and a real server."""

import itertools
import os
import socket
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import httpx
import pytest

from bot import groups, intake
from bot.groups.config import GroupConfig
from bot.service.background import tick
from bot.service.worker import Worker
from rules.messages import Incoming

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
SHANGHAI = ZoneInfo("Asia/Shanghai")
GUANJIA = [sys.executable, "-c", "from bot.cli import main; main()"]
ON_BOTH = pytest.mark.parametrize("backend", ["sqlite", "postgres"])
"""Runs a test that uses `app`, `make_app` or `database_url` on both databases."""

MEMBERS = [
    {"name": "周岚", "department": "销售", "aliases": ["岚姐"], "id": "zhou.lan", "admin": True},
    {"name": "马骁", "department": "销售", "aliases": ["小马"], "id": "ma.xiao"},
    {"name": "林晓", "department": "售前", "id": "lin.xiao"},
]
_ids = itertools.count(1)


class FakeClock:
    """Times are written as in Shanghai."""

    def __init__(self, now):
        self.set(now)

    def __call__(self):
        return self.now

    def set(self, now):
        self.now = local(now).replace(tzinfo=SHANGHAI)

    def advance(self, **length):
        self.now += timedelta(**length)


def local(value):
    return datetime.fromisoformat(value) if isinstance(value, str) else value


def make_group(app, group_id="g", **config):
    return groups.configure(
        app, group_id, GroupConfig.model_validate({"name": "华东销售群", "members": MEMBERS} | config)
    )


def say(app, when, sender, text, *, group="g", source=intake.NATIVE, **fields):
    """Receive a live message, and return its seq. The clock moves forward to it."""
    message = Incoming(local(when), sender, text, **{"id": f"t{next(_ids)}"} | fields)
    if app.clock() < message.time.replace(tzinfo=SHANGHAI):
        app.clock.set(when)
    (stored,) = intake.receive(app, group, source, [intake.Arrival(message)])
    return stored and stored.seq


def wake(app, when=None):
    """What the service does at this time: one tick, then every job that is ready."""
    if when:
        app.clock.set(when)
    tick(app)
    Worker(app).run_ready()


def guanjia(*arguments, stdin=b"", env=None):
    """Run a command in a process of its own. Its output comes back as text."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    command = [*GUANJIA, *map(str, arguments)]
    done = subprocess.run(command, input=data, capture_output=True, env=os.environ | (env or {}), timeout=300)
    return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())


def eventually(condition, seconds=60):
    """The condition's first true value. The limit only ends a test that would otherwise hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Service:
    """`guanjia serve` as a real process. `http` is a client that carries the API's token."""

    TOKEN = "test-token"

    def __init__(self, env=None, command=("serve",)):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = os.environ | {"GUANJIA_API_TOKEN": self.TOKEN, "GUANJIA_TICK_SECONDS": "0.2"} | (env or {})
        self.http = httpx.Client(base_url=self.url, headers={"Authorization": f"Bearer {self.TOKEN}"}, timeout=60)
        self._command = [*GUANJIA, *command, "--port", str(self.port)]
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self.http.close()

    @property
    def log(self):
        return os.pread(self._log.fileno(), 10_000_000, 0).decode()

    def start(self, *, wait=True):
        self.process = subprocess.Popen(self._command, env=self.env, stdout=self._log, stderr=self._log)
        if wait:
            eventually(self.healthy)

    def running(self):
        return self.process.poll() is None

    def healthy(self):
        assert self.running(), self.log
        try:
            return self.http.get("/healthz").status_code == 200
        except httpx.TransportError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()
