"""Finding the messages that bear on a question."""

from collections import Counter
from datetime import datetime

from bot.app import App
from bot.groups import Group
from bot.minutes.briefing import readable
from rules.messages import Message
from rules.tokens import tokens
from storage import messages
from storage.search import MESSAGES


def search(app: App, group: Group, text: str, *, now: datetime | None = None, limit: int = 20) -> list[Message]:
    """The group's messages that best match a text, best first, with private numbers masked."""
    until = now or group.now(app)
    with app.db.read() as session:
        counts = Counter(seq for token in set(tokens(text)) for seq in MESSAGES.holding(session, group, [token], 200))
        found = messages.by_seq(session, group, [seq for seq, _ in counts.most_common(200)])
    best = sorted((m for m in found.values() if m.time <= until), key=lambda m: -counts[m.seq])
    return [readable(group, message) for message in best[:limit]]
