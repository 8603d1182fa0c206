"""The service's threads: a dispatcher for each lane, the clock, and the channels' own loops."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from pydantic import Field

from bot.app import App, system_clock
from bot.pacing import Processor, Turn
from bot.service.features import features
from bot.service.jobs import ANSWERS, DIGESTS, SENDS, Job
from bot.service.worker import Worker
from bot.settings import BaseConfig
from storage import jobs
from storage.database import UnavailableError

POLL_SECONDS = 1.0
RESTART_SECONDS = 5.0
GIVES_WAY_TO = {ANSWERS: (ANSWERS,), DIGESTS: (ANSWERS, DIGESTS), SENDS: ()}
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
    _guarded(partial(_redate_jobs, app))
    for feature in features():
        for look in feature.ticks:
            _guarded(partial(look, app))
    for lane in (DIGESTS, SENDS):
        app.bells[lane].set()


def _redate_jobs(app: App) -> None:
    with app.db.read() as session:
        misdated = jobs.any_misdated(session, app.clock())
    if misdated:
        with app.db.write() as session:
            jobs.redate(session, app.clock())


class _Every(BaseTrigger):  # type: ignore[misc]
    """APScheduler's own interval would go through every tick that a leap of the clock has skipped."""

    def __init__(self, seconds: float) -> None:
        self.interval = timedelta(seconds=seconds)

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        return now + self.interval if previous_fire_time else now


class Background:
    def __init__(self, app: App) -> None:
        self._app = app
        self._settings = ServiceSettings.load()
        self._worker = Worker(app)
        self._processor = Processor()
        self._stopping = threading.Event()
        self._scheduler = BackgroundScheduler(timezone="UTC", job_defaults={"misfire_grace_time": None})
        self._ticking = self._scheduler.add_job(tick, _Every(self._settings.tick_seconds), args=[app])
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
        self._scheduler.start()
        threading.Thread(target=self._keep_time, daemon=True).start()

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

        def run(job: Job, turn: Turn) -> None:
            with turn:
                _guarded(partial(self._worker.run, job))
            seats.release()
            bell.set()  # the next of its queue may be ready
            self._app.bells[SENDS].set()

        def start_next() -> bool:
            job = self._worker.claim(lane)
            return bool(job and self._spawn(partial(run, job, Turn(self._processor, lane))))

        while not self._stopping.is_set():
            if seats.acquire(timeout=POLL_SECONDS):
                self._processor.give_way(GIVES_WAY_TO[lane])
                bell.clear()
                if self._stopping.is_set() or not _guarded(start_next):
                    seats.release()
                    bell.wait(POLL_SECONDS)

    def _keep_time(self) -> None:
        while self._threads:
            time.sleep(jobs.LEASE.total_seconds() / 4)
            _guarded(self._worker.renew_leases)
            _guarded(self._follow_clock)

    def _follow_clock(self) -> None:
        """When the clock is set back, the scheduler would sleep until it had caught up."""
        planned, now = self._ticking.next_run_time, system_clock()
        if planned > now + self._ticking.trigger.interval and not self._stopping.is_set():
            self._ticking.modify(next_run_time=now)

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
