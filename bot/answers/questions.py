"""Answering a request that is no command."""

from bot.answers import retrieval
from bot.answers.conversation import Turn
from bot.answers.request import Reply, Request
from bot.delivery.post import Line, Post, Section
from bot.runs import Run


def respond(run: Run, request: Request) -> tuple[Reply, Turn | None]:
    found = retrieval.search(run.app, run.group, request.text, now=request.now, limit=3)
    if not found:
        return Reply(Post.of("群聊记录里没有找到。"), "lookup", "not_found"), None
    lines = [Line(f"· {message.sender}：{message.text}", (message.seq,)) for message in found]
    return Reply(Post(None, [Section(None, lines)]), "lookup"), None
