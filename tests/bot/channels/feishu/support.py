"""The application as Feishu meets it."""

from fastapi.testclient import TestClient

from bot import groups, health
from bot.service import server
from storage import jobs, members, messages
from storage.tables.work import State
from tests.bot.channels.support import set_aside
from tests.fakes.feishu import envelope, sealed


class Bot:
    def __init__(self, app):
        self.app = app
        self.http = TestClient(server.create(app))

    def deliver(self, *events):
        for event in events:
            response = self.http.post("/feishu/events", **sealed(event))
            assert response.status_code == 200, response.text

    def join(self, chat="oc_1"):
        self.deliver(envelope("im.chat.member.bot.added_v1", {"chat_id": chat}))

    def rows(self, chat="oc_1"):
        group = groups.load(self.app, chat)
        with self.app.db.read() as session:
            return list(messages.everything(session, group))

    def texts(self, chat="oc_1"):
        return [row.text for row in self.rows(chat)]

    def members(self, chat="oc_1"):
        group = groups.load(self.app, chat)
        with self.app.db.read() as session:
            return list(members.roster(session, group))

    def jobs(self, kind=None, state=State.WAITING):
        with self.app.db.read() as session:
            return jobs.listed(session, state, kind=kind)

    def errors(self):
        return set_aside(self.app)

    def problems(self):
        return {status.name: status.problem for status in health.statuses(self.app)}
