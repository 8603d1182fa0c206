"""What one message, digest, answer and tick cost the service in processor time and disk, on PostgreSQL.

python -m tests.benchmarks.unit_costs
"""

import os
import time
from contextlib import closing, contextmanager
from datetime import timedelta
from itertools import count, islice

from fastapi.testclient import TestClient
from sqlalchemy import text

from bot import groups
from bot.app import App
from bot.service import server
from bot.service.background import tick
from bot.service.worker import Worker
from storage import groups as stored_groups
from tests.benchmarks.load import A_DAY, texts
from tests.faults.servers import private_postgres, scratch
from tests.faults.traffic import ASSIGNMENT, MINUTES, message, traffic_for
from tests.support import FakeClock

TALKING, IDLE = 5, 1000
BETWEEN = 5
"""Messages between one question and the next."""


@contextmanager
def costing(name, units):
    """The fakes and the client share the process, so the figure errs upwards. PostgreSQL's own time is not in it."""
    began = time.process_time()
    yield
    print(f"{1000 * (time.process_time() - began) / units:8.3f} ms  {name}")


def size(app):
    with app.db.read() as session:
        return session.scalar(text("SELECT pg_database_size(current_database())"))


def day(app, traffic, http, names, measured):
    def post(name, key, words):
        moment = app.clock().replace(tzinfo=None)
        http.post(f"/api/v1/groups/{name}/messages", json=message(key, text=words, time=moment)).raise_for_status()

    app.clock.set("2026-06-01 09:00")
    worker, talk, numbers, before = Worker(app), texts(), count(), size(app)
    for name in names:
        traffic.configure(name, {})

    def say(name, said):
        for words in said:
            app.clock.now += timedelta(seconds=20)
            post(name, f"m{next(numbers)}", words)

    def answers(case, question):
        with measured(f"an answer by the model, received and sent: {case}", len(names)):
            for name in names:
                post(name, f"q{next(numbers)}", f"@群聊管家 {question}")
                worker.run_ready()

    with measured("receiving a message", len(names) * (A_DAY - BETWEEN)):
        for name in names:
            say(name, [ASSIGNMENT, "专业版定价1280", *islice(talk, A_DAY - BETWEEN - 2)])
    answers(f"the first, with {A_DAY - BETWEEN} messages unread", "专业版定价多少")
    for name in names:
        say(name, islice(talk, BETWEEN))
    answers(f"the next, after {BETWEEN} more messages", "专业版的定价是多少")
    answers("the next, with no new talk", "专业版定价多少钱")
    app.clock.set("2026-06-01 18:00")
    with measured(f"minutes of {A_DAY} messages, sent", len(names)):
        tick(app)
        worker.run_ready()
    assert all(traffic.shown(name, MINUTES) for name in names)
    return (size(app) - before) / len(names)


def main():
    with scratch(), private_postgres() as (url, _), traffic_for(None) as traffic:
        os.environ.update(traffic.model.env, GUANJIA_API_TOKEN="token")
        traffic.app = app = App.open(url)
        app.clock = FakeClock("2026-06-01 09:00")
        with closing(app.db), TestClient(server.create(app), headers={"Authorization": "Bearer token"}) as http:
            day(app, traffic, http, ["warming"], contextmanager(lambda *_: (yield)))
            grown = day(app, traffic, http, [f"g{number}" for number in range(TALKING)], costing)
            print(f"{grown / 1000:8.0f} kB  such a day on disk")
            config = groups.load(app, "g0").config.stored()
            with app.db.write() as session:
                for number in range(IDLE):
                    groups.ensure(app, session, f"idle{number}")
                    stored_groups.change(session, f"idle{number}", config=config)
            app.clock.set("2026-06-02 12:00")
            tick(app)
            with costing("a tick, for each group", 12 * IDLE):
                for _ in range(12):
                    app.clock.advance(seconds=5)
                    tick(app)


if __name__ == "__main__":
    main()
