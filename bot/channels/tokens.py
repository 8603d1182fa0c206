"""A platform's access token, kept in memory until it runs out or is refused."""

import threading
from collections.abc import Callable
from datetime import datetime, timedelta

from bot.app import Clock

MARGIN = timedelta(minutes=5)


class TokenCache:
    """Each process fetches its own, so that no token is stored. `fetch` gives a token and its life in seconds."""

    def __init__(self, clock: Clock, fetch: Callable[[], tuple[str, float]]) -> None:
        self._clock = clock
        self._fetch = fetch
        self._lock = threading.Lock()
        self._kept: tuple[str, datetime] | None = None

    def get(self) -> str:
        with self._lock:
            if self._kept is None or self._clock() >= self._kept[1]:
                token, seconds = self._fetch()
                self._kept = token, self._clock() + timedelta(seconds=seconds) - MARGIN
            return self._kept[0]

    def refused(self, token: str) -> None:
        """Forget this token, unless another thread has replaced it already."""
        with self._lock:
            if self._kept and self._kept[0] == token:
                self._kept = None
