"""Our own time for an answer and for a day's minutes with 1,000,000 messages stored, against a tenth of everything.

Ten groups hold the messages. The one asked has 5,000 todos, 500 of them open and none dormant. A third database
has a tenth of the history but as many open todos, which tells the cost of history from the cost of open work.
Building the databases takes most of the time: `--keep FOLDER` lets later runs start from them.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from bot import groups
from bot.answers.pipeline import answer, request_from
from bot.app import App
from bot.intake import import_messages
from bot.minutes.digest import digest
from bot.minutes.view import Period
from rules.ledger import Action
from storage import ledger, messages
from tests.benchmarks.load import A_DAY, PEOPLE, add_ledger, fill, forget_settings, talk

EVENING = datetime(2026, 6, 1, 10, tzinfo=UTC)
GROUPS = [f"g{number}" for number in range(10)]
DAYS = 5


def opened(path):
    app = App.open(f"sqlite:///{path}")
    app.clock = lambda: EVENING
    return app


def built(folder, size):
    path = folder / f"{size}.db"
    if not path.exists():
        draft = folder / "draft.db"
        draft.unlink(missing_ok=True)
        app = opened(draft)
        add_ledger(app, fill(app, GROUPS, size // len(GROUPS))[0])
        app.db.close()
        draft.rename(path)
    opened(path).db.close()  # a kept one is migrated once, and not in every copy
    return path


def leave_all_open(app):
    group = groups.load(app, GROUPS[0])
    with app.db.write() as session:
        steps = ledger.steps_between(session, group, datetime(2000, 1, 1), group.now(app))
        done = [step for step in steps if step.action is Action.DONE]
        ledger.advance(session, group)
        ledger.supersede(session, group, done)
        ledger.append(session, group, [replace(step, action=Action.NOTED) for step in done])


def requests(app):
    """About what the history holds, which a kept database may have from other chats than today's."""
    with app.db.read() as session:
        group = groups.find(app, session, GROUPS[0])
        said = messages.between(session, group, datetime(2000, 1, 1), group.now(app), 5000)
    subjects = [text[:8] for text in islice((one.text for one in said if len(one.text) > 20), 0, 800, 20)]
    return {
        "progress": [f"{subject}怎么样了" for subject in subjects[::2]],
        "lookup": [f"{subject}是谁说的" for subject in subjects[1::2]],
        "own todos": ["我的待办"] * 20,
        "all todos": ["有哪些待办"] * 20,
    }


class Timings:
    """Processor time, which leaves out the disk and whatever else the machine is doing."""

    def __init__(self):
        self._seconds = defaultdict(lambda: defaultdict(list))

    def take(self, kind, app, work, *arguments):
        began = time.process_time()
        result = work(app, *arguments)
        self._seconds[kind][app.db.url].append(time.process_time() - began)
        return result

    def show(self):
        for kind, by_database in self._seconds.items():
            small, busy, large = (1000 * statistics.median(seconds) for seconds in by_database.values())
            print(f"{kind}: {large:.0f} ms, ratio {large / small:.2f}; with as many open todos, {large / busy:.2f}")


def ask(app, text):
    group = groups.load(app, GROUPS[0])
    result = answer(app, group, request_from(app, group, PEOPLE[0], text))
    assert result.reply.status != "failed", result.run.warnings


def todays_minutes(app, post_only=True):
    group = groups.load(app, GROUPS[0])
    return digest(app, group, Period.asked(None, None, group.now(app)), post_only=post_only)


def measure(apps):
    timings = Timings()
    asked_for = requests(apps[0])
    for kind, asked in asked_for.items():
        for text in asked:
            for app in apps:
                timings.take(f"answer, {kind}", app, ask, text)
    new = talk(EVENING.date(), seed=99)
    for days in range(DAYS):
        said = list(islice(new, A_DAY))
        for app in apps:
            app.clock = lambda days=days: EVENING + timedelta(days=days)
            import_messages(app, groups.load(app, GROUPS[0]), said)
            timings.take(f"minutes, reading {A_DAY} messages and writing the post", app, todays_minutes)
            result = timings.take("minutes, again with every open todo, as the JSON needs", app, todays_minutes, False)
            timings.take("minutes, their JSON on top of that", app, lambda _, result=result: result.json)
            timings.take("minutes, the post again with nothing left to read", app, todays_minutes)
    for text, message in zip(asked_for["progress"][:DAYS], new, strict=False):
        for app in apps:
            app.clock = lambda: EVENING + timedelta(days=DAYS)
            import_messages(app, groups.load(app, GROUPS[0]), [message])
            timings.take("answer, progress, with one new message for the rules to read first", app, ask, text)
    timings.show()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the databases here for the next run")
    arguments = parser.parse_args()
    forget_settings()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as copies:
        small, large = (built(arguments.keep or Path(scratch), size) for size in (arguments.size // 10, arguments.size))
        apps = [opened(shutil.copy(path, f"{copies}/{number}.db")) for number, path in enumerate((small, small, large))]
        leave_all_open(apps[1])
        print(f"{arguments.size:,} messages against a tenth, rules mode, median processor time")
        measure(apps)
        for app in apps:
            app.db.close()


if __name__ == "__main__":
    main()
