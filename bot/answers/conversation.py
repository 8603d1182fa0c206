"""What is remembered of each asker's last request."""

from dataclasses import dataclass
from datetime import timedelta

from bot.answers.request import Request
from bot.runs import Run
from storage import shared
from storage.database import Session

FEEDBACK_WINDOW = timedelta(days=1)


@dataclass(frozen=True)
class Turn:
    subject: str


def remember(session: Session, run: Run, request: Request, turn: Turn | None) -> None:
    group, now = run.group, run.app.clock()
    key = f"last-answer:{group.id}:{request.asker.id}"
    shared.put(session, key, {"request_id": run.id}, group_id=group.id, expires=now + FEEDBACK_WINDOW)
