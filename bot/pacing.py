"""Which jobs are using the processor.

Python runs one thread at a time. Jobs that compute side by side end no sooner, and each holds its memory meanwhile. A
lane has many threads only so that many jobs can wait for a model or a platform.
"""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

STRETCH_SECONDS = 5.0
"""How long a job is given way to, and the longest that anybody gives way."""
_GLANCE_SECONDS = 0.2
_IDLE_SHARE = 0.05

_current: ContextVar["Turn | None"] = ContextVar("turn", default=None)


class Processor:
    """It only delays the start of work, and never for long, so no job can block another through it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._until: dict[Turn, float] = {}

    def take(self, turn: "Turn") -> None:
        with self._changed:
            self._until[turn] = time.monotonic() + STRETCH_SECONDS

    def leave(self, turn: "Turn") -> None:
        with self._changed:
            self._until.pop(turn, None)
            self._changed.notify_all()

    def give_way(self, lanes: Collection[str], crowd: int = 1) -> None:
        """Wait until fewer than `crowd` jobs of these lanes compute."""
        latest = time.monotonic() + STRETCH_SECONDS
        with self._changed:
            while time.monotonic() < latest:
                used = time.process_time()
                if self._changed.wait_for(lambda: self._computing(lanes) < crowd, _GLANCE_SECONDS):
                    return
                if time.process_time() - used < _IDLE_SHARE * _GLANCE_SECONDS:
                    return  # they are waiting for something that we were not told of, such as a lock

    def _computing(self, lanes: Collection[str]) -> int:
        now = time.monotonic()
        return sum(until > now and turn.lane in lanes for turn, until in self._until.items())


class Turn:
    """One job's use of the processor. It counts from now, and ends with the `with` block of the job's own thread."""

    def __init__(self, processor: Processor, lane: str) -> None:
        self.processor = processor
        self.lane = lane
        processor.take(self)

    def __enter__(self) -> None:
        self._token = _current.set(self)

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)
        self.processor.leave(self)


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
