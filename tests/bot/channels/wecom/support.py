import threading
from contextlib import contextmanager

from fastapi.testclient import TestClient

from bot import groups
from bot.channels.wecom import keeper
from bot.delivery import alerts, outbox
from bot.delivery.destination import Destination
from bot.delivery.post import Post
from bot.service.server import create
from storage import jobs, members, messages
from storage.tables.work import State
from tests.fakes.wecom import CHAT, Caller


def caller(app):
    return Caller(TestClient(create(app)), app.clock)


def rows(app, group_id=CHAT):
    with app.db.read() as session:
        group = groups.find(app, session, group_id)
        return list(messages.everything(session, group)) if group else []


def texts(app, group_id=CHAT):
    return [row.text for row in rows(app, group_id)]


def roster(app, group_id=CHAT):
    with app.db.read() as session:
        return list(members.roster(session, groups.find(app, session, group_id)))


def jobs_in(app, state=State.FAILED, kind=None):
    with app.db.read() as session:
        return list(jobs.listed(session, state, kind=kind))


def told(app):
    return "\n".join(alert.text for alert in alerts.recent(app))


def post(app, key, text, destination):
    parcel = outbox.Parcel(key, Post.of(text), [Destination.model_validate(destination)])
    with app.db.write() as session:
        outbox.enqueue(app, session, None, parcel)


def read_all(reader):
    while reader.step():
        pass


@contextmanager
def connected(app):
    """Run the long connection's loop, as the service does."""
    stopping = threading.Event()
    thread = threading.Thread(target=keeper.keep, args=(app, stopping))
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
