"""What a job's handler needs to know. A handler may run more than once for one job, so it must be safe to repeat."""

from collections.abc import Sequence
from datetime import timedelta

from bot.app import App
from storage import jobs
from storage.tables.work import JobRow as Job

__all__ = ["ANSWERS", "DIGESTS", "SENDS", "Job", "JobError", "NotYet", "add_missing", "answer_queue", "digest_queue"]

# Each lane has its own threads, so an answer never waits behind a digest, nor a send behind a model.
ANSWERS = "answers"
DIGESTS = "digests"
SENDS = "sends"


class JobError(Exception):
    """An expected failure. Its text is stored and shown to the administrator."""

    def __init__(self, text: str, *, permanent: bool = False, retry_after: timedelta | None = None) -> None:
        super().__init__(text)
        self.permanent = permanent
        self.retry_after = retry_after


class NotYet(Exception):  # noqa: N818
    """The job must wait, which counts as no attempt."""

    def __init__(self, wait: timedelta) -> None:
        super().__init__()
        self.wait = wait


def digest_queue(group_id: str) -> str:
    """What reads a group's talk, or must come before its next post, runs in turn."""
    return f"digest:{group_id}"


def answer_queue(group_id: str, asker: str) -> str:
    """A follow-up needs the answer before it. `asker` is the platform id, or the name where there is none."""
    return f"answer:{group_id}:{asker}"


def add_missing(app: App, wanted: Sequence[jobs.NewJob]) -> None:
    """For ticks, which see the same work again and again: write only when one of the jobs is new."""
    with app.db.read() as session:
        known = jobs.existing(session, [job.key for job in wanted])
    if missing := [job for job in wanted if job.key not in known]:
        with app.db.write() as session:
            jobs.add_all(session, missing, app.clock())
