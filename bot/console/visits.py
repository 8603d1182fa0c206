"""A signed-in administrator's request. A route that takes one of these has had its sign-in and its form checked."""

import hmac
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import Depends, Request, Response

from bot import groups
from bot.app import App
from bot.console import accounts, labels
from bot.console.render import group_url, render
from bot.console.routing import Form, Refusal, SignInFirst, here, read_form, redirect
from bot.groups import Group
from bot.service.web import CurrentApp

COOKIE = "guanjia_session"
FORM_LIMIT = 2**20


@dataclass(frozen=True)
class SiteVisit:
    app: App
    request: Request
    administrator: str
    form: Form

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.app.settings.timezone)

    @property
    def now(self) -> datetime:
        return self.local(self.app.clock())

    @property
    def here(self) -> str:
        return here(self.request)

    @property
    def csrf(self) -> str:
        return accounts.form_token(self.request.cookies[COOKIE])

    def local(self, time: datetime) -> datetime:
        return time.astimezone(self.zone).replace(tzinfo=None)

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        common = {
            "visit": self,
            "group": None,
            "groups": groups.every(self.app),
            "today": self.now.date(),
            "notice": labels.NOTICES.get(self.request.query_params.get("done", "")),
            "error": None,
        }
        return render(template, status, **(common | values))


@dataclass(frozen=True)
class GroupVisit(SiteVisit):
    group: Group

    @property
    def zone(self) -> ZoneInfo:
        return self.group.zone

    def url(self, *parts: object, **query: object) -> str:
        return group_url(self.group.id, *parts, **query)

    def to(self, *parts: object, **query: object) -> Response:
        return redirect(self.url(*parts, **query))

    def page(self, template: str, status: int = 200, /, **values: Any) -> Response:
        return super().page(template, status, group=self.group, **values)


def check_form(form: Form, cookie: str | None) -> None:
    if not cookie or not hmac.compare_digest(form["csrf"].encode(), accounts.form_token(cookie).encode()):
        raise Refusal(403, "页面已经过期。请回到上一页，刷新后再试一次。")


def _administrator(app: CurrentApp, request: Request) -> str:
    name = accounts.signed_in(app, request.cookies[COOKIE]) if COOKIE in request.cookies else None
    if name is None:
        raise SignInFirst
    return name


def visit_up_to(limit: int) -> Callable[..., Awaitable[SiteVisit]]:
    """The dependency for a route that takes an upload. A stranger's body is never read."""

    async def visit(app: CurrentApp, request: Request, name: Annotated[str, Depends(_administrator)]) -> SiteVisit:
        if request.method == "GET":
            return SiteVisit(app, request, name, Form())
        form = await read_form(request, limit)
        check_form(form, request.cookies[COOKIE])
        return SiteVisit(app, request, name, form)

    return visit


Visit = Annotated[SiteVisit, Depends(visit_up_to(FORM_LIMIT))]


def in_group(visit: Visit, group_id: str) -> GroupVisit:
    return GroupVisit(**vars(visit), group=groups.load(visit.app, group_id))


InGroup = Annotated[GroupVisit, Depends(in_group)]
