"""SIGKILL at seeded random moments, to a service that is up and busy. It exits 1 if a promise was broken.

python -m tests.benchmarks.kills [--kills 200] [--seed 1] [--database URL of an empty PostgreSQL database]
"""

import argparse
import random
import sys
import time
from collections import Counter
from contextlib import closing

from bot.app import App
from storage.tables.work import State
from tests.faults.servers import Server, scratch
from tests.faults.traffic import traffic_for

LEASE_SECONDS = 2
LONGEST_LIFE_SECONDS = 1


def kill_repeatedly(traffic, server, kills, seed):
    """Each life is timed from the end of one of its first jobs, so that work gets done however slow the machine is.

    The result says what the kills fell on.
    """
    chance, hits, seen = random.Random(seed), Counter(), set()
    with traffic.flowing([server], clients=1, pause=0.15):
        for _ in range(kills):
            traffic.await_jobs(chance.randint(1, 4))
            time.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS))
            server.kill()
            running = [job for job in traffic.jobs(State.RUNNING) if job.holder not in seen]
            seen.update(job.holder for job in running)
            hits.update({f"kills during a job of kind {job.kind}" for job in running})
            hits["kills during any job"] += bool(running)
            hits["kills between sending and recording"] += bool(traffic.note_kill())
            server.start()
    traffic.settle(900)
    return hits


def report(traffic, counts):
    """Print the audit, and exit 1 if it found a broken promise."""
    broken, outcomes = traffic.audit()
    counts = dict(counts) | {
        "groups": len(traffic.names),
        "messages acknowledged": len(traffic.acknowledged),
        "requests refused or cut off, and sent again": traffic.unacknowledged,
    }
    for name, count in [*sorted(counts.items()), *sorted(outcomes.items())]:
        print(f"{count:6}  {name}")
    print(f"Broken promises: {dict(broken) or 'none'}")
    sys.exit(bool(broken))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database")
    options = parser.parse_args()
    with scratch() as file:
        url = options.database or file
        with closing((app := App.open(url)).db), traffic_for(app) as traffic:
            with Server(traffic.model.env | {"GUANJIA_DATABASE_URL": url}, lease=LEASE_SECONDS) as server:
                hits = kill_repeatedly(traffic, server, options.kills, options.seed)
            hits.update(f"posts interrupted: {kind}" for _, kind in traffic.interrupted.values())
            report(traffic, hits + Counter(kills=options.kills))


if __name__ == "__main__":
    main()
