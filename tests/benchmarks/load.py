"""What the benchmarks of speed and memory share: endless talk, a large history, and a light HTTP client."""

import asyncio
import json
import os
import random
import re
import sys
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice
from pathlib import Path
from uuid import uuid4

import psycopg
from sqlalchemy import make_url

from bot import groups
from bot.groups.config import GroupConfig
from bot.intake import import_messages
from rules.ledger import Action, Due, Key, Kind, Origin, Step
from rules.messages import Incoming
from storage import jobs, ledger, members, messages
from storage.tables.messages import Reader
from tests.support import Service

TUNING = Path(__file__).parent.parent / "data" / "tuning"
PEOPLE = [f"同事{name}" for name in "甲乙丙丁戊己庚辛壬癸"]
ROSTER = [{"name": name} for name in PEOPLE]
A_DAY = 200
ONE_OPEN_TODO_IN = 200
ONE_TODO_IN = 20


def texts(seed=0):
    """The tuning chats, round and round. Their numbers change each time, so that not every line is a repeat."""
    chance = random.Random(seed)
    lines = [
        json.loads(line).get("text")
        for path in sorted(TUNING.glob("*/chat.jsonl"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    for line in cycle(filter(None, lines)):
        yield re.sub(r"\d", lambda _: str(chance.randint(1, 9)), line)


_numbers, _texts = count(), texts()


def talk(first_day, seed=0):
    """Messages without end, A_DAY of them in each day's working hours."""
    chance, morning = random.Random(seed), datetime.combine(first_day, datetime.min.time()) + timedelta(hours=9)
    for number, text in zip(count(), texts(seed)):
        days, place = divmod(number, A_DAY)
        time = morning + timedelta(days=days, minutes=2.5 * place)
        yield Incoming(time, chance.choice(PEOPLE), text, id=f"{time:%y%m%d}-{place}")


def fill(app, group_ids, size):
    """Groups that have each said `size` messages up to yesterday, stored in turns as live groups would be."""
    made = [groups.configure(app, name, GroupConfig.model_validate({"members": ROSTER})) for name in group_ids]
    first_day = made[0].now(app).date() - timedelta(days=size // A_DAY)
    streams = [talk(first_day, seed) for seed in range(len(made))]
    for done in range(0, size, 1000):
        for group, stream in zip(made, streams, strict=True):
            import_messages(app, group, islice(stream, min(1000, size - done)))
    return made


def add_ledger(app, group):
    """Mark the history read, with todos in proportion to it. The open ones are due next month, so none is dormant."""
    now = group.now(app)
    with app.db.write() as session:
        said = messages.between(session, group, datetime(2000, 1, 1), now)
        messages.mark_read(session, group, [message.seq for message in said], Reader.RULES)
        owners, steps = [member.id for member in members.roster(session, group)], []
        due = Due("下个月", now.date() + timedelta(days=45))
        for number, place in enumerate(range(0, len(said), ONE_TODO_IN), 1):
            given, report, key = said[place], said[place + 1], Key(Kind.TODO, number)
            owner = owners[number * 7 // 10 % len(owners)]
            task = given.text[:24]
            steps.append(
                Step(key, Action.CREATED, given.time, (given.seq,), Origin.RULES, given.author, task, owner, due)
            )
            action = Action.DONE if place % ONE_OPEN_TODO_IN else Action.NOTED
            steps.append(Step(key, action, report.time, (report.seq,), Origin.RULES, owner))
        ledger.advance(session, group)
        ledger.append(session, group, steps)


def forget_settings():
    """No model, database or platform of the developer's is used."""
    for name in list(os.environ):
        if name.upper().startswith(("GUANJIA_", "OPENAI_")):
            del os.environ[name]


@contextmanager
def database(server):
    """The environment that names an empty database."""
    if server is None:
        with tempfile.TemporaryDirectory() as folder:
            yield {"GUANJIA_DATABASE_URL": f"sqlite:///{folder}/benchmark.db"}
        return
    name = f"benchmark_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield {"GUANJIA_DATABASE_URL": make_url(server).set(database=name).render_as_string(hide_password=False)}
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def message(text=None):
    """A new message for the API, said now."""
    number = next(_numbers)
    sender = PEOPLE[number % len(PEOPLE)]
    return {"id": str(number), "time": datetime.now(UTC).isoformat(), "sender": sender, "text": text or next(_texts)}


def unfinished(app):
    with app.db.read() as session:
        return sum(count for (_, state), count in jobs.backlog(session).items() if state != "failed")


class Script(Service):
    """A server that Python runs with these arguments, and then the port."""

    def __init__(self, arguments, env):
        super().__init__(env)
        self._command = [sys.executable, *arguments, str(self.port)]


class Client:
    """One kept-alive connection. A library's client would cost more than the route that it measures."""

    def __init__(self, service):
        self._service = service

    async def __aenter__(self):
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._service.port)
        return self

    async def __aexit__(self, *_):
        self._writer.close()

    async def post(self, path, value):
        body = json.dumps(value, ensure_ascii=False).encode()
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self._service.TOKEN}\r\n"
        self._writer.write(
            f"{head}Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        )
        reply = await self._reader.readuntil(b"\r\n\r\n")
        content = await self._reader.readexactly(int(re.search(rb"content-length: (\d+)", reply)[1]))
        assert reply.startswith(b"HTTP/1.1 200"), reply + content
