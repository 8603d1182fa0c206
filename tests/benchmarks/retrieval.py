"""How often a search finds a message of the right topic, and how an answer's time grows with the group's history."""

import argparse
import statistics
import tempfile
import time
from datetime import datetime, timedelta
from itertools import cycle, islice

from bot import groups
from bot.answers.pipeline import answer, request_from
from bot.answers.retrieval import search
from bot.app import App
from bot.groups.config import GroupConfig
from bot.intake import import_messages
from bot.model import ModelSettings
from bot.settings import Settings
from rules.ledger import Action, Due, Key, Kind, Origin, Step
from rules.messages import Incoming
from storage import ledger, members, messages
from storage.database import Database
from storage.tables.messages import Reader
from tests.benchmarks.times import load

NOW = datetime(2026, 6, 1, 18)
PEOPLE = [f"同事{name}" for name in "甲乙丙丁戊己庚辛壬癸"]
OPEN_TODOS = 500


def filled(app, group_id, lines):
    """A group that has said these (id, utterance) pairs, one a minute up to NOW."""
    group = groups.configure(app, group_id, GroupConfig.model_validate({"members": [{"name": n} for n in PEOPLE]}))

    def incoming(place, key, line):
        speaker, _, text = line.partition(": ")
        sender = PEOPLE[sum(speaker.encode()) % len(PEOPLE)]
        return Incoming(NOW - timedelta(minutes=len(lines) - place), sender, text or "嗯", id=key)

    import_messages(app, group, (incoming(place, key, line) for place, (key, line) in enumerate(lines)))
    return group


def quality(app, topics):
    lines = [(f"{topic['id']}/{n}", line) for topic in topics for n, line in enumerate(topic["messages"])]
    group, ranks = filled(app, "quality", lines), []
    for topic in topics:
        found = [message.id.partition("/")[0] for message in search(app, group, topic["query"], now=NOW, limit=10)]
        ranks.append(found.index(topic["id"]) + 1 if topic["id"] in found else None)
    hits = ", ".join(f"hit@{k} {sum(bool(rank and rank <= k) for rank in ranks) / len(ranks):.3f}" for k in (1, 5, 10))
    reciprocal = sum(1 / rank for rank in ranks if rank) / len(ranks)
    print(f"{len(ranks)} queries over {len(lines):,} messages: {hits}, MRR@10 {reciprocal:.3f}")


def with_ledger(app, group, tasks):
    """Marks everything read, and opens todos on evenly spread messages."""
    with app.db.write() as session:
        said = messages.between(session, group, datetime(2000, 1, 1), NOW)
        messages.mark_read(session, group, [message.seq for message in said], Reader.RULES)
        owners = cycle(member.id for member in members.roster(session, group))
        due = Due("周五", NOW.date() + timedelta(days=4))
        steps = [
            Step(Key(Kind.TODO, number), Action.CREATED, m.time, (m.seq,), Origin.RULES, m.author, task, owner, due)
            for number, m, task, owner in zip(
                range(1, OPEN_TODOS + 1), said[:: len(said) // OPEN_TODOS], cycle(tasks), owners
            )
        ]
        ledger.advance(session, group)
        ledger.append(session, group, steps)


def speed(app, topics, size):
    talk = cycle(line for topic in topics for line in topic["messages"])
    titles = [topic["query"] for topic in topics]
    requests = {
        "progress": [f"{title[:10]}怎么样了" for title in titles[:60]],
        "lookup": [f"{title[:10]}是谁说的" for title in titles[60:120]],
        "own todos": ["我的待办"] * 20,
        "all todos": ["有哪些待办"] * 20,
    }
    for count in (size // 10, size):
        group = filled(app, f"speed-{count}", [(str(n), line) for n, line in enumerate(islice(talk, count))])
        with_ledger(app, group, titles)
        medians = []
        for kind, texts in requests.items():
            seconds = []
            for text in texts:
                started = time.perf_counter(), time.process_time()
                answer(app, group, request_from(app, group, PEOPLE[0], text))
                seconds.append((time.perf_counter() - started[0], time.process_time() - started[1]))
            wall, cpu = (statistics.median(column) * 1000 for column in zip(*seconds, strict=True))
            medians.append(f"{kind} {wall:.0f} ({cpu:.0f})")
        print(f"{count:,} messages, median ms (of which this process's CPU): {', '.join(medians)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="JSON lines with id, query and messages")
    parser.add_argument("--speed", type=int, metavar="N", help="time answers with N messages, and a tenth of that")
    parser.add_argument("--database", metavar="URL", help="an empty database; by default a temporary SQLite file")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        database = Database.open(arguments.database or f"sqlite:///{folder}/benchmark.db")
        settings = Settings(timezone="UTC")
        app = App(settings, ModelSettings(model=None), database, lambda: datetime.fromisoformat(f"{NOW}Z"))
        if arguments.speed:
            speed(app, load(arguments.file), arguments.speed)
        else:
            quality(app, load(arguments.file))
        database.close()


if __name__ == "__main__":
    main()
