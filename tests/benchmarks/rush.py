"""1,000 groups all due at once in a real service: one post each, and how long an @-mention waits meanwhile."""

import argparse
import statistics
import time
from collections import Counter
from datetime import timedelta
from itertools import islice

from bot import groups, intake
from bot.app import App
from bot.groups.config import GroupConfig
from rules.messages import Incoming
from rules.script import plain
from storage import groups as stored_groups
from tests.benchmarks.load import PEOPLE, ROSTER, database, forget_settings, message, texts, unfinished
from tests.fakes.webhook import FakeWebhook
from tests.support import Service

SAID = 20
ASKING = 40
"""Groups with no schedule, which take turns to ask so that none meets its webhook's rate limit."""


def prepare(app, webhook, names):
    """Each group has talked in the last half hour, and its schedule was set just after the time of its post."""
    now, lines = app.clock(), texts()
    due = (now - timedelta(minutes=1)).strftime("%H:%M")
    for name in names:
        schedule = {"time": due, "days": "daily", "enabled": not name.startswith("asking")}
        config = {
            "members": ROSTER,
            "timezone": "UTC",
            "schedule": schedule,
            "destinations": [webhook.destination(name)],
        }
        config["reminders"] = {"enabled": False, "weekly_report": False}
        groups.configure(app, name, GroupConfig.model_validate(config))
        said = [*islice(lines, SAID - 1), "报价单我来做，明天下班前发给客户"]
        batch = [
            intake.Arrival(Incoming(now - timedelta(minutes=30 - place), PEOPLE[place % 10], text, id=f"m{place}"))
            for place, text in enumerate(said)
        ]
        intake.receive(app, name, intake.NATIVE, batch)


def strike(app, names):
    """In place of waiting for 18:00: the slot that has just passed becomes owed, for all groups in one commit."""
    with app.db.write() as session:
        for name in names:
            stored_groups.change(session, name, scheduled_since=app.clock() - timedelta(hours=1))


def mention(service, webhook, number):
    """Seconds from sending an @-mention to its answer reaching the group."""
    name = f"asking{number % ASKING}"
    before, began = len(webhook.posts[name]), time.perf_counter()
    service.http.post(f"/api/v1/groups/{name}/messages", json=message("@群聊管家 报价单怎么样了")).raise_for_status()
    while len(webhook.posts[name]) == before:
        assert time.perf_counter() < began + 600, service.log
        time.sleep(0.005)
    return time.perf_counter() - began


def measure(app, service, webhook, names):
    calm = [mention(service, webhook, number) for number in range(2 * ASKING)][ASKING:]
    strike(app, names)
    while not unfinished(app) > ASKING:
        time.sleep(0.05)
    began, waits = time.perf_counter(), []
    while unfinished(app):
        waits.append(mention(service, webhook, len(waits)))
        time.sleep(1)
    rush = time.perf_counter() - began
    time.sleep(11)  # two more ticks, which must find nothing to do
    posts = Counter(sum("纪要" in plain(post.splitlines()[0]) for post in webhook.posts[name]) for name in names)
    print(f"{len(names):,} groups done in {rush:.0f} s; groups by their number of posts: {dict(posts)}")
    usual, idle = statistics.median(waits), statistics.median(calm)
    print(f"{len(waits)} mentions meanwhile: median {usual:.2f} s against {idle:.2f} s idle, ratio {usual / idle:.1f}")
    print(f"the slowest took {max(waits):.2f} s, which is {max(waits) / rush:.3f} of the rush")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=1000)
    parser.add_argument("--postgres", metavar="URL", help="a server to create a database on; by default SQLite")
    arguments = parser.parse_args()
    forget_settings()
    names = [f"g{number}" for number in range(arguments.groups)]
    with database(arguments.postgres) as env, FakeWebhook() as webhook:
        app = App.open(env["GUANJIA_DATABASE_URL"])
        prepare(app, webhook, [*names, *(f"asking{number}" for number in range(ASKING))])
        with Service(env | {"GUANJIA_TICK_SECONDS": "5"}) as service:
            measure(app, service, webhook, names)
        app.db.close()


if __name__ == "__main__":
    main()
