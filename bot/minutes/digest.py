"""Minutes from start to finish, as a stored run."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from bot.app import App
from bot.delivery.post import Post
from bot.groups import Group
from bot.minutes.compose import compose
from bot.minutes.report import as_json
from bot.minutes.view import Minutes, Period, make
from bot.runs import Run


@dataclass(frozen=True)
class Digest:
    run: Run
    minutes: Minutes
    post: Post

    @cached_property
    def json(self) -> dict[str, Any]:
        return as_json(self.minutes, self.run)


def digest(app: App, group: Group, period: Period, since: datetime | None = None, *, post_only: bool = False) -> Digest:
    """Read what is unread and write the period's minutes. This posts nothing, and uses up no scheduled period.

    `since` has the reading start further back than it would. With `post_only` the JSON would lack the idle todos.
    """
    run = Run(app, group, "minutes", {"start": period.start.isoformat(), "end": period.end.isoformat()})
    minutes = make(run, period, since=since, post_only=post_only)
    post = compose(minutes, run.id)
    run.save(minutes.mode, post.text)
    return Digest(run, minutes, post)
