"""Which jobs are using the processor.

Python runs one thread at a time. Jobs that compute side by side end no sooner, and each holds its memory meanwhile. A
lane has many threads only so that many jobs can wait for a model or a platform.
"""

import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

STRETCH_SECONDS = 3.0
"""Of its own processor time, how long a job is given way to."""
PATIENCE_SECONDS = 15.0
"""The longest that anybody gives way."""
_GLANCE_SECONDS = 0.2
_IDLE_SHARE = 0.02

_current: ContextVar["Turn | None"] = ContextVar("turn", default=None)


class Processor:
    """It only delays the start of work, and never for long, so no job can block another through it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._turns: set[Turn] = set()

    def take(self, turn: "Turn") -> None:
        with self._changed:
            self._turns.add(turn)

    def leave(self, turn: "Turn") -> None:
        with self._changed:
            self._turns.discard(turn)
            self._changed.notify_all()

    def give_way(self, lanes: Collection[str]) -> None:
        """Wait until no job of these lanes computes."""
        latest = time.monotonic() + PATIENCE_SECONDS
        with self._changed:
            while time.monotonic() < latest:
                before = self._used(lanes)
                if self._changed.wait_for(lambda: not self._used(lanes), _GLANCE_SECONDS):
                    return
                # A job may also wait for something that we are not told of, such as a lock or a child process.
                gains = (used - before.get(turn, -1) for turn, used in self._used(lanes).items())
                if all(gain < _IDLE_SHARE * _GLANCE_SECONDS for gain in gains):
                    return

    def _used(self, lanes: Collection[str]) -> dict["Turn", float]:
        return {turn: used for turn in self._turns if turn.lane in lanes and (used := turn.used()) < STRETCH_SECONDS}


class Turn:
    """One job's use of the processor. It counts from now, and ends with the `with` block of the job's own thread."""

    def __init__(self, processor: Processor, lane: str) -> None:
        self.processor = processor
        self.lane = lane
        self.used: Callable[[], float] = lambda: 0.0
        processor.take(self)

    def __enter__(self) -> None:
        self.used = _stopwatch()
        self._token = _current.set(self)

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)
        self.processor.leave(self)


def _stopwatch() -> Callable[[], float]:
    """This thread's processor time from now on, for any thread to read. Elsewhere than on Linux, the process's."""
    clock: Callable[[], float] = time.process_time
    if sys.platform == "linux":
        clock = partial(time.clock_gettime, time.pthread_getcpuclockid(threading.get_ident()))
    began = clock()
    return lambda: clock() - began


@contextmanager
def waiting() -> Iterator[None]:
    """Within the block this thread waits for a model or a platform, so nobody need give way to its job."""
    if turn := _current.get():
        turn.processor.leave(turn)
    try:
        yield
    finally:
        if turn:
            turn.processor.take(turn)
