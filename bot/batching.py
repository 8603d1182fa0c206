"""Letting one thread do the work that several hand in at about the same time."""

import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from storage.database import UnavailableError

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class _Ticket(Generic[T, R]):
    item: T
    outcome: Future[R] = field(default_factory=Future)
    called: threading.Event = field(default_factory=threading.Event)
    """Set when the outcome is there, or when it is this thread's turn to do the work."""


class Batcher(Generic[T, R]):
    """`work` gives a result for each item, or fails and has done nothing. Nobody waits for a batch to fill."""

    def __init__(self, work: Callable[[Sequence[T]], Sequence[R]]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._lines: dict[Hashable, list[_Ticket[T, R]]] = {}

    def do(self, item: T, line: Hashable = None) -> R:
        """The item's own result or error. Items that join a line during its work make up its next batch."""
        ticket: _Ticket[T, R] = _Ticket(item)
        with self._lock:
            waiting = self._lines.setdefault(line, [])
            waiting.append(ticket)
            first = len(waiting) == 1
        if not first:
            ticket.called.wait()
        if not ticket.outcome.done():
            self._lead(line, waiting)
        return ticket.outcome.result()

    def _lead(self, line: Hashable, waiting: list[_Ticket[T, R]]) -> None:
        with self._lock:
            batch = list(waiting)
        self._settle(batch)
        with self._lock:
            del waiting[: len(batch)]
            if not waiting:
                del self._lines[line]
            called = [*waiting[:1], *batch]
        for ticket in called:
            ticket.called.set()

    def _settle(self, batch: Sequence[_Ticket[T, R]]) -> None:
        try:
            results = self._work([ticket.item for ticket in batch])
        except BaseException as error:  # each caller raises it, and none is left waiting
            for ticket in batch:
                if len(batch) == 1 or isinstance(error, UnavailableError | KeyboardInterrupt):
                    ticket.outcome.set_exception(error)
                else:  # any one of them may be at fault
                    self._settle([ticket])
        else:
            for ticket, result in zip(batch, results, strict=True):
                ticket.outcome.set_result(result)
