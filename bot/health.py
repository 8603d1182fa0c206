"""How each channel is doing, as last noted by whichever process runs it."""

from dataclasses import dataclass
from datetime import datetime

from bot.app import App
from storage import shared

_PREFIX = "health:"


@dataclass(frozen=True)
class Health:
    name: str
    """In Chinese, as the console shows it."""
    problem: str | None
    noted: datetime
    last_ok: datetime | None


def note(app: App, name: str, problem: str | None = None) -> None:
    """Record that a channel has just worked, or why it has not. The same news is written once a minute at most."""
    now = app.clock()
    with app.db.read() as session:
        old = shared.get(session, _PREFIX + name, now)
    if old and old["problem"] == problem and abs((now - datetime.fromisoformat(old["noted"])).total_seconds()) < 60:
        return
    last_ok = (old or {}).get("last_ok") if problem else now.isoformat()
    with app.db.write() as session:
        shared.put(session, _PREFIX + name, {"problem": problem, "noted": now.isoformat(), "last_ok": last_ok})


def statuses(app: App) -> list[Health]:
    with app.db.read() as session:
        records = shared.under(session, _PREFIX)
    return [
        Health(
            name,
            record["problem"],
            datetime.fromisoformat(record["noted"]),
            datetime.fromisoformat(record["last_ok"]) if record["last_ok"] else None,
        )
        for name, record in sorted(records.items())
    ]
