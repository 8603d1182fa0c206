"""The console over the bundled chat, in a database that goes when the process does."""

import signal
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from bot import demo, groups
from bot.app import App
from bot.console import accounts
from bot.console.render import group_url
from bot.minutes.replay import day_by_day
from bot.minutes.scratch import Scratch
from bot.service import server
from bot.service.worker import Worker
from storage.database import UnavailableError

GROUP_ID = "demo"
IDLE_SECONDS = 0.2
DRAIN_SECONDS = 3
_WEEK = timedelta(weeks=1)


def serve_demo(host: str, port: int) -> None:
    """Serve until interrupted. No channel's loop runs, or real messages could end up in this database."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the folder is removed
    with TemporaryDirectory(prefix="guanjia-demo-", ignore_cleanup_errors=True) as folder:
        app = App.open(f"sqlite:///{Path(folder) / 'demo.db'}")
        app.settings = app.settings.model_copy(update={"alerts": []})
        config = uvicorn.Config(server.create(app), host, port, access_log=False, log_config=None)
        listener, stopping = config.bind_socket(), threading.Event()
        listener.listen()
        worker = threading.Thread(target=_work, args=(app, stopping), daemon=True)
        worker.start()
        try:
            fill(app)
            password = accounts.new_password()
            accounts.add(app, accounts.FIRST_NAME, password)
            address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            print(f"Open {address}{group_url(GROUP_ID, 'minutes')}")
            print(f"  name:     {accounts.FIRST_NAME}\n  password: {password}")
            print("Nothing is kept. Press Ctrl-C to stop.", flush=True)
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            pass
        finally:
            stopping.set()
            worker.join(DRAIN_SECONDS)
            app.db.close()


def fill(app: App) -> None:
    """Store and read the chat, moved by whole weeks so that its 周三 is still a Wednesday."""
    clock, chat = app.clock, demo.chat()
    group = groups.configure(app, GROUP_ID, demo.config())
    shift = (group.now(app) - chat[-1].time) // _WEEK * _WEEK
    list(day_by_day(Scratch(app, group), [replace(said, time=said.time + shift) for said in chat]))
    app.clock = clock


def _work(app: App, stopping: threading.Event) -> None:
    worker = Worker(app)
    while not stopping.wait(IDLE_SECONDS):
        with suppress(UnavailableError):  # it is being removed
            worker.run_ready()
