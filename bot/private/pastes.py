"""A conversation pasted in private, which is worked on in memory."""

from bot.answers.settings import settings
from bot.app import App
from bot.capture.pastes import paste_post, read_paste
from bot.delivery.post import Post
from bot.importers import UnreadableChat
from bot.minutes.scratch import hosted
from bot.minutes.view import make
from bot.runs import Run

NOT_KEPT = "这段内容我没有保存。要跟进其中的待办，请粘贴到群里并@我。"


def minutes(app: App, text: str) -> Post:
    with hosted(app) as place:
        try:
            paste = read_paste(text, place.group.now(app), place.group.zone)
        except UnreadableChat as error:
            return Post.of(error.chinese)
        place.add(paste.messages)
        run = Run(place.app, place.group, "minutes")
        made = make(run, place.whole(), hurry=settings(app).answer_timeout)
        return paste_post(made, [*paste.notes, NOT_KEPT])
