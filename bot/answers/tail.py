"""What the rules make of the messages that the model is still to read. None of it is stored."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.app import App
from bot.groups import Group
from bot.minutes import briefing
from bot.minutes.reader import HORIZON
from rules.extract import extract
from rules.ledger import Step
from rules.members import Roster
from rules.messages import in_order
from storage import ledger, messages, retrieval
from storage.database import Session

TAIL = 300
"""How many unread messages the rules go over for one answer. The rest are still searched."""
REMEMBERED_GROUPS = 50


@dataclass(frozen=True)
class _Read:
    basis: object
    """What it rests on besides its messages. A recall, an edit or an erasure moves the ledger's version."""
    seqs: Sequence[int]
    """In time order."""
    steps: Sequence[Step]

    def leads_up_to(self, unread: Sequence[int]) -> int:
        """How many of these, from the first on, it has read. None counts unless they are the very last that it read."""
        count = unread.index(self.seqs[-1]) + 1 if self.seqs[-1] in unread else 0
        return count if count and self.seqs[-count:] == unread[:count] else 0


class _Memory:
    """The last reading of each of the groups that were read last. Losing it costs only time."""

    def __init__(self, _: App) -> None:
        self._readings: dict[str, _Read] = {}
        self._lock = threading.Lock()

    def get(self, group_id: str) -> _Read | None:
        return self._readings.get(group_id)

    def put(self, group_id: str, read: _Read) -> None:
        with self._lock:
            self._readings.pop(group_id, None)
            self._readings[group_id] = read
            if len(self._readings) > REMEMBERED_GROUPS:
                del self._readings[next(iter(self._readings))]


def pending_steps(app: App, session: Session, group: Group, roster: Roster, now: datetime) -> Sequence[Step]:
    """The rules go on from where they stopped for the last answer, as they do when there is no model."""
    basis = ledger.version(session, group), tuple(roster), group.config
    unread = retrieval.unread(session, group, now - HORIZON, now, TAIL)
    memory = app.once(_Memory)
    last = memory.get(group.id)
    known = last.leads_up_to(unread) if last and last.basis == basis else 0
    steps = last.steps if last and known else []
    if new := sorted(messages.by_seq(session, group, unread[known:]).values(), key=in_order):
        steps = [*steps, *extract(briefing.for_rules(session, group, new, now, steps).reading).steps]
        memory.put(group.id, _Read(basis, unread, steps))
    return steps
