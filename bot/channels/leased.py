"""Running a channel's loop in one process at a time, and taking it over when that process dies."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from threading import Event
from uuid import uuid4

from bot.app import App
from storage import shared
from storage.database import Session, UnavailableError

RETRY_SECONDS = 2.0


class Lease:
    """Others take it once it has gone unrenewed for `length`."""

    def __init__(self, app: App, name: str, length: timedelta) -> None:
        self._app = app
        self._name = name
        self._length = length
        self._holder = uuid4().hex
        self._stopping = Event()
        self._renewed: datetime | None = None
        """None while it is not ours."""

    def run(self, stopping: Event, work: Callable[[], None]) -> None:
        """Call `work` again and again while this process holds the lease, until the service stops."""
        self._stopping = stopping
        try:
            while not stopping.is_set():
                if self.held():
                    work()
                else:
                    stopping.wait(RETRY_SECONDS)
        finally:
            self.release()

    def held(self, *, recheck: bool = False) -> bool:
        """Take or renew the lease when that is due. Ask every second or so, and stop working on False."""
        if self._stopping.is_set():
            return False
        # The clock may be set back.
        if recheck or self._renewed is None or abs(self._app.clock() - self._renewed) >= self._length / 4:
            try:
                with self._app.db.write() as session:
                    self.take(session)
            except UnavailableError:  # nobody else can take it meanwhile, so the last answer stands
                self._renewed = self._renewed and self._app.clock()
        return self._renewed is not None

    def take(self, session: Session) -> bool:
        """Take or renew it in the caller's transaction, which then has its row locked even if another holds it."""
        now = self._app.clock()
        self._renewed = now if shared.hold(session, self._name, self._holder, now, self._length) else None
        return self._renewed is not None

    def wait(self, seconds: float) -> None:
        """Pause without losing the lease. It ends early if the service stops."""
        deadline = time.monotonic() + seconds
        while self.held() and (left := deadline - time.monotonic()) > 0:
            self._stopping.wait(min(left, RETRY_SECONDS))

    def release(self) -> None:
        self._renewed = None
        with suppress(UnavailableError), self._app.db.write() as session:  # otherwise it runs out
            shared.release(session, self._name, self._holder)
