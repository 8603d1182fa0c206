"""What is remembered of each asker's last request, so that the next can go on from it."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from bot.answers.request import Request
from bot.runs import Run
from prompts.answer import Said
from rules.ledger import Key
from rules.routing import Route
from storage import shared
from storage.database import Session

FOLLOW_UP_WINDOW = timedelta(minutes=30)
FEEDBACK_WINDOW = timedelta(days=1)


class Turn(BaseModel, frozen=True):
    """It points at messages and items, so a follow-up sees them as they are by then, and a recalled one not at all."""

    text: str
    time: datetime
    route: Route
    subject: str = ""
    """The request that opened the subject: this one, unless it was a follow-up."""
    evidence: tuple[int, ...] = ()
    items: tuple[Key, ...] = ()
    before: "Turn | None" = None
    """The turn that this one went on from, for when it is asked again."""
    stored: tuple[str, Said] | None = None
    """A digest of all that the model's answer depended on, and that answer."""


def last(session: Session, run: Run, request: Request) -> Turn | None:
    value = shared.get(session, _key(run, request), run.app.clock())
    turn = Turn.model_validate(value) if value else None
    return turn if turn and timedelta(0) <= request.now - turn.time <= FOLLOW_UP_WINDOW else None


def remember(session: Session, run: Run, request: Request, turn: Turn | None) -> None:
    group, now = run.group, run.app.clock()
    key = f"last-answer:{group.id}:{request.asker.id}"
    shared.put(session, key, {"request_id": run.id}, group_id=group.id, expires=now + FEEDBACK_WINDOW)
    if turn is None:
        shared.drop(session, _key(run, request))
    else:
        value = turn.model_dump(mode="json", exclude={"before": {"before", "stored"}})
        shared.put(session, _key(run, request), value, group_id=group.id, expires=now + FOLLOW_UP_WINDOW)


def _key(run: Run, request: Request) -> str:
    # Guests share an id, and are told apart by name.
    return f"conversation:{run.group.id}:{request.asker.id or '/' + request.asker.name}"
