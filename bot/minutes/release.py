"""Letting a scheduled post out."""

from bot.app import App
from bot.delivery import outbox
from bot.delivery.post import Post
from bot.groups import Group
from bot.minutes.view import Period
from storage.database import Session


def release(app: App, session: Session, group: Group, key: str, post: Post, period: Period) -> None:
    outbox.enqueue(app, session, group, outbox.Parcel(key, post, group.destinations))
