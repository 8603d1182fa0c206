"""The application as Feishu meets it."""

from fastapi.testclient import TestClient

from bot import groups, health
from bot.delivery import outbox
from bot.delivery.destination import Destination
from bot.delivery.post import Post
from bot.service import server
from storage import jobs, members, messages
from storage.tables.work import State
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
        return [job.error for job in self.jobs(state=State.FAILED)]

    def problems(self):
        return {status.name: status.problem for status in health.statuses(self.app)}


def queue_post(app, text, destination, key="occasion", group=None):
    post = text if isinstance(text, Post) else Post.of(text)
    with app.db.write() as session:
        outbox.enqueue(app, session, group, outbox.Parcel(key, post, [Destination.model_validate(destination)]))
