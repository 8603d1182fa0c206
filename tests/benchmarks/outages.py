"""How quickly a locked SQLite file is refused, then crashes of PostgreSQL under three busy processes.

python -m tests.benchmarks.outages [--crashes 5]
"""

import argparse
import random
import sqlite3
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from sqlalchemy import make_url

from bot.app import App
from tests.benchmarks.kills import report
from tests.faults.servers import Server, private_postgres, scratch, started
from tests.faults.traffic import message, traffic_for

CLIENTS = 32
LEASE_SECONDS = 5
"""Shorter than some of the outages, so that leases run out under processes that are alive."""


def locked(url):
    def timed(number):
        began = time.monotonic()
        reply = server.http.post("/api/v1/groups/g/messages", json=message(f"m{number}"))
        return reply.status_code, time.monotonic() - began

    def wave(name):
        statuses, seconds = zip(*pool.map(timed, range(CLIENTS)), strict=True)
        print(f"{name}: {set(statuses)}, median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")

    with Server({"GUANJIA_DATABASE_URL": url}) as server, ThreadPoolExecutor(CLIENTS) as pool:
        with closing(sqlite3.connect(make_url(url).database, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            wave(f"{CLIENTS} requests as the lock begins")
            wave("while it lasts")
        wave("afterwards")


def crashing(crashes):
    chance = random.Random(1)
    with private_postgres() as (url, down), closing((app := App.open(url)).db), traffic_for(app) as traffic:
        with started(3, traffic.model.env | {"GUANJIA_DATABASE_URL": url}, lease=LEASE_SECONDS) as servers:
            with traffic.flowing(servers):
                for _ in range(crashes):
                    traffic.await_jobs(10)
                    time.sleep(chance.random())
                    with down():
                        time.sleep(chance.uniform(0, 2 * LEASE_SECONDS))
            traffic.settle()
        report(traffic, {"crashes of PostgreSQL": crashes})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crashes", type=int, default=5)
    options = parser.parse_args()
    with scratch() as url:
        locked(url)
        crashing(options.crashes)


if __name__ == "__main__":
    main()
