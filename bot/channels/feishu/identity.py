"""Telling a mention of the bot from any other."""

from pydantic import BaseModel

from bot.app import App
from bot.channels.feishu.api import api
from bot.channels.feishu.settings import settings
from bot.channels.feishu.wire import Id, Mention, Name
from bot.service.jobs import ANSWERS, Job, add_missing
from storage import jobs, shared
from storage.database import Session

IDENTITY_JOB = "feishu-identity"


class Profile(BaseModel):
    open_id: Id
    app_name: Name = ""


class _Info(BaseModel):
    bot: Profile


class Identity:
    """The bot is known by its id once Feishu has told us that, and by its name until then."""

    def __init__(self, app: App, session: Session) -> None:
        self.name = app.settings.bot_name
        stored = shared.get(session, _key(app), app.clock())
        self.open_id: str | None = stored["open_id"] if stored else None

    def is_called(self, mention: Mention) -> bool:
        return mention.id == self.open_id if self.open_id else mention.name == self.name


def profile(app: App) -> Profile:
    return api(app).get(_Info, "bot/v3/info").bot


def ask_for(app: App) -> None:
    if not _is_known(app):
        key = f"{_key(app)}:{app.clock():%Y%m%d}"
        add_missing(app, [jobs.NewJob(key, IDENTITY_JOB, ANSWERS, queue=IDENTITY_JOB)])


def learn(app: App, _: Job | None = None) -> None:
    if not _is_known(app):
        open_id = profile(app).open_id
        with app.db.write() as session:
            shared.put(session, _key(app), {"open_id": open_id})


def _is_known(app: App) -> bool:
    with app.db.read() as session:
        return Identity(app, session).open_id is not None


def _key(app: App) -> str:
    return f"feishu:bot:{settings(app).feishu_app_id}"
