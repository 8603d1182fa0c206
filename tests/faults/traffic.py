"""Groups that talk to real servers while something goes wrong, and the audit of what came of it."""

import itertools
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta

import httpx
from sqlalchemy import text as sql

from bot import groups
from rules.ledger import Kind
from storage import jobs, ledger, messages, reminders
from storage.database import UnavailableError
from storage.tables.work import State
from tests.fakes.model import FakeModel
from tests.fakes.webhook import FakeWebhook
from tests.support import SHANGHAI, eventually, make_group

ASSIGNMENT = "@马骁 明天把报价单发给客户"
# A sender, a text, and for a request the words that only its answer holds.
SCRIPT = [
    ("周岚", ASSIGNMENT, None),
    ("马骁", "收到", None),
    ("周岚", "专业版定价1280", None),
    ("林晓", "@群聊管家 记一下 林晓后天整理案例集", "已记"),
    ("马骁", "会议室换到B302了", None),
    ("林晓", "@群聊管家 2 延两天", "期限："),
    ("马骁", "@群聊管家 专业版定价多少", "1280"),
    ("林晓", "@群聊管家 5分钟后提醒我交周报", "已设好提醒"),
    ("周岚", "下午客户来访", None),
]
REQUESTS = [mark for _, _, mark in SCRIPT if mark]
MINUTES, REMINDER = "条群聊记录", "定时提醒 ·"
SAID_AGO = timedelta(minutes=6)
"""So that the reminder is due as soon as it is set."""
LONGEST_BACKLOG = 12
"""Beyond this many jobs no further group begins, so that a slow machine is kept busy but not buried."""


def read_prompt(prompt):
    """A model that makes a new todo whenever it is shown the assignment as unread, so a second reading would show."""
    if "【提问】" in prompt:
        line = re.search(r"^(\d+)\b.*专业版定价1280", prompt, re.MULTILINE)
        return {"found": True, "answer": "专业版定价1280。", "msgs": [int(line[1])]} if line else {"found": False}
    line = re.search(r"^(\d+) 周岚:.*把报价单发给客户", prompt.rpartition("【新消息】")[2], re.MULTILINE)
    todo = {"op": "todo", "id": "N1", "quote": "把报价单发给客户", "text": "给客户发报价单", "owner": "马骁"}
    return {"changes": [todo | {"msgs": [int(line[1])]}] if line else [], "topics": []}


class SlowWebhook(FakeWebhook):
    """It shows a post at once and answers a little later, or for a post with `stalling` in it only when `released`."""

    def __init__(self):
        super().__init__()
        self.stalling = None
        self.released = threading.Event()

    def respond(self, request):
        response = super().respond(request)
        if self.stalling and self.stalling in request.body.decode():
            self.released.wait(120)
        self.stopping.wait(0.05)
        return response


def wall_clock():
    return datetime.now(SHANGHAI).replace(tzinfo=None)


def message(key, sender="周岚", text="下午客户来访", time=None):
    return {"id": key, "time": (time or wall_clock()).isoformat(), "sender": sender, "text": text}


def patiently(work):
    """The result of something that needs a database which may be away."""

    def attempt():
        try:
            return [work()]
        except UnavailableError:
            return None

    return eventually(attempt, 180)[0]


class Traffic:
    """Each group says the script over HTTP, sending again what was not acknowledged. Its minutes fall due midway."""

    def __init__(self, app, model, webhook):
        self.app, self.model, self.webhook = app, model, webhook
        self.names = []
        self.acknowledged = []
        self.unacknowledged = 0
        self.interrupted = {}
        """By attempt, the group and kind of each post whose process was killed between sending and recording."""
        self._numbers = itertools.count()

    def await_jobs(self, count):
        """Wait until this many more have been done."""

        def done():
            with self.app.db.read() as session:
                return session.scalar(sql("SELECT count(*) FROM jobs WHERE state = 'done'"))

        wanted = patiently(done) + count
        eventually(lambda: patiently(done) >= wanted, 300)

    @contextmanager
    def flowing(self, servers, *, clients=2, pause=0.05):
        """Groups talk one after another during the block. Those that have begun finish before it ends."""
        stopping = threading.Event()

        def client():
            while not stopping.is_set():
                if patiently(self._backlog) > LONGEST_BACKLOG:
                    stopping.wait(0.3)
                else:
                    self.talk(servers, pause)

        with ThreadPoolExecutor(clients) as pool:
            running = [pool.submit(client) for _ in range(clients)]
            try:
                yield
            finally:
                stopping.set()
        for future in running:
            future.result()

    def talk(self, servers, pause=0.0):
        name, start = f"g{next(self._numbers)}", wall_clock() - SAID_AGO
        self.names.append(name)
        self.configure(name, {"enabled": False})
        turns = itertools.cycle(servers)
        for number, (sender, text, _) in enumerate(SCRIPT):
            self._send(turns, name, message(f"m{number}", sender, text, start + timedelta(seconds=number)))
            if number == 2:
                self.schedule(name)
            time.sleep(pause)
        return name

    def configure(self, name, schedule):
        config = {
            "destinations": [self.webhook.destination(name)],
            "alerts": [self.webhook.destination(f"admin-{name}")],
            "reminders": {"enabled": False, "weekly_report": False},
            "schedule": schedule,
        }
        return patiently(lambda: make_group(self.app, name, **config))

    def schedule(self, name):
        """Make the group's minutes due in a moment."""
        while True:
            slot = (wall_clock() + timedelta(seconds=1)).replace(microsecond=0)
            if self.configure(name, {"time": f"{slot:%H:%M:%S}", "days": "daily"}).scheduled_since <= slot:
                return

    def _send(self, turns, name, body):
        def accepted():
            try:
                response = next(turns).http.post(f"/api/v1/groups/{name}/messages", json=body)
            except httpx.TransportError:
                response = None
            if response is None or response.status_code == 503:
                self.unacknowledged += 1
                time.sleep(0.2)
                return False
            assert response.status_code == 200, response.text
            return True

        eventually(accepted, 300)
        self.acknowledged.append((name, body["id"]))

    def jobs(self, state):
        with self.app.db.read() as session:
            return jobs.listed(session, state, limit=100_000)

    def note_kill(self):
        """Note the posts that were on their way, and return how many of them the last kill left."""
        before = len(self.interrupted)
        for job in self.jobs(State.RUNNING):
            if job.in_flight:
                self.interrupted[job.id, job.holder if job.payload["repeatable"] else None] = job.group_id, _kind(job)
        return len(self.interrupted) - before

    def shown(self, name, mark):
        return [post for post in self.webhook.posts[name] if _mark_of(post) == mark]

    def settle(self, seconds=240):
        """Wait until nothing is owed."""

        def idle():
            time.sleep(0.3)
            posted = all(group.posted_day for group in groups.every(self.app) if group.id in self.names)
            return posted and not self._backlog() and not self._reminders_due() and not self._backlog()

        eventually(lambda: patiently(idle), seconds)

    def _backlog(self):
        with self.app.db.read() as session:
            return sum(count for (_, state), count in jobs.backlog(session).items() if state != State.FAILED)

    def _reminders_due(self):
        with self.app.db.read() as session:
            return reminders.groups_due(session, self.app.clock(), 1)

    def audit(self):
        """Two counts: broken promises, which must be empty, and what the documented choices came to."""
        broken, outcomes, failed = Counter(), Counter(), self.jobs(State.FAILED)
        for name in self.names:
            broken += self._audit_storage(name)
            aside = [_kind(job) for job in failed if job.group_id == name]
            broken["jobs set aside that are no post"] += sum(kind not in ("minutes", "reminder") for kind in aside)
            broken["administrators not told"] += bool(aside) and not self.webhook.posts[f"admin-{name}"]
            for kind, mark in (("minutes", MINUTES), ("reminder", REMINDER)):
                copies = len(self.shown(name, mark))
                broken[f"{kind} posted twice"] += copies > 1
                broken[f"{kind} neither posted nor set aside"] += not copies and kind not in aside
                fate = "posted" if kind not in aside else f"set aside, had {'' if copies else 'not '}arrived"
                outcomes[f"{kind} {fate}"] += 1
            marks = [mark for post in self.webhook.posts[name] if (mark := _mark_of(post)) in REQUESTS]
            repeats = len(marks) - len(set(marks))
            interrupted = list(self.interrupted.values()).count((name, "answer"))
            broken["mentions unanswered"] += len(REQUESTS) - len(set(marks))
            broken["answers repeated for no reason"] += max(0, repeats - interrupted)
            one_asker = [mark for mark in marks if mark != "1280"]
            broken["answers out of order"] += one_asker != sorted(one_asker, key=REQUESTS.index)
            outcomes += {"mentions answered": len(set(marks)), "answers repeated": repeats}
        return +broken, +outcomes

    def _audit_storage(self, name):
        group = groups.load(self.app, name)
        now = group.now(self.app)
        with self.app.db.read() as session:
            texts = Counter(row.text for row in messages.everything(session, group))
            todos = [item for item in ledger.current(session, group, now, now).values() if item.kind is Kind.TODO]
        copies = [sum(word in todo.text for todo in todos) for word in ("报价单", "案例集")]
        shifts = [(todo.due.limit.date() - todo.created.time.date()).days for todo in todos if "案例集" in todo.text]
        return Counter(
            {
                "messages lost": sum(not texts[text] for _, text, _ in SCRIPT),
                "messages stored twice": texts.total() - len(texts),
                "todos missing": copies.count(0),
                "todos doubled": sum(count > 1 for count in copies),
                "deadlines not moved exactly once": sum(days != 4 for days in shifts),
            }
        )


def _kind(job):
    return job.key.split(":")[1] if job.kind == "send" else f"{job.kind} job"


def _mark_of(post):
    return next((mark for mark in (MINUTES, REMINDER, *REQUESTS) if mark in post), None)


@contextmanager
def traffic_for(app):
    with ExitStack() as stack:
        model = stack.enter_context(FakeModel(read_prompt, delay=0.1))
        webhook = stack.enter_context(SlowWebhook())
        stack.callback(webhook.released.set)
        yield Traffic(app, model, webhook)
