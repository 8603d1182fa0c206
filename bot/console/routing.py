"""What every console route shares: its headers, its error pages, and the bounds on what it is sent."""

import logging
import re
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import Message

from bot.console.render import ROOT, render, url
from bot.groups import UnknownGroupError
from bot.service.web import body_up_to
from bot.text import encodable
from storage.database import UnavailableError

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2099, 12, 31)
LARGEST_NUMBER = 2**31 - 1
Day = Annotated[date, Path(ge=FIRST_DAY, le=LAST_DAY)]
Number = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]
Token = Annotated[str, Path(pattern="^[0-9a-f]{8,64}$")]

_MAX_FIELDS = 100
_TITLES = {403: "没能提交", 404: "没有找到", 413: "内容太大了", 503: "暂时无法使用"}
_OURS = re.compile(rf"{ROOT}/[!-\[\]-~]{{0,2000}}")
log = logging.getLogger(__name__)


class Refusal(Exception):  # noqa: N818
    """Ends the request with an error page. The text is Chinese."""

    def __init__(self, status: int = 404, text: str = "这个地址不存在，或者内容已经删除。") -> None:
        super().__init__(text)
        self.status = status


class SignInFirst(Exception):  # noqa: N818
    pass


class _Route(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                response = await handle(request)
            except SignInFirst:
                response = redirect(url("sign-in", next=here(request) if request.method == "GET" else None))
            except (Refusal, RequestValidationError, UnknownGroupError, UnavailableError) as error:
                refusal = _refusal(error)
                title = _TITLES.get(refusal.status, "请求有误")
                public = not request.scope["path"].startswith(ROOT)
                response = render("error.html", refusal.status, title=title, text=str(refusal), public=public)
            for name, value in HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return guarded


def _refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, UnavailableError):
        log.warning("%s", error)
        return Refusal(503, "数据库暂时连不上，刚才的操作没有保存。请稍后再试。")
    if isinstance(error, RequestValidationError) and all(fault["loc"][0] != "path" for fault in error.errors()):
        return Refusal(400, "地址里的参数不对，请回到上一页重新操作。")
    return Refusal()


def router(prefix: str = ROOT) -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_Route, include_in_schema=False)


def redirect(address: str) -> Response:
    return RedirectResponse(address, 303)


def here(request: Request) -> str:
    """The address as it was sent. `request.url` is rebuilt from the decoded path, which breaks an id with a ? in it."""
    path, query = request.scope["raw_path"].decode("latin-1"), request.scope["query_string"].decode("latin-1")
    return f"{path}?{query}" if query else str(path)


def ours(address: str, otherwise: str) -> str:
    """An address to go on to, if it lies within the console."""
    return address if _OURS.fullmatch(address) and not re.search(r"(?i)/(\.|%2e)", address) else otherwise


@dataclass(frozen=True)
class Form:
    """What was posted. A field that is missing reads as empty."""

    fields: dict[str, str] = field(default_factory=dict)
    file: bytes | None = None
    file_name: str = ""

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def day(self, name: str) -> date | None:
        try:
            day = date.fromisoformat(self[name]) if self[name] else None
        except ValueError:
            day = date.min
        if day and not FIRST_DAY <= day <= LAST_DAY:
            raise Refusal(400, "日期不对，请写成 2026-06-05 这样。")
        return day

    def number(self, name: str, least: int = 1, most: int = LARGEST_NUMBER) -> int | None:
        if self[name] and not (re.fullmatch(r"\d{1,10}", self[name]) and least <= int(self[name]) <= most):
            raise Refusal(400, f"“{self[name][:20]}”不对，这里要填 {least} 到 {most} 之间的整数。")
        return int(self[name]) if self[name] else None


async def read_form(request: Request, limit: int) -> Form:
    """The form's fields and its one file. Nothing is parsed until the body is known to be within the limit."""

    async def replay() -> Message:
        return {"type": "http.request", "body": body}

    try:
        body = await body_up_to(limit)(request)
        async with Request(request.scope, replay).form(
            max_files=1, max_fields=_MAX_FIELDS, max_part_size=limit
        ) as sent:
            fields = {name: encodable(value) for name, value in sent.items() if isinstance(value, str)}
            upload = next((value for value in sent.values() if not isinstance(value, str) and value.filename), None)
            return Form(fields, await upload.read(), encodable(upload.filename or "")[:128]) if upload else Form(fields)
    except (HTTPException, ValueError) as error:
        if isinstance(error, HTTPException) and error.status_code == 413:
            size = f"{limit // 2**20} MB" if limit >= 2**20 else f"{limit // 2**10} KB"
            raise Refusal(413, f"一次最多提交 {size}。") from None
        raise Refusal(400, "提交的内容不完整，请回到上一页重试。") from None
