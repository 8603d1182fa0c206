"""The entry point that the answering path calls."""

from bot.answers.request import Reply, Request
from bot.runs import Run


def handle(run: Run, request: Request) -> Reply | None:
    """None if the request is not of this kind."""
    return None
