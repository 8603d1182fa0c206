"""The outbox. Each part of a post is a job, committed with whatever caused it and sent in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from bot import groups
from bot.app import App
from bot.delivery.destination import Destination
from bot.delivery.post import Post
from bot.delivery.senders import DeliveryError, Part, Sender, UnansweredError, check, senders
from bot.errors import UserError
from bot.groups import Group
from bot.service.jobs import SENDS, Job, NotYet
from storage import jobs, shared
from storage.database import Session

SEND_JOB = "send"
UNKNOWN_OUTCOME = "The process stopped while sending. The post may have arrived, so it was not sent again."
TOO_LATE = "An earlier attempt may have arrived, and the platform no longer spots a repeat, so it was not sent again."
_ATTEMPT_KEPT = timedelta(days=30)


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
        accounts = sender.accounts(session, group) if group and sender else {}
        ids = {member: account.id for member, account in accounts.items()}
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
    once = not job.payload["repeatable"]
    if once and job.in_flight and not sender.idempotent_for:
        raise DeliveryError(UNKNOWN_OUTCOME, permanent=True)
    with app.db.write() as session:
        _pace(app, session, sender, destination)
        if not jobs.begin_flight(session, job):
            return
    # The creation time keeps keys apart if the database is ever started afresh.
    key = sha256(f"{job.key} {job.created}".encode()).hexdigest()[:32]
    part = Part(job.payload["text"], key, job.payload["request_id"])
    if once and sender.idempotent_for:
        _send_while_remembered(app, sender, destination, part, sender.idempotent_for)
    else:
        sender.send(destination, part)


def _send_while_remembered(app: App, sender: Sender, destination: Destination, part: Part, memory: timedelta) -> None:
    """The time of the earliest attempt that may have arrived is kept, and bounds the later ones."""
    key, now = f"attempt:{part.key}", app.clock()
    with app.db.write() as session:
        if (earlier := shared.get(session, key, now)) is None:
            shared.put(session, key, {"time": now.isoformat()}, expires=now + _ATTEMPT_KEPT)
    too_late = earlier is not None and now - datetime.fromisoformat(earlier["time"]) >= memory
    try:
        if too_late:
            raise DeliveryError(TOO_LATE, permanent=True)
        sender.send(destination, part)
    except DeliveryError as error:
        refused = earlier is None and not isinstance(error, UnansweredError)
        if refused or too_late:  # an administrator who retries the job is obeyed
            with app.db.write() as session:
                shared.drop(session, key)
        raise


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
