"""Running a channel's loop in one process at a time, and taking it over when that process dies."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from threading import Event
from uuid import uuid4

from bot.app import App
from storage import shared
from storage.database import UnavailableError

LENGTH = timedelta(seconds=30)
RETRY_SECONDS = 2.0


class Lease:
    def __init__(self, app: App, name: str, stopping: Event) -> None:
        self._app = app
        self._name = name
        self._stopping = stopping
        self._holder = uuid4().hex
        self._renew_at = 0.0

    def held(self) -> bool:
        """Take or renew the lease when that is due. Ask every second or so, and stop working on False."""
        if self._stopping.is_set():
            return False
        if time.monotonic() >= self._renew_at:
            with self._app.db.write() as session:
                if not shared.hold(session, self._name, self._holder, self._app.clock(), LENGTH):
                    return False
            self._renew_at = time.monotonic() + LENGTH.total_seconds() / 4
        return True

    def wait(self, seconds: float) -> None:
        """Pause without losing the lease. It ends early if the service stops."""
        deadline = time.monotonic() + seconds
        while self.held() and (left := deadline - time.monotonic()) > 0:
            self._stopping.wait(min(left, RETRY_SECONDS))

    def release(self) -> None:
        with suppress(UnavailableError), self._app.db.write() as session:  # otherwise it runs out
            shared.release(session, self._name, self._holder)


def while_leased(app: App, name: str, stopping: Event, work: Callable[[Lease], None]) -> None:
    """Call `work` again and again while this process holds the named lease, until the service stops."""
    lease = Lease(app, name, stopping)
    try:
        while not stopping.is_set():
            if lease.held():
                work(lease)
            else:
                stopping.wait(RETRY_SECONDS)
    finally:
        lease.release()
