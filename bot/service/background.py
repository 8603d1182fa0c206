"""The service's threads: a dispatcher for each lane, the clock, and the channels' own loops."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler
from pydantic import Field

from bot.app import App
from bot.service.features import features
from bot.service.jobs import ANSWERS, DIGESTS, SENDS, Job
from bot.service.worker import Worker
from bot.settings import BaseConfig
from storage import jobs
from storage.database import UnavailableError

POLL_SECONDS = 1.0
RESTART_SECONDS = 5.0
log = logging.getLogger(__name__)


class ServiceSettings(BaseConfig):
    answer_workers: int = Field(default=8, ge=1, le=64)
    digest_workers: int = Field(default=4, ge=1, le=64)
    send_workers: int = Field(default=8, ge=1, le=64)
    tick_seconds: float = Field(default=5, ge=0.05, le=60)
    drain_seconds: float = Field(default=25, ge=0)
    """How long running jobs may take to finish on SIGTERM. The rest are taken over after the restart."""


def tick(app: App) -> None:
    """Let every feature see what is due. One that fails does not stop the others."""
    for feature in features():
        for look in feature.ticks:
            _guarded(partial(look, app))
    for lane in (DIGESTS, SENDS):
        app.bells[lane].set()


class Background:
    def __init__(self, app: App) -> None:
        self._app = app
        self._settings = ServiceSettings.load()
        self._worker = Worker(app)
        self._stopping = threading.Event()
        self._scheduler = BackgroundScheduler(timezone="UTC", job_defaults={"misfire_grace_time": None})
        self._dispatchers: list[threading.Thread] = []
        self._threads: set[threading.Thread] = set()

    @property
    def alive(self) -> bool:
        return bool(self._scheduler.running) and all(thread.is_alive() for thread in self._dispatchers)

    def start(self) -> None:
        settings = self._settings
        lanes = {ANSWERS: settings.answer_workers, DIGESTS: settings.digest_workers, SENDS: settings.send_workers}
        self._dispatchers = [self._spawn(partial(self._dispatch, lane, size)) for lane, size in lanes.items()]
        for loop in (loop for feature in features() for loop in feature.loops):
            self._spawn(partial(self._keep_running, loop))
        threading.Thread(target=self._renew_leases, daemon=True).start()
        self._scheduler.add_job(tick, "interval", args=[self._app], seconds=settings.tick_seconds)
        self._scheduler.add_job(tick, args=[self._app])
        self._scheduler.start()

    def stop(self) -> None:
        """Take no new job, and give the running ones a while to finish."""
        self._stopping.set()
        self._scheduler.shutdown(wait=False)
        for bell in list(self._app.bells.values()):
            bell.set()
        deadline = time.monotonic() + self._settings.drain_seconds
        while self._threads and time.monotonic() < deadline:
            time.sleep(0.05)

    def _spawn(self, work: Callable[[], None]) -> threading.Thread:
        """A daemon thread, so that a hanging model call cannot keep the process from ending."""

        def run() -> None:
            try:
                work()
            finally:
                self._threads.discard(thread)

        thread = threading.Thread(target=run, daemon=True)
        self._threads.add(thread)
        thread.start()
        return thread

    def _dispatch(self, lane: str, size: int) -> None:
        bell, seats = self._app.bells[lane], threading.Semaphore(size)

        def run(job: Job) -> None:
            _guarded(partial(self._worker.run, job))
            seats.release()
            bell.set()  # the next of its queue may be ready
            self._app.bells[SENDS].set()

        def start_next() -> bool:
            job = self._worker.claim(lane)
            return bool(job and self._spawn(partial(run, job)))

        while not self._stopping.is_set():
            if seats.acquire(timeout=POLL_SECONDS):
                bell.clear()
                if self._stopping.is_set() or not _guarded(start_next):
                    seats.release()
                    bell.wait(POLL_SECONDS)

    def _renew_leases(self) -> None:
        while self._threads:
            time.sleep(jobs.LEASE.total_seconds() / 4)
            _guarded(self._worker.renew_leases)

    def _keep_running(self, loop: Callable[[App, threading.Event], None]) -> None:
        def run() -> bool:
            loop(self._app, self._stopping)
            return True

        while not _guarded(run) and not self._stopping.wait(RESTART_SECONDS):
            pass


def _guarded(work: Callable[[], object]) -> object:
    """The result, or None after logging what went wrong."""
    try:
        return work()
    except UnavailableError as error:
        log.warning("%s", error)
    except Exception:
        log.exception("Unexpected error in the background")
    return None
