"""A thin client for Feishu's open API."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from bot import health, pacing
from bot.app import App
from bot.channels.feishu.errors import STALE_TOKEN, FeishuError
from bot.channels.feishu.settings import settings
from bot.channels.tokens import TokenCache
from bot.delivery import http
from bot.delivery.senders import DeliveryError, UnansweredError
from bot.errors import explain

T = TypeVar("T", bound=BaseModel)
HEALTH = "飞书接口"


class Page(BaseModel, Generic[T]):
    items: list[T] | None = None
    has_more: bool = False
    page_token: str | None = None

    @property
    def next(self) -> str | None:
        return self.page_token if self.has_more else None


class _Token(BaseModel):
    tenant_access_token: str
    expire: int


class Api:
    """Every method raises DeliveryError."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._settings = settings(app)
        self._tokens = TokenCache(app.clock, self._fetch_token)

    def get(self, shape: type[T], path: str, **query: str | int | None) -> T:
        params = {name: value for name, value in query.items() if value is not None}
        with self._call("GET", path, params=params) as response:
            return _read(shape, response)

    def post(self, path: str, body: dict[str, Any], **query: str) -> None:
        with self._call("POST", path, params=query, json=body):
            pass

    def download(self, path: str, limit: int) -> bytes:
        """At most `limit + 1` bytes."""
        data = bytearray()
        with self._call("GET", path, is_file=True, params={"type": "file"}) as response:
            for piece in response.iter_bytes():
                data += piece
                if len(data) > limit:
                    break
        return bytes(data[: limit + 1])

    def log_in(self, shape: type[T], path: str, id_field: str, secret_field: str) -> T:
        """One of the calls that take the app's credentials instead of a token."""
        app_id, secret = self._settings.feishu_app_id, self._settings.feishu_app_secret
        if not (app_id and secret):
            raise DeliveryError("Set GUANJIA_FEISHU_APP_ID and GUANJIA_FEISHU_APP_SECRET", permanent=True)
        with self._exchange("POST", path, json={id_field: app_id, secret_field: secret.get_secret_value()}) as response:
            return _read(shape, response)

    def _fetch_token(self) -> tuple[str, float]:
        try:
            token = self.log_in(_Token, "open-apis/auth/v3/tenant_access_token/internal", "app_id", "app_secret")
        except UnansweredError as error:  # the call that needed the token was certainly not made
            raise DeliveryError(str(error)) from None
        return token.tenant_access_token, token.expire

    @contextmanager
    def _call(self, method: str, path: str, *, is_file: bool = False, **options: Any) -> Iterator[httpx2.Response]:
        """An accepted call's response. A token that Feishu has dropped is replaced once."""
        try:
            for last_try in (False, True):
                token = self._tokens.get()
                headers = {"Authorization": f"Bearer {token}"}
                with self._exchange(method, f"open-apis/{path}", headers=headers, **options) as response:
                    refusal = None if is_file and response.is_success else refusal_in(response)
                    if refusal is None:
                        yield response
                        break
                if refusal.code in STALE_TOKEN:
                    self._tokens.refused(token)
                if last_try or refusal.code not in STALE_TOKEN:
                    raise refusal
        except DeliveryError as error:
            if not (isinstance(error, FeishuError) and 230000 <= error.code < 240000):  # those concern one chat
                health.note(self._app, HEALTH, f"调用失败：{error}")
            raise
        health.note(self._app, HEALTH)

    @contextmanager
    def _exchange(self, method: str, path: str, **options: Any) -> Iterator[httpx2.Response]:
        """Unlike `http.request`, this streams, and tells a request that never left from one that got no answer."""
        url = f"{self._settings.feishu_base_url.rstrip('/').removesuffix('/open-apis')}/{path}"
        try:
            with pacing.waiting(), http.client(self._app).stream(method, url, **options) as response:
                yield response
        except (*http.NEVER_LEFT, httpx2.InvalidURL) as error:
            advice = "Check the network and GUANJIA_FEISHU_BASE_URL"
            raise DeliveryError(f"Could not reach Feishu ({type(error).__name__}). {advice}") from None
        except httpx2.HTTPError as error:
            raise UnansweredError(f"Feishu did not answer ({type(error).__name__})") from None


def api(app: App) -> Api:
    return app.once(Api)


def refusal_in(response: httpx2.Response) -> FeishuError | None:
    """The verdict is the body's code, whether the status is 200, 400 or 429."""
    response.read()
    code = http.json_body("Feishu", response).get("code")
    if not isinstance(code, int):
        raise DeliveryError(f"The answer (HTTP {response.status_code}) is not Feishu's. Check the address")
    reset = response.headers.get("x-ogw-ratelimit-reset", "")
    return FeishuError(code, int(reset) if reset.isdecimal() else None) if code else None


def _read(shape: type[T], response: httpx2.Response) -> T:
    if refusal := refusal_in(response):
        raise refusal
    body = response.json()
    try:
        return shape.model_validate(body.get("data") or body)  # the oldest calls answer at the top level
    except ValidationError as error:
        raise DeliveryError(f"Feishu's answer was not understood: {explain(error)}") from None
