"""Real `guanjia serve` processes that start in a moment, and a PostgreSQL that may be stopped."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from pathlib import Path

from bot import cli
from bot.guards import slots
from storage import database, jobs
from tests.support import ROOT, Service, eventually

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.faults.warm"])


def _serve(port, env, log, lease, lock_wait):
    os.environ.clear()
    os.environ.update(env)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    if lease:
        jobs.LEASE = slots.LEASE = timedelta(seconds=lease)
    if lock_wait:
        database.LOCK_WAIT_SECONDS = lock_wait
    sys.argv = ["guanjia", "serve", "--port", str(port)]
    cli.main()


class Server(Service):
    """Forked from a parent that has done the imports. `lease` and `lock_wait` shorten those waits, in seconds."""

    def __init__(self, env=None, *, lease=None, lock_wait=None):
        super().__init__({"GUANJIA_TICK_SECONDS": "1"} | (env or {}))
        self._log = tempfile.NamedTemporaryFile("a+b")  # noqa: SIM115
        self._waits = (lease, lock_wait)

    def start(self, *, wait=True):
        self.process = FORKS.Process(target=_serve, args=(self.port, self.env, self._log.name, *self._waits))
        self.process.start()
        if wait:
            eventually(self.healthy, 180)

    def running(self):
        return self.process.is_alive()

    def kill(self):
        self.process.kill()
        self.process.join()


@contextmanager
def started(count, env=None, **waits):
    """Servers that start at the same moment."""
    servers = [Server(env, **waits) for _ in range(count)]
    with ExitStack() as stack:
        for server in servers:
            server.start(wait=False)
            stack.push(server)
        for server in servers:
            eventually(server.healthy, 180)
        yield servers


@contextmanager
def private_postgres():
    """A server of this run's own. It gives the URL, and a function that crashes it for the length of a block."""
    folder = Path(tempfile.mkdtemp())

    def run(action):
        command = [ROOT / ".ci" / "postgres", action, folder]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    @contextmanager
    def down():
        run("stop")
        try:
            yield
        finally:
            run("resume")

    url = run("start")
    try:
        yield url, down
    finally:
        run("stop")
        shutil.rmtree(folder)


@contextmanager
def scratch():
    """For benchmarks: an empty folder to work in, with none of the user's settings. It gives a SQLite URL there."""
    for name in list(os.environ):
        if name.upper().startswith(("GUANJIA_", "OPENAI_")) or name.lower().endswith("_proxy"):
            del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield f"sqlite:///{folder}/guanjia.db"
        finally:
            os.chdir(ROOT)
