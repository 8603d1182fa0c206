"""What one tick of the reminders costs with many groups, once the day's jobs have been added."""

import tempfile
import time
from datetime import UTC, datetime, timedelta

from bot import groups
from bot.app import App
from bot.minutes import schedule
from bot.reminders.feature import FEATURE
from storage import groups as stored_groups

GROUPS = 1000
START = datetime(2026, 6, 5, 2, tzinfo=UTC)
CONFIG = {
    "members": [{"name": f"成员{number}"} for number in range(10)],
    "destinations": [{"kind": "wecom-webhook", "target": "http://127.0.0.1:9/never-called"}],
}


def milliseconds(app, ticks):
    """The mean over two minutes of ticks, five seconds apart, after a first one that adds the jobs."""
    for count in range(25):
        app.clock = lambda count=count: START + timedelta(seconds=5 * count)
        for tick in ticks:
            tick(app)
        if count == 0:
            began = time.process_time()
    return round(1000 * (time.process_time() - began) / 24)


def main():
    with tempfile.TemporaryDirectory() as folder:
        app = App.open(f"sqlite:///{folder}/guanjia.db")
        app.clock = lambda: START
        with app.db.write() as session:
            for number in range(GROUPS):
                groups.ensure(app, session, f"g{number}")
                stored_groups.change(session, f"g{number}", config=CONFIG)
        print(f"{GROUPS} groups, processor time a tick")
        print(f"reminders: {milliseconds(app, FEATURE.ticks)} ms")
        print(f"minutes, for comparison: {milliseconds(app, [schedule.tick])} ms")


if __name__ == "__main__":
    main()
