"""Calling WeCom over HTTP. wechatpy's client is not used: its token request has a fixed host and no timeout."""

from datetime import datetime, timedelta
from typing import Any

from bot.app import App
from bot.channels.tokens import TokenCache
from bot.channels.wecom import errors
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.settings import revealed, settings
from bot.delivery import http

_TOKEN_REFUSED = (40014, 42001)
_REFUSAL_STANDS = timedelta(minutes=1)


def call(app: App, url: str, body: dict[str, Any] | None = None, query: dict[str, str] | None = None) -> dict[str, Any]:
    """POST the body, or GET without one. Anything but success raises DeliveryError."""
    response = http.request(app, "WeCom", "GET" if body is None else "POST", url, json=body, params=query)
    result = http.json_body("WeCom", response)
    errors.check(result)
    return result


class Api:
    """The calls that one Secret may make."""

    def __init__(self, app: App, secret: str) -> None:
        self._app = app
        self._base = settings(app).wecom_base_url.rstrip("/").removesuffix("/cgi-bin") + "/cgi-bin/"
        self._credentials = {"corpid": settings(app).wecom_corp_id or "", "corpsecret": secret}
        self._tokens = TokenCache(app.clock, self._fetch)
        self._refusal: tuple[int, datetime] | None = None

    def call(self, path: str, body: dict[str, Any] | None = None, **query: str) -> dict[str, Any]:
        token = self._tokens.get()
        try:
            return call(self._app, self._base + path, body, query | {"access_token": token})
        except WeComError as error:
            if error.code not in _TOKEN_REFUSED:
                raise
        self._tokens.refused(token)
        return call(self._app, self._base + path, body, query | {"access_token": self._tokens.get()})

    def _fetch(self) -> tuple[str, float]:
        """A refusal stands for a while, since WeCom blocks a caller that keeps asking."""
        now = self._app.clock()
        if self._refusal and abs(now - self._refusal[1]) < _REFUSAL_STANDS:
            raise WeComError(self._refusal[0])
        try:
            result = call(self._app, self._base + "gettoken", query=self._credentials)
        except WeComError as error:
            if error.permanent or error.retry_after:
                self._refusal = error.code, now
            raise
        return str(result.get("access_token")), result.get("expires_in", 0)


def as_app(app: App) -> Api:
    return app.once(_as_app)


def as_archive(app: App) -> Api:
    return app.once(_as_archive)


def _as_app(app: App) -> Api:
    return Api(app, revealed(settings(app).wecom_app_secret))


def _as_archive(app: App) -> Api:
    return Api(app, revealed(settings(app).wecom_archive_secret))
