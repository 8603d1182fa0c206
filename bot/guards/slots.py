"""The limit on concurrent model calls: each holds one of a fixed number of leases."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from enum import Enum, auto
from uuid import uuid4

from bot.app import App, system_clock
from bot.guards.settings import LimitError, limits
from storage import leases, shared
from storage.database import Session, UnavailableError

LEASE = timedelta(seconds=20)
"""How long the slot of a killed process stays taken."""
POLL_SECONDS = 0.1
_PREFIX = "model-call:"


class Priority(Enum):
    WAITED_FOR = auto()
    BACKGROUND = auto()
    SHADOW = auto()


class BusyError(LimitError):
    def __init__(self, app: App) -> None:
        super().__init__(
            f"No model call could start in time, under the limit of {limits(app).model_calls} at once. "
            "If this lasts, raise GUANJIA_MODEL_CALLS."
        )


def usable(app: App, priority: Priority) -> range:
    """The slots that a call may take, best first. Each priority leaves some to those above it."""
    every = limits(app).model_calls
    background = every - max(1, every // 4)
    if priority is Priority.SHADOW:
        return range(background // 2)
    return range(every if priority is Priority.WAITED_FOR else background)[::-1]


@contextmanager
def slot(app: App, priority: Priority, patience: float) -> Iterator[float]:
    """Hold a slot for the block, which is given the seconds spent waiting. Raises BusyError after `patience`."""
    holder, began, waited = uuid4().hex, time.monotonic(), 0.0
    while not (name := _take(app, priority, holder)):
        time.sleep(POLL_SECONDS)
        if (waited := time.monotonic() - began) >= patience:
            raise BusyError(app)
    try:
        with renewing(app, lambda session: shared.hold(session, name, holder, system_clock(), LEASE)):
            yield waited
    finally:
        with suppress(UnavailableError), app.db.write() as session:  # otherwise it lapses
            shared.release(session, name, holder)


@contextmanager
def renewing(app: App, renew: Callable[[Session], object]) -> Iterator[None]:
    """Keep a lease alive while the block runs."""
    done = threading.Event()

    def keep() -> None:
        while not done.wait(LEASE.total_seconds() / 4):
            with suppress(UnavailableError), app.db.write() as session:
                renew(session)

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _take(app: App, priority: Priority, holder: str) -> str | None:
    now = system_clock()  # not the application's, which --now may have set to any day
    with app.db.read() as session:
        taken = leases.held(session, _PREFIX, now)
    for number in usable(app, priority):
        if (name := f"{_PREFIX}{number}") not in taken:
            with app.db.write() as session:
                if shared.hold(session, name, holder, now, LEASE):
                    return name
    return None
