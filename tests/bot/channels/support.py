"""What the tests of several channels need."""

import threading
from contextlib import contextmanager

from bot.delivery import outbox
from bot.delivery.destination import Destination
from bot.delivery.post import Post
from storage import jobs
from storage.tables.work import State


def queue_post(app, text, destination, key="occasion", group=None):
    post = text if isinstance(text, Post) else Post.of(text)
    with app.db.write() as session:
        outbox.enqueue(app, session, group, outbox.Parcel(key, post, [Destination.model_validate(destination)]))


@contextmanager
def running(loop, app):
    """Run one of a channel's loops, as the service does."""
    stopping = threading.Event()
    thread = threading.Thread(target=loop, args=(app, stopping), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def set_aside(app):
    """The errors of the jobs that were given up."""
    with app.db.read() as session:
        return [job.error for job in jobs.listed(session, State.FAILED)]
