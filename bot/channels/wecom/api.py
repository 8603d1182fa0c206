"""Calling WeCom over HTTP. wechatpy's client is not used: its token request has a fixed host and no timeout."""

import threading
from datetime import datetime, timedelta
from typing import Any

from bot.app import App
from bot.channels.wecom import errors
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.settings import revealed, settings
from bot.delivery import http

_TOKEN_REFUSED = (40014, 42001)
_MARGIN = timedelta(minutes=5)
_REFUSAL_STANDS = timedelta(minutes=1)


def call(app: App, url: str, body: dict[str, Any] | None = None, query: dict[str, str] | None = None) -> dict[str, Any]:
    """POST the body, or GET without one. Anything but success raises DeliveryError."""
    response = http.request(app, "WeCom", "GET" if body is None else "POST", url, json=body, params=query)
    result = http.json_body("WeCom", response)
    errors.check(result)
    return result


class Api:
    """The calls that one Secret may make. Its token stays in memory, out of the database."""

    def __init__(self, app: App, secret: str) -> None:
        self._app = app
        self._base = settings(app).wecom_base_url.rstrip("/").removesuffix("/cgi-bin") + "/cgi-bin/"
        self._credentials = {"corpid": settings(app).wecom_corp_id or "", "corpsecret": secret}
        self._lock = threading.Lock()
        self._token: str | int = ""
        """Or the code that the Secret was refused with, since WeCom blocks a caller that keeps asking."""
        self._until: datetime | None = None

    def call(self, path: str, body: dict[str, Any] | None = None, **query: str) -> dict[str, Any]:
        token = self.token()
        try:
            return call(self._app, self._base + path, body, query | {"access_token": token})
        except WeComError as error:
            if error.code not in _TOKEN_REFUSED:
                raise
        return call(self._app, self._base + path, body, query | {"access_token": self.token(refused=token)})

    def token(self, refused: str | None = None) -> str:
        with self._lock:
            now = self._app.clock()
            if self._until is None or now >= self._until or self._token == refused:
                self._token, life = self._fetch()
                self._until = now + life
            if isinstance(self._token, int):
                raise WeComError(self._token)
            return self._token

    def _fetch(self) -> tuple[str | int, timedelta]:
        try:
            result = call(self._app, self._base + "gettoken", query=self._credentials)
        except WeComError as error:
            if not (error.permanent or error.retry_after):
                raise
            return error.code, _REFUSAL_STANDS
        return str(result.get("access_token")), timedelta(seconds=result.get("expires_in", 0)) - _MARGIN


def as_app(app: App) -> Api:
    return app.once(_as_app)


def as_archive(app: App) -> Api:
    return app.once(_as_archive)


def _as_app(app: App) -> Api:
    return Api(app, revealed(settings(app).wecom_app_secret))


def _as_archive(app: App) -> Api:
    return Api(app, revealed(settings(app).wecom_archive_secret))
