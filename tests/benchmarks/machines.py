"""How much sooner three processes finish the day's minutes than one, when the model is the bottleneck.

python -m tests.benchmarks.machines [--groups 48] [--seconds 20]
"""

import argparse
import time
from contextlib import closing
from datetime import timedelta

import psycopg
from sqlalchemy import make_url

from bot import intake
from bot.app import App
from rules.messages import Incoming
from storage import groups
from tests.faults.servers import private_postgres, scratch, started
from tests.faults.traffic import ASSIGNMENT, MINUTES, traffic_for, wall_clock
from tests.support import eventually


def rush(url, processes, count, model_seconds):
    """The seconds from the moment at which every group is due, to the last post."""
    with closing((app := App.open(url)).db), traffic_for(app) as traffic:
        traffic.model.delay = model_seconds
        names, slot = [f"g{number}" for number in range(count)], wall_clock() - timedelta(minutes=1)
        for name in names:
            traffic.configure(name, {"time": f"{slot:%H:%M}", "days": "daily"})
            said = Incoming(slot - timedelta(minutes=2), "周岚", ASSIGNMENT, id="m1")
            intake.receive(app, name, intake.NATIVE, [intake.Arrival(said)])
        with started(processes, traffic.model.env | {"GUANJIA_DATABASE_URL": url}):
            with app.db.write() as session:
                for name in names:
                    groups.change(session, name, scheduled_since=app.clock() - timedelta(hours=1))
            began = time.monotonic()
            eventually(lambda: all(traffic.shown(name, MINUTES) for name in names), 3600)
            took = time.monotonic() - began
        assert len(traffic.model.requests) == len(traffic.webhook.requests) == count
    return took


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--groups", type=int, default=48)
    parser.add_argument("--seconds", type=float, default=20, help="what one model call takes")
    options, times = parser.parse_args(), {}
    with scratch(), private_postgres() as (server, _):
        for processes in (1, 3):
            with psycopg.connect(server, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE of{processes}")
            url = str(make_url(server).set(database=f"of{processes}"))
            times[processes] = rush(url, processes, options.groups, options.seconds)
            print(f"{processes} of 4 digest workers each: {times[processes]:.1f} s, one call and one post a group")
    print(f"{times[1] / times[3]:.2f} times as fast")


if __name__ == "__main__":
    main()
