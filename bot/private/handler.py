"""The job that answers a private message."""

import logging
from datetime import timedelta
from math import ceil

from pydantic import TypeAdapter

from bot.answers.request import PrivateRequest
from bot.app import App
from bot.capture.pastes import is_paste
from bot.delivery.outbox import Parcel, enqueue
from bot.delivery.post import Post
from bot.documents import handler as documents
from bot.private import pastes, review, todos
from bot.service.jobs import SENDS, Job
from rules.told.private import review_order, wants_own_todos
from storage import shared
from storage.database import UnavailableError

PER_HOUR = 30
HELP = """\
私聊里我能做这几件事：
· 发“我的待办”：列出你在各个群里没完成的待办
· 粘贴一段聊天记录：整理成纪要
· 发一份合同文件：摘出关键条款
· 发“发布 编号”或“不发 编号”：处理等你审核的纪要
私聊的内容我不保存。要记事或查群里的讨论，请在群里@我。"""
FAILED = "抱歉，这条我没处理成，请稍后再发一次。"

_REQUESTS = TypeAdapter(PrivateRequest)
log = logging.getLogger(__name__)


def answer_private(app: App, job: Job) -> None:
    request = _REQUESTS.validate_python(job.payload)
    sender = f"{request.platform}:{request.sender_id}"
    with app.db.write() as session:
        if shared.get(session, f"answered:{job.key}", app.clock()):
            return
        wait = shared.spend(session, f"private:{sender}", app.clock(), PER_HOUR, timedelta(hours=1))
        # Said once in ten minutes, so that two bots cannot keep each other talking.
        if wait and shared.spend(session, f"private-refused:{sender}", app.clock(), 1, timedelta(minutes=10)):
            return
    post = _slow_down(wait) if wait else _answer(app, request)
    with app.db.write() as session:
        shared.put(session, f"answered:{job.key}", {"done": True}, expires=app.clock() + timedelta(days=1))
        enqueue(app, session, None, Parcel(job.key, post, request.reply, repeatable=True))
    app.bells[SENDS].set()


def _slow_down(wait: timedelta) -> Post:
    return Post.of(f"你这一小时发得比较多，请{ceil(wait.total_seconds() / 60)}分钟后再试。")


def _answer(app: App, request: PrivateRequest) -> Post:
    """A failure is an answer too: a job that was set aside would keep the private text."""
    try:
        if key_terms := documents.answer_private(app, request):
            return key_terms
        if is_paste(request.text):
            return pastes.minutes(app, request.text)
        if order := review_order(request.text):
            return review.carry_out(app, request, order)
        return todos.own_todos(app, request) if wants_own_todos(request.text) else Post.of(HELP)
    except UnavailableError:
        raise
    except Exception:
        log.exception("A private message could not be answered")
        return Post.of(FAILED)
