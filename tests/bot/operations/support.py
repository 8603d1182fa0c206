"""A group with a row in every table, and ways to see all that a database holds."""

import shutil
import subprocess
from datetime import timedelta
from pathlib import Path

from sqlalchemy import select

from bot import feedback, groups
from bot.answers import pipeline
from bot.documents import shelf
from bot.minutes.digest import digest
from bot.minutes.view import Period
from rules.ledger import Kind
from rules.tokens import tokens
from storage import copying, documents, jobs, ledger, search, shared
from storage import groups as stored_groups
from storage.arrivals import Source
from tests.support import local, make_group, say, wake

HANDBOOK = "差旅制度\n\n一、住宿标准\n一线城市住宿每晚不超过500元。\n"
OTHER_SOURCE = Source("archive", platform="native")


def lived_in(app, webhook, group_id="g", **config):
    """A Monday with a todo, a decision, a reminder, a document, an answer with feedback, and the posted minutes."""
    group = make_group(app, group_id, destinations=[webhook.destination()], **config)
    for when, sender, text in [
        ("09:00", "周岚", "@马骁 周五前把报价单发给客户"),
        ("09:01", "马骁", "收到"),
        ("09:10", "林晓", "我明天把演示环境搭好"),
        ("09:20", "周岚", "专业版就按1280定"),
        ("09:30", "林晓", "泊远投标的保证金改成5万了"),
        ("09:31", "周岚", "泊远投标的保证金走付款流程"),
        ("09:32", "林晓", "泊远投标的保证金今天能到账"),
    ]:
        say(app, f"2026-06-01 {when}", sender, text, group=group_id)
    say(app, "2026-06-01 09:20", "周岚", "专业版就按1280定", group=group_id, source=OTHER_SOURCE)
    shelf.add(app, group, shelf.Upload.of("差旅制度.txt", HANDBOOK.encode()))
    ask(app, "每周五下午5点提醒大家交周报", group_id)
    answer = ask(app, "报价单进展怎么样", group_id)
    with app.db.write() as session:
        feedback.record(app, session, answer.run.id, "wrong", via="chat", by="林晓", comment="不是这一份")
        stored_groups.link(session, group_id, "archive", f"room-{group_id}")
    wake(app, "2026-06-01 18:00")
    return groups.load(app, group_id)


def ask(app, text, group_id="g", asker="周岚"):
    group = groups.load(app, group_id)
    return pipeline.answer(app, group, pipeline.request_from(app, group, asker, text))


def minutes(app, first="2026-06-01", group_id="g"):
    group = groups.load(app, group_id)
    return digest(app, group, Period(local(first), group.now(app))).post.text


def todos(app, group_id="g"):
    group = groups.load(app, group_id)
    with app.db.read() as session:
        items = ledger.current(session, group, local("2000-01-02"), group.now(app)).values()
    return {item.number: item for item in items if item.kind is Kind.TODO}


def found(app, words, group_id="g"):
    """The keys that the indexes of messages and of passages give."""
    group = groups.load(app, group_id)
    with app.db.read() as session:
        wanted = tokens(words)
        passages = documents.holding(session, group, wanted, 99, shared=False)
        return search.MESSAGES.holding(session, group, wanted, 99), passages


def contents(app):
    with app.db.read() as session:
        return {table.name: sorted(map(tuple, session.execute(select(table))), key=repr) for table in copying.tables()}


def raw(app):
    """The bytes of a SQLite file and its log, or a dump of PostgreSQL."""
    if app.db.postgres:
        url = app.db.url.set(drivername="postgresql").render_as_string(hide_password=False)
        return subprocess.run([shutil.which("pg_dump"), "--data-only", url], capture_output=True, check=True).stdout
    # In a process of its own: closing the file here would release SQLite's locks on it.
    path = Path(app.db.url.database)
    return subprocess.run(["cat", *path.parent.glob(f"{path.name}*")], capture_output=True, check=True).stdout


def present(app, *words):
    data = raw(app)
    return [word for word in words if word.encode() in data]


def set_aside(app, key, payload, group_id=None, error="It failed"):
    with app.db.write() as session:
        jobs.add(session, jobs.NewJob(key, "send", "stuck", payload, group_id), app.clock())
        job = jobs.claim(session, "stuck", app.clock())
    with app.db.write() as session:
        assert jobs.set_aside(session, job, app.clock(), error)


def keep(app, key, value, group_id=None):
    with app.db.write() as session:
        shared.put(session, key, value, group_id=group_id, expires=app.clock() + timedelta(days=1))
