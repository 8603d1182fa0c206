"""Running jobs: claim, handle, and record the result."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from bot import groups
from bot.app import App
from bot.delivery.alerts import ALERT_KEY, alert
from bot.delivery.outbox import SEND_JOB
from bot.operations import logs, tally
from bot.service.features import features
from bot.service.jobs import ANSWERS, DIGESTS, SENDS, Job, JobError, NotYet
from storage import jobs
from storage.database import Session, UnavailableError

MAX_ATTEMPTS = 40
"""For a platform that is down: with the waits below, about five hours."""
MAX_SURPRISES = 6
"""For an error that nobody expected, which is likely to come again."""
LONGEST_WAIT = timedelta(minutes=10)
RECORDING_SECONDS = 60
log = logging.getLogger(__name__)


class Worker:
    def __init__(self, app: App) -> None:
        self.app = app
        self._handlers = {kind: handler for feature in features() for kind, handler in feature.jobs.items()}
        self._holding: set[str] = set()
        self._lock = threading.Lock()

    def claim(self, lane: str) -> Job | None:
        with self._lock:
            ours = list(self._holding)
        with self.app.db.read() as session:  # an idle service takes no write lock
            if not jobs.any_ready(session, lane, self.app.clock(), ours):
                return None
        with self.app.db.write() as session:
            return jobs.claim(session, lane, self.app.clock(), ours)

    def run_ready(self) -> int:
        """Run jobs in this thread until none is ready, and return how many ran."""
        count = 0
        while job := self.claim(ANSWERS) or self.claim(DIGESTS) or self.claim(SENDS):
            self.run(job)
            count += 1
        return count

    def run(self, job: Job) -> None:
        with self._lock:
            self._holding.add(job.holder or "")
        try:
            with logs.about(job=job.id, kind=job.kind, group=job.group_id, request_id=job.payload.get("request_id")):
                began = time.monotonic()
                outcome = self._attempt(job)
                result = self._settle(job, outcome)
                cause = str(outcome) if isinstance(outcome, JobError) else None
                tally.job_ended(self.app, job.kind, result, job.attempts, time.monotonic() - began, cause)
        finally:
            with self._lock:
                self._holding.discard(job.holder or "")

    def renew_leases(self) -> None:
        with self._lock:
            holders = list(self._holding)
        if holders:
            with self.app.db.write() as session:
                jobs.extend(session, holders, self.app.clock())

    def _attempt(self, job: Job) -> JobError | NotYet | None:
        if job.attempts > MAX_ATTEMPTS:
            return JobError("The process stopped each time that it ran this job", permanent=True)
        try:
            self._handlers[job.kind](self.app, job)
        except (JobError, NotYet) as outcome:
            return outcome
        except UnavailableError as error:
            return JobError(str(error))
        except Exception as error:
            log.exception("The job failed unexpectedly")
            return JobError(f"Unexpected {type(error).__name__}; see the log", permanent=job.attempts >= MAX_SURPRISES)
        return None

    def _settle(self, job: Job, outcome: JobError | NotYet | None) -> str:
        """Record the outcome, and name it."""
        now = self.app.clock()
        if outcome is None:
            self._record(lambda session: jobs.finish(session, job, now))
            return "done"
        if isinstance(outcome, NotYet):
            self._record(lambda session: jobs.postpone(session, job, now + min(outcome.wait, LONGEST_WAIT), None))
            return "postponed"
        if outcome.permanent or job.attempts >= MAX_ATTEMPTS:
            self._tell(job, outcome)  # first, since a kill in between would otherwise leave nobody told
            self._record(lambda session: jobs.set_aside(session, job, now, str(outcome)))
            return "set_aside"
        wait = outcome.retry_after or min(timedelta(seconds=2**job.attempts), LONGEST_WAIT)
        self._record(lambda session: jobs.postpone(session, job, now + wait, str(outcome)))
        if job.attempts == MAX_SURPRISES:
            self._tell(job, outcome, retrying=True)
        return "retrying"

    def _record(self, change: Callable[[Session], object]) -> None:
        """Outlast a short outage of the database, since a send whose result is lost is not sent again."""
        deadline = time.monotonic() + RECORDING_SECONDS
        while True:
            try:
                with self.app.db.write() as session:
                    change(session)
                return
            except UnavailableError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)

    def _tell(self, job: Job, error: JobError, *, retrying: bool = False) -> None:
        if job.key.startswith(f"{SEND_JOB}:{ALERT_KEY}:"):
            return
        with self.app.db.read() as session:
            group = groups.find(self.app, session, job.group_id) if job.group_id else None
        what = "有一条消息没能发出" if job.kind == SEND_JOB else f"有一项后台任务（{job.kind}）没能完成"
        then = "还在自动重试。" if retrying else f"处理后可在控制台重试，或运行 guanjia jobs retry {job.id}。"
        topic = f"job:{job.kind}:{'retrying' if retrying else 'failed'}"
        try:
            alert(self.app, group, topic, f"{what}，{then}\n原因：{error}")
        except UnavailableError:
            raise
        except Exception:  # the job must be set aside all the same
            log.exception("The administrator could not be told")
