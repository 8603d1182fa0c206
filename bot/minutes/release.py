"""Letting a scheduled post out: at once, or after a reviewer has seen it.

A held post is a job that waits for its release time. Approval brings that time forward, and discarding ends the job.
"""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from bot import groups
from bot.app import App
from bot.console import sharing
from bot.delivery import outbox
from bot.delivery.post import Line, Post, Section
from bot.groups import Group
from bot.groups.config import Review
from bot.minutes.compose import compose
from bot.minutes.view import Period, view
from bot.service.jobs import SENDS, Job
from storage import jobs
from storage.database import Session
from storage.tables.work import State

RELEASE_JOB = "release"
UNAPPROVED_FOR = timedelta(days=7)
"""A post that needs approval and gets none is dropped after this."""


@dataclass(frozen=True)
class Held:
    number: int
    group_id: str
    period: Period
    release_at: datetime | None
    """Local time. None where it waits for approval."""

    def post(self, app: App, session: Session, group: Group) -> Post:
        """As it would go out now."""
        return _current(app, session, group, self.period, None)


def release(app: App, session: Session, group: Group, key: str, post: Post, period: Period) -> None:
    review = group.config.review
    if review is None:
        _publish(app, session, group, key, post, period)
        return
    wait = timedelta(minutes=review.release_after_minutes) if review.release_after_minutes else UNAPPROVED_FOR
    payload = {
        "key": key,
        "request_id": post.request_id,
        "automatic": review.release_after_minutes is not None,
        "start": period.start.isoformat(),
        "end": period.end.isoformat(),
        "day": period.day.isoformat() if period.day else None,
        "late": {str(seq): moment.isoformat() for seq, moment in period.late.items()},
    }
    job = jobs.NewJob(f"{RELEASE_JOB}:{key}", RELEASE_JOB, SENDS, payload, group.id, run_at=app.clock() + wait)
    if jobs.add(session, job, app.clock()) and (stored := jobs.by_key(session, job.key)):
        preview = replace(post, sections=[*post.sections, _instructions(review, stored.id)])
        outbox.enqueue(
            app, session, group, outbox.Parcel(f"preview:{key}", preview, review.destinations, repeatable=True)
        )


def held(session: Session, group: Group) -> list[Held]:
    """The group's posts that await review, newest first."""
    return [
        Held(job.id, group.id, _period(job), group.local(job.run_at) if job.payload["automatic"] else None)
        for job in jobs.listed(session, State.WAITING, kind=RELEASE_JOB, group_id=group.id)
    ]


def approve(app: App, group: Group, number: int) -> bool:
    """False if the group has no such post waiting."""
    with app.db.write() as session:
        job = _take(app, session, group, number)
        if job:
            _publish_held(app, session, group, job)
    app.bells[SENDS].set()
    return job is not None


def discard(app: App, group: Group, number: int) -> bool:
    with app.db.write() as session:
        return _take(app, session, group, number) is not None


def release_when_due(app: App, job: Job) -> None:
    if job.payload["automatic"]:
        with app.db.write() as session:
            _publish_held(app, session, groups.ensure(app, session, job.group_id or ""), job)


def _take(app: App, session: Session, group: Group, number: int) -> Job | None:
    waiting = jobs.listed(session, State.WAITING, kind=RELEASE_JOB, group_id=group.id)
    job = next((job for job in waiting if job.id == number), None)
    return job if job and jobs.cancel(session, job.id, app.clock()) else None


def _publish_held(app: App, session: Session, group: Group, job: Job) -> None:
    period = _period(job)
    post = _current(app, session, group, period, job.payload["request_id"])
    _publish(app, session, group, job.payload["key"], post, period)


def _current(app: App, session: Session, group: Group, period: Period, request_id: str | None) -> Post:
    """Written afresh, so that what was corrected or recalled during the review does not go out."""
    named = app.model is not None
    minutes = view(session, group, period, model_named=named, corrected_until=group.now(app), post_only=True)
    return compose(minutes, request_id)


def _publish(app: App, session: Session, group: Group, key: str, post: Post, period: Period) -> None:
    if address := sharing.link(app, session, group, period):
        post = replace(post, sections=[*post.sections, Section(None, [Line(""), Line(f"查看每条的原话：{address}")])])
    outbox.enqueue(app, session, group, outbox.Parcel(key, post, group.destinations))


def _period(job: Job) -> Period:
    stored = job.payload
    return Period(
        datetime.fromisoformat(stored["start"]),
        datetime.fromisoformat(stored["end"]),
        {int(seq): datetime.fromisoformat(moment) for seq, moment in stored["late"].items()},
        date.fromisoformat(stored["day"]) if stored["day"] else None,
    )


def _instructions(review: Review, number: int) -> Section:
    minutes = review.release_after_minutes
    fate = f"{minutes}分钟后会自动发到群里" if minutes else "确认后才会发到群里"
    return Section(
        "这是预览",
        [
            Line(f"{fate}。私聊我“发布 {number}”立即发出，“不发 {number}”则不发，也可以在控制台操作。"),
            Line("发出前在控制台做的更正会一并生效。"),
        ],
    )
