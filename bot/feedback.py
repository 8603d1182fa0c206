"""What people think of an output, kept with the run that made it."""

from typing import Literal

from bot.app import App
from storage import feedback, runs
from storage.database import Session
from storage.tables.runs import FeedbackRow

Verdict = Literal["right", "wrong", "withdrawn"]
Via = Literal["chat", "platform", "console"]
MAX_COMMENT = 1000


def record(
    app: App,
    session: Session,
    request_id: str,
    verdict: Verdict,
    *,
    via: Via,
    by: str,
    comment: str = "",
    item: str = "",
) -> bool:
    """One person's latest word on a run, or on one `item` of it such as "todo 12". False if there is no such run."""
    run = runs.get(session, request_id)
    if run is None:
        return False
    row = FeedbackRow(
        request_id=request_id,
        by=by,
        item=item,
        group_id=run.group_id,
        time=app.clock(),
        via=via,
        verdict=verdict,
        comment=comment[:MAX_COMMENT],
    )
    feedback.save(session, row)
    return True
