from fastapi.testclient import TestClient

from bot import groups
from bot.channels.wecom import keeper
from bot.delivery import alerts
from bot.service.server import create
from storage import jobs, members, messages
from storage.tables.work import State
from tests.bot.channels.support import queue_post, running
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
    queue_post(app, text, destination, key)


def read_all(reader):
    while reader.step():
        pass


def connected(app):
    return running(keeper.keep, app)
