"""What the tests of several channels need."""

from bot.delivery import outbox
from bot.delivery.destination import Destination
from bot.delivery.post import Post
from storage import jobs
from storage.tables.work import State


def queue_post(app, text, destination, key="occasion", group=None):
    post = text if isinstance(text, Post) else Post.of(text)
    with app.db.write() as session:
        outbox.enqueue(app, session, group, outbox.Parcel(key, post, [Destination.model_validate(destination)]))


def set_aside(app):
    """The errors of the jobs that were given up."""
    with app.db.read() as session:
        return [job.error for job in jobs.listed(session, State.FAILED)]
