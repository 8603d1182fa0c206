"""Signing in and out, and changing one's password."""

import secrets
from math import ceil
from typing import Annotated

from fastapi import Depends, Request, Response

from bot.console import accounts, labels, routing
from bot.console.render import ROOT, render, url
from bot.console.routing import Form, ours, read_form, redirect
from bot.console.visits import COOKIE, Visit, check_form
from bot.service.web import CurrentApp

FORM_COOKIE = "guanjia_form"
SIGN_IN_LIMIT = 2**14
router = routing.router()


async def _sign_in_form(request: Request) -> Form:
    form = await read_form(request, SIGN_IN_LIMIT)
    check_form(form, request.cookies.get(FORM_COOKIE))
    return form


@router.get("/sign-in")
def sign_in_page(request: Request, next: str = "", done: str = "") -> Response:
    return _sign_in_page(request, 200, Form({"next": next}), notice=labels.NOTICES.get(done))


@router.post("/sign-in")
def sign_in(app: CurrentApp, request: Request, form: Annotated[Form, Depends(_sign_in_form)]) -> Response:
    try:
        token = accounts.sign_in(app, form["name"], form.fields.get("password", ""), _address(request))
    except accounts.ThrottledError as error:
        response = _sign_in_page(request, 429, form, error=_too_often(error))
        response.headers["Retry-After"] = str(ceil(error.wait.total_seconds()))
        return response
    if token is None:
        return _sign_in_page(request, 400, form, error="用户名或密码不对。")
    response = redirect(ours(form["next"], url()))
    _set_cookie(request, response, COOKIE, token)
    return response


@router.post("/sign-out")
def sign_out(visit: Visit) -> Response:
    accounts.sign_out(visit.app, visit.request.cookies[COOKIE])
    response = redirect(url("sign-in"))
    response.delete_cookie(COOKIE, ROOT)
    return response


@router.get("/account")
def account(visit: Visit) -> Response:
    return visit.page("account.html")


@router.post("/account")
def change_password(visit: Visit) -> Response:
    old, new, repeated = (visit.form.fields.get(name, "") for name in ("old", "new", "repeated"))
    try:
        if not accounts.MIN_PASSWORD <= len(new) <= accounts.MAX_PASSWORD:
            error = f"新密码要有{accounts.MIN_PASSWORD}到{accounts.MAX_PASSWORD}个字符。"
        elif new != repeated:
            error = "两次输入的新密码不一样。"
        elif accounts.sign_in(visit.app, visit.administrator, old, _address(visit.request)) is None:
            error = "现在的密码不对。"
        else:
            accounts.set_password(visit.app, visit.administrator, new)
            return redirect(url("sign-in", done="password"))
    except accounts.ThrottledError as throttled:
        error = _too_often(throttled)
    return visit.page("account.html", 400, error=error)


def _sign_in_page(
    request: Request, status: int, form: Form, *, error: str | None = None, notice: str | None = None
) -> Response:
    cookie = request.cookies.get(FORM_COOKIE, "")
    cookie = cookie if cookie.isascii() and cookie.isalnum() else secrets.token_hex(16)
    response = render("sign_in.html", status, csrf=accounts.form_token(cookie), form=form, error=error, notice=notice)
    _set_cookie(request, response, FORM_COOKIE, cookie)
    return response


def _set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    secure = "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))
    seconds = int(accounts.SIGNED_IN_FOR.total_seconds())
    response.set_cookie(name, value, seconds, path=ROOT, secure=secure, httponly=True, samesite="lax")


def _address(request: Request) -> str:
    return request.client.host if request.client else ""


def _too_often(error: accounts.ThrottledError) -> str:
    return f"尝试次数太多，请{ceil(error.wait.total_seconds() / 60)}分钟后再试。"
