"""The job that answers a message addressed to the bot."""

from datetime import timedelta
from math import ceil

from bot import groups
from bot.answers.pipeline import Answer, answer
from bot.answers.request import Request
from bot.answers.settings import settings
from bot.app import App
from bot.delivery.destination import Destination
from bot.delivery.outbox import Parcel, enqueue
from bot.delivery.post import Post
from bot.groups import Group
from bot.service.jobs import SENDS, Job
from rules.members import Member
from rules.mention import addressed
from storage import members, messages, shared
from storage.database import Session

LIMIT_WINDOW = timedelta(hours=1)
ANSWERED_FOR = timedelta(days=7)
"""How long a job that was killed after its answer can still find out that it has answered."""


def answer_mention(app: App, job: Job) -> None:
    group, seq = groups.load(app, job.group_id or ""), job.payload["seq"]
    answered = f"answered:{seq}"
    with app.db.read() as session:
        message = messages.by_seq(session, group, [seq]).get(seq)
        if message is None or shared.get(session, answered, app.clock()):
            return
        roster = members.roster(session, group)
    asker = roster.get(message.author) or Member(message.author, message.sender)
    destinations = [Destination.model_validate(place) for place in job.payload["reply"]]

    def send(session: Session, post: Post | None) -> None:
        shared.put(session, answered, {"done": True}, group_id=group.id, expires=app.clock() + ANSWERED_FOR)
        # The request may have been recalled while the model was thinking.
        if post and post.text and messages.by_seq(session, group, [seq]):
            enqueue(app, session, group, Parcel(f"answer:{seq}", post, destinations, repeatable=True))

    def deliver(session: Session, result: Answer) -> None:
        send(session, result.reply.post)

    with app.db.write() as session:
        wait = shared.spend(
            session, f"ask:{group.id}:{asker.id}", app.clock(), settings(app).requests_per_hour, LIMIT_WINDOW
        )
        if wait:
            send(session, _slow_down(app, session, group, asker, wait))
    if not wait:
        request = Request(
            text=addressed(message.text, app.settings.bot_name, roster),
            asker=asker,
            now=message.time,
            message=message,
            partial=job.payload["partial"],
            platform=job.payload["platform"],
            attachment=job.payload.get("attachment"),
        )
        answer(app, group, request, deliver)
    app.bells[SENDS].set()


def _slow_down(app: App, session: Session, group: Group, asker: Member, wait: timedelta) -> Post | None:
    """Said once in ten minutes, so that two bots cannot keep each other talking."""
    if shared.spend(session, f"ask-refused:{group.id}:{asker.id}", app.clock(), 1, timedelta(minutes=10)):
        return None
    return Post.of(f"{asker.name}，你这一小时问得比较多，请{ceil(wait.total_seconds() / 60)}分钟后再问。")
