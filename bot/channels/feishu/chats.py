"""The groups that the bot is in, and the jobs that fetch something about one."""

from collections.abc import Callable
from typing import Any

from bot import groups
from bot.app import App
from bot.channels.feishu.errors import NOT_IN_CHAT, FeishuError
from bot.channels.feishu.settings import CHAT, settings
from bot.delivery.destination import Destination
from bot.groups import Group
from bot.service.jobs import ANSWERS, DIGESTS, Job, JobError, NotYet, answer_queue, digest_queue
from storage import jobs
from storage.database import Session


def is_joined(group: Group) -> bool:
    return group.home is not None and group.home.kind == CHAT


def join(app: App, session: Session, group: Group) -> None:
    """From now on the group's posts go to its own chat, unless its configuration names other places."""
    groups.set_home(app, session, group, Destination(kind=CHAT, target=group.id, name="飞书群"))


def leave(app: App, chat_id: str) -> None:
    """What the group said stays stored."""
    with app.db.write() as session:
        if group := groups.find(app, session, chat_id):
            groups.set_home(app, session, group, None)


def add_job(
    app: App,
    session: Session,
    group: Group,
    kind: str,
    occasion: str,
    payload: dict[str, Any],
    asker: str | None = None,
) -> None:
    """Queue a fetch ahead of the group's next minutes, or of the answer to this asker."""
    key = f"{kind}:{group.id}:{occasion}"
    if settings(app).feishu_app_id and not jobs.existing(session, [key]):
        lane, queue = (ANSWERS, answer_queue(group.id, asker)) if asker else (DIGESTS, digest_queue(group.id))
        jobs.add(session, jobs.NewJob(key, kind, lane, payload, group.id, queue), app.clock())


def handler(fetch: Callable[[App, Group, dict[str, Any]], None]) -> Callable[[App, Job], None]:
    """A fetch has one try in its queue. If it must wait it steps out, so that no post or answer waits with it."""

    def handle(app: App, job: Job) -> None:
        group = groups.load(app, job.group_id or "")
        try:
            if is_joined(group):
                fetch(app, group, job.payload)
        except (JobError, NotYet) as outcome:
            if isinstance(outcome, FeishuError) and outcome.code in NOT_IN_CHAT:
                leave(app, group.id)
            elif job.queue is None or (isinstance(outcome, JobError) and outcome.permanent):
                raise
            else:
                wait = outcome.wait if isinstance(outcome, NotYet) else outcome.retry_after
                run_at = app.clock() + wait if wait else None
                with app.db.write() as session:
                    later = jobs.NewJob(f"{job.key}:later", job.kind, DIGESTS, job.payload, group.id, run_at=run_at)
                    jobs.add(session, later, app.clock())

    return handle
