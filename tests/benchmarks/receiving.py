"""Receiving against a bare FastAPI route that commits one row, and acknowledgements while every model call hangs.

Both are real processes with the same server, database engine, durability and 32 clients, measured in turns.
"""

import argparse
import asyncio
import os
import statistics
import time

import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sqlalchemy import Column, Integer, MetaData, Table, Text, insert

from bot import groups
from bot.app import App
from bot.groups.config import GroupConfig
from storage.database import Database
from tests.benchmarks.load import PEOPLE, Client, Script, database, forget_settings, message
from tests.fakes.model import HANG, FakeModel
from tests.fakes.webhook import FakeWebhook
from tests.support import Service, eventually

CLIENTS = 32
ROUNDS = 5
SECONDS = 1.5
ANSWER_WORKERS = 8


class Row(BaseModel):
    sender: str
    text: str


def serve_bare(port):
    db, api = Database(os.environ["GUANJIA_DATABASE_URL"]), FastAPI()
    columns = Column("id", Integer, primary_key=True), Column("sender", Text), Column("text", Text)
    table = Table("bare", MetaData(), *columns)
    table.create(db.engine)

    @api.get("/healthz")
    def healthz():
        return {"status": "ok"}

    @api.post("/api/v1/groups/{group_id}/messages")
    def store(group_id: str, row: Row):
        with db.write() as session:
            session.connection().execute(insert(table), row.model_dump())
        return {"stored": 1}

    uvicorn.run(api, port=port, access_log=False, log_config=None)


def load(service, chats):
    """Messages a second, and each one's wait for its acknowledgement."""
    waits = []

    async def send(group):
        async with Client(service) as client:
            while (sent := time.perf_counter()) < began + SECONDS:
                await client.post(f"/api/v1/groups/g{group}/messages", message())
                waits.append(time.perf_counter() - sent)

    async def everyone():
        await asyncio.gather(*(send(number % chats) for number in range(CLIENTS)))

    began = time.perf_counter()
    asyncio.run(everyone())
    return len(waits) / (time.perf_counter() - began), waits


def introduce(service):
    """Create the groups and their members, which a slow machine would still be doing in the measured rounds."""
    for group in range(CLIENTS):
        service.http.post(f"/api/v1/groups/g{group}/messages", json=[message() for _ in PEOPLE]).raise_for_status()


def throughput(ours, bare):
    introduce(ours)
    for chats in (1, CLIENTS):
        load(ours, chats), load(bare, chats)
        pairs = [(load(ours, chats)[0], load(bare, chats)[0]) for _ in range(ROUNDS)]
        mine, theirs = map(statistics.median, zip(*pairs, strict=True))
        least, *_, most = ratios = sorted(a / b for a, b in pairs)
        spread = f"{statistics.median(ratios):.2f} ({least:.2f} to {most:.2f})"
        print(f"{CLIENTS} clients in {chats} groups: {mine:.0f} a second against {theirs:.0f}, ratio {spread}")


def hanging(idle, stuck, model, webhook):
    """Every answer thread of `stuck` waits for the model, and further mentions wait behind them."""
    app = App.open(stuck.env["GUANJIA_DATABASE_URL"])
    config = {"destinations": [webhook.destination()], "schedule": {"enabled": False}}
    groups.configure(app, "asking", GroupConfig.model_validate(config))
    app.db.close()
    said = [message("报价单周五前发给客户"), *(message("@群聊管家 报价单怎么样了") for _ in range(100))]
    stuck.http.post("/api/v1/groups/asking/messages", json=said).raise_for_status()
    eventually(lambda: len(model.requests) >= ANSWER_WORKERS)
    introduce(stuck)
    load(idle, CLIENTS), load(stuck, CLIENTS)
    pairs = [(load(stuck, CLIENTS)[1], load(idle, CLIENTS)[1]) for _ in range(ROUNDS)]
    assert not webhook.posts, "a model call ended during the measurement"
    hung, calm = (
        1000 * statistics.quantiles([wait for waits in side for wait in waits], n=100)[98]
        for side in zip(*pairs, strict=True)
    )
    print(f"99th percentile, model hanging: {hung:.0f} ms against {calm:.0f} ms idle, ratio {hung / calm:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", metavar="URL", help="a server to create databases on; by default SQLite")
    parser.add_argument("--bare", type=int, metavar="PORT", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.bare:
        serve_bare(arguments.bare)
        return
    forget_settings()
    usual = {"GUANJIA_TICK_SECONDS": "5", "GUANJIA_ANSWER_TIMEOUT": "120"}
    with (
        database(arguments.postgres) as first,
        database(arguments.postgres) as second,
        database(arguments.postgres) as third,
        FakeModel(HANG) as model,
        FakeWebhook() as webhook,
        Service(first | usual | model.env) as ours,
    ):
        with Script(["-m", __spec__.name, "--bare"], second) as bare:
            throughput(ours, bare)
        with Service(third | usual | model.env) as stuck:
            hanging(ours, stuck, model, webhook)


if __name__ == "__main__":
    main()
