"""The outbox. Each part of a post is a job, committed with whatever caused it and sent in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from bot import groups
from bot.app import App
from bot.delivery.destination import Destination
from bot.delivery.post import Post
from bot.delivery.senders import DeliveryError, Part, Sender, check, senders
from bot.errors import UserError
from bot.groups import Group
from bot.service.jobs import SENDS, Job, NotYet
from storage import jobs, members, shared
from storage.database import Session

SEND_JOB = "send"
UNKNOWN_OUTCOME = "The process stopped while sending. The post may have arrived, so it was not sent again."


@dataclass(frozen=True)
class Parcel:
    """A post on its way."""

    key: str
    """Names the occasion. A second parcel with this key is not sent to the same destination."""
    post: Post
    destinations: Sequence[Destination]
    repeatable: bool = False
    """Better twice than never, if a crash leaves it unknown whether it arrived: true of answers and alerts."""


def enqueue(app: App, session: Session, group: Group | None, parcel: Parcel) -> None:
    """Add the parcel to the caller's transaction. The workers send it once that commits."""
    post = parcel.post.reworded(group.mask) if group else parcel.post
    for destination in parcel.destinations:
        sender = senders(app).get(destination.kind)
        ids = members.platform_ids(session, group, sender.platform) if group and sender else {}
        # A kind that no sender knows still gets its job, which fails where the administrator can see it.
        for number, text in enumerate(sender.markup.parts(post, ids) if sender else [post.text]):
            job = jobs.NewJob(
                key=f"send:{parcel.key}:{destination.fingerprint}:{number}",
                kind=SEND_JOB,
                lane=SENDS,
                payload={
                    "occasion": parcel.key,
                    "destination": destination.model_dump(exclude_none=True),
                    "listed": group is not None and destination in group.destinations,
                    "text": text,
                    "request_id": post.request_id,
                    "repeatable": parcel.repeatable,
                },
                group_id=group.id if group else None,
                queue=f"send:{destination.fingerprint}",
            )
            if not jobs.add(session, job, app.clock()):
                break


def send(app: App, job: Job) -> None:
    """Record the attempt, then send. The worker records the result."""
    destination = _destination(app, job)
    try:
        sender = check(app, destination)
    except UserError as error:
        raise DeliveryError(str(error), permanent=True) from None
    if job.in_flight and not (sender.idempotent or job.payload["repeatable"]):
        raise DeliveryError(UNKNOWN_OUTCOME, permanent=True)
    with app.db.write() as session:
        _pace(app, session, sender, destination)
        ours = jobs.begin_flight(session, job)
    if ours:
        # The creation time keeps keys apart if the database is ever started afresh.
        key = sha256(f"{job.key} {job.created}".encode()).hexdigest()[:32]
        sender.send(destination, Part(job.payload["text"], key, job.payload["request_id"]))


def _pace(app: App, session: Session, sender: Sender, destination: Destination) -> None:
    for index, rate in enumerate(sender.rates):
        key = f"send:{sender.rate_key(destination)}:{index}"
        if wait := shared.spend(session, key, app.clock(), rate.limit, rate.window):
            raise NotYet(wait)


def _destination(app: App, job: Job) -> Destination:
    """If the administrator has since corrected the destination's address, the post goes to the new one."""
    queued = Destination.model_validate(job.payload["destination"])
    if not (job.group_id and job.payload["listed"]):
        return queued
    alike = [
        known
        for known in groups.load(app, job.group_id).destinations
        if (known.kind, known.name) == (queued.kind, queued.name)
    ]
    same = [known for known in alike if known.target == queued.target]
    if len(same or alike) != 1:
        raise DeliveryError(f"The group no longer has the destination {queued.label}", permanent=True)
    return (same or alike)[0]
