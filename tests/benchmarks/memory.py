"""The resident memory of a real service over 200,000 messages in 50 groups, and then an idle week. Linux only.

The service is `guanjia serve` but for its clock, which moves a day at a time. Every group gets its daily post and asks
a question. Half are read by a fake model that finds nothing; the others have no tokens, so the rules read them.
"""

import argparse
import re
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from bot import groups
from bot.app import App
from bot.groups.config import GroupConfig
from storage import groups as stored_groups
from tests.benchmarks.load import A_DAY, PEOPLE, ROSTER, Script, database, forget_settings, talk, unfinished
from tests.fakes.model import FakeModel
from tests.fakes.webhook import FakeWebhook

START = datetime(2026, 6, 1, tzinfo=UTC)
GROUPS = [f"g{number}" for number in range(50)]
IDLE_DAYS = 7
QUESTIONS = ["报价怎么样了", "我的待办", "合同是谁说的", "今天的纪要"]
SERVE = """
import os, sys
from datetime import UTC, datetime, timedelta
from bot.app import App
from bot.service import server

app = App.open()
app.clock = lambda: datetime.now(UTC) + timedelta(seconds=float(os.readlink(os.environ["CLOCK_OFFSET"])))
server.serve(app, "127.0.0.1", int(sys.argv[1]))
"""


class Clock:
    """Its offset from the true time is the target of a link, which both processes can read and one can swap whole."""

    def __init__(self, folder):
        self.link = Path(folder, "offset")
        self.set(START)

    def __call__(self):
        return datetime.now(UTC) + timedelta(seconds=float(str(self.link.readlink())))

    def set(self, moment):
        draft = self.link.with_suffix(".new")
        draft.symlink_to(str((moment - datetime.now(UTC)).total_seconds()))
        draft.replace(self.link)


def megabytes(service, field):
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024


def configure(app, webhook):
    for number, name in enumerate(GROUPS):
        config = {"members": ROSTER, "timezone": "UTC", "schedule": {"days": "daily"}}
        config |= {"destinations": [webhook.destination(name)], "daily_tokens": 0 if number % 2 else None}
        groups.configure(app, name, GroupConfig.model_validate(config))


def send_day(service, streams, day):
    for number, (name, stream) in enumerate(zip(GROUPS, streams, strict=True)):
        said = [
            {"id": line.id, "time": line.time.isoformat(), "sender": line.sender, "text": line.text}
            for line in islice(stream, A_DAY)
        ]
        said[-1] |= {"sender": PEOPLE[0], "text": f"@群聊管家 {QUESTIONS[(day + number) % len(QUESTIONS)]}"}
        service.http.post(f"/api/v1/groups/{name}/messages", json=said).raise_for_status()


def settle(app):
    """Wait until the day's posts are out."""

    def owed():
        with app.db.read() as session:
            return any(row.posted_day != app.clock().date() for row in stored_groups.every(session))

    while owed() or unfinished(app):
        time.sleep(0.5)


def live(app, service, model, days):
    streams, sizes = [talk(START.date(), seed) for seed in range(len(GROUPS))], []
    for day in range(days + IDLE_DAYS):
        app.clock.set(START + timedelta(days=day, hours=17, minutes=30))
        if day < days:
            send_day(service, streams, day)
        while unfinished(app):
            time.sleep(0.5)
        app.clock.set(START + timedelta(days=day, hours=18))
        settle(app)
        model.requests.clear()
        sizes.append(megabytes(service, "VmRSS"))
        print(f"day {day + 1}, {min(day + 1, days) * A_DAY * len(GROUPS):,} messages: {sizes[-1]:.0f} MB", flush=True)
    half, whole = sizes[days // 2 - 1], sizes[days - 1]
    print(f"peak {megabytes(service, 'VmHWM'):.0f} MB; all the messages against half of them, ratio {whole / half:.2f}")
    print(f"after the idle week against before it, ratio {sizes[-1] / whole:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=20, help="of 10,000 messages each")
    days = parser.parse_args().days
    forget_settings()
    with (
        tempfile.TemporaryDirectory() as folder,
        database(None) as env,
        FakeModel({"topics": [], "changes": []}) as model,
    ):
        app = App.open(env["GUANJIA_DATABASE_URL"])
        app.clock = Clock(folder)
        env |= model.env | {"CLOCK_OFFSET": str(app.clock.link), "GUANJIA_TICK_SECONDS": "1"}
        with FakeWebhook(app.clock) as webhook:
            configure(app, webhook)
            with Script(["-c", SERVE], env) as service:
                live(app, service, model, days)
        app.db.close()


if __name__ == "__main__":
    main()
