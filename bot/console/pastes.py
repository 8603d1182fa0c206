"""A pasted or dropped chat. It lives for an hour in expiring values, so that any process can serve or read it."""

import secrets
from base64 import b64decode, b64encode
from datetime import date, datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from bot.app import App
from bot.console.excerpts import Said
from bot.delivery.post import Post
from bot.service.jobs import DIGESTS, Job, digest_queue
from storage import console, jobs, shared
from storage.database import Session
from storage.tables.work import State

READ_JOB, FORGET_JOB = "paste", "paste-forget"
KEPT = timedelta(hours=1)
MAX_BYTES = 20 * 2**20


class Paste(BaseModel):
    id: str
    made: datetime
    """Missing dates are counted from here, so that keeping it gives the dates that were shown."""
    file_name: str | None = None
    """None for text."""
    year: int | None = None
    day: date | None = None
    group_id: str | None = None
    """Set once the user has chosen a group to keep it in."""
    round: int = 0
    """Counts the readings. Only the latest may report."""
    stage: Literal["waiting", "loading", "reading", "done", "failed"] = "waiting"
    count: int = 0
    total: int | None = None
    failure: str | None = None
    stored: tuple[int, int] | None = None
    """The messages that were new to the group, and those that it had."""
    last_day: date | None = None

    @property
    def busy(self) -> bool:
        return self.stage not in ("done", "failed")

    @property
    def job_key(self) -> str:
        return f"{READ_JOB}:{self.id}:{self.round}"


class Result(BaseModel):
    post: Post
    sources: list[list[list[Said]]]
    """By section and line."""
    title: str | None
    messages: int
    minuted: int
    """How many of them, counted from the end, the post covers."""
    assumptions: list[str]
    guessed: list[str]
    """Which of "year" and "date" the user can set instead."""
    problems: list[str]
    more_problems: int


def begin(app: App, data: bytes, file_name: str | None) -> str:
    paste = Paste(id=secrets.token_hex(12), made=app.clock(), file_name=file_name)
    expires = paste.made + KEPT
    forgetting = jobs.NewJob(f"{FORGET_JOB}:{paste.id}", FORGET_JOB, DIGESTS, {"id": paste.id}, run_at=expires)
    with app.db.write() as session:
        shared.put(session, _key(paste.id, "input"), {"data": b64encode(data).decode()}, expires=expires)
        jobs.add(session, forgetting, app.clock())
        _queue(app, session, paste)
    app.bells[DIGESTS].set()
    return paste.id


def again(app: App, paste_id: str, **choices: object) -> None:
    """Read it once more with other choices, unless it is being read."""
    with app.db.write() as session:
        console.lock_value(session, _key(paste_id))
        if (old := find(app, session, paste_id)) and not old.busy:
            kept = old.model_dump(include={"id", "made", "file_name", "year", "day"})
            _queue(app, session, Paste.model_validate(kept | choices | {"round": old.round + 1}))
    app.bells[DIGESTS].set()


def _queue(app: App, session: Session, paste: Paste) -> None:
    _put(session, paste, "state", paste)
    queue = digest_queue(paste.group_id) if paste.group_id else None
    job = jobs.NewJob(paste.job_key, READ_JOB, DIGESTS, {"id": paste.id, "round": paste.round}, queue=queue)
    jobs.add(session, job, app.clock())


def find(app: App, session: Session, paste_id: str) -> Paste | None:
    stored = shared.get(session, _key(paste_id), app.clock())
    paste = Paste.model_validate(stored) if stored else None
    if paste and paste.busy and (job := jobs.by_key(session, paste.job_key)) and job.state == State.FAILED:
        paste.stage, paste.failure = "failed", "整理时出了意外，原因见“运行状态”。"
    return paste


def data(app: App, session: Session, paste: Paste) -> bytes:
    stored = shared.get(session, _key(paste.id, "input"), app.clock())
    return b64decode(stored["data"]) if stored else b""


def result(app: App, session: Session, paste_id: str) -> Result | None:
    stored = shared.get(session, _key(paste_id, "result"), app.clock())
    return Result.model_validate(stored) if stored else None


def report(app: App, paste: Paste, finished: Result | None = None) -> None:
    """Store how far it has come, unless it has been deleted meanwhile."""
    with app.db.write() as session:
        console.lock_value(session, _key(paste.id))
        if (current := find(app, session, paste.id)) and current.round == paste.round:
            _put(session, paste, "state", paste)
            if finished:
                _put(session, paste, "result", finished)


def forget(app: App, paste_id: str) -> None:
    with app.db.write() as session:
        for part in ("state", "input", "result"):
            shared.drop(session, _key(paste_id, part))


def forget_when_due(app: App, job: Job) -> None:
    forget(app, job.payload["id"])


def _put(session: Session, paste: Paste, part: str, value: BaseModel) -> None:
    shared.put(session, _key(paste.id, part), value.model_dump(mode="json"), expires=paste.made + KEPT)


def _key(paste_id: str, part: str = "state") -> str:
    return f"paste:{paste_id}:{part}"
