"""The read-only page behind a shared link. It needs no sign-in."""

import re

from fastapi import Response

from bot.console import days, routing, sharing
from bot.console.excerpts import cited_only
from bot.console.render import render
from bot.console.routing import Refusal
from bot.service.web import CurrentApp

router = routing.router(sharing.PATH)


@router.get("/{token:path}")
def shared_minutes(app: CurrentApp, token: str) -> Response:
    with app.db.read() as session:
        grant = sharing.opened(app, session, token) if re.fullmatch(sharing.TOKEN, token) else None
        if grant is None:
            raise Refusal(404, "这个链接已经失效，或者没有复制完整。请向群管理员要一个新的。")
        minutes, post = days.corrected(app, session, grant.group, grant.period)
    group, known = grant.group, minutes.sources
    sources = [
        [cited_only([known[seq] for seq in line.evidence if seq in known], group) for line in section.lines]
        for section in post.sections
    ]
    today = group.now(app).date()
    return render(
        "shared.html",
        post=post,
        title=group.mask(post.title or ""),
        sources=sources,
        expires=grant.expires,
        today=today,
    )
