"""One chat completion within one deadline, from any OpenAI-compatible endpoint."""

import asyncio
import json
import random
import re
import ssl
import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from bot import pacing
from bot.model.failures import BY_FINISH_REASON, Failure, ModelError, classify
from bot.model.settings import OPENAI_URL, ModelSettings, reply_share
from bot.model.wire import Body, Choice, Usage

if TYPE_CHECKING:
    import httpx2
    from openai import AsyncOpenAI

Fields = dict[str, Any]

BACKOFF_SECONDS = (0.5, 2.0)
LONGEST_WAIT_SECONDS = 20.0
_CONNECT_SECONDS = 10.0
_CAPS = ("max_tokens", "max_completion_tokens")
_SMALLEST_CAP = 256
# Ollama cuts a long prompt to about half its window, and no window is smaller than 2,048 tokens.
_TRUNCATED_SHARE = 0.45
_SMALLEST_WINDOW = 2048


@dataclass(frozen=True, slots=True)
class Completion:
    text: str
    """Without a think block or an enclosing fence."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cached_tokens: int = 0
    cut_off: bool = False
    """The reply stopped at the output cap."""
    seconds: float = 0.0


@dataclass(frozen=True, slots=True)
class _Refusal:
    """An attempt that failed, perhaps in a way that another attempt can mend."""

    kind: Failure
    detail: str
    status: int = 0
    retry_after: float = 0.0


class ModelClient:
    """Keep one for the process: it remembers which optional fields each model rejects. Threads may share it."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._key = settings.openai_api_key.get_secret_value().strip() if settings.openai_api_key else ""
        self._url = settings.openai_base_url.strip().rstrip("/").removesuffix("/chat/completions")
        # By model: fields that replace the configured ones. None leaves a field out.
        self._learned: dict[str, Fields] = {}

    def complete(
        self,
        system: str,
        user: str,
        *,
        model: str | None = None,
        timeout: float | None = None,
        expected_tokens: int = 0,
        schema: dict[str, Any] | None = None,
    ) -> Completion:
        """Ask once, or raise ModelError. This blocks, so call it from a thread that runs no event loop.

        JSON mode is requested when `system` holds the word "JSON", as providers require. `schema` is sent only
        under the json_schema setting. `expected_tokens` is a realistic estimate of both prompts, by which silent
        truncation is noticed.
        """
        name = self._checked(model or self.settings.model)
        messages = [{"role": "system", "content": _encodable(system)}, {"role": "user", "content": _encodable(user)}]
        seconds = self.settings.model_timeout if timeout is None else timeout
        # asyncio.run would wait past the deadline for a stuck name lookup.
        loop = asyncio.new_event_loop()
        call = self._call(name, messages, self._optional(system, schema), seconds)
        try:
            with pacing.waiting():
                completion = loop.run_until_complete(call)
        finally:
            loop.run_until_complete(loop.shutdown_asyncgens())
            loop.close()
        if expected_tokens > _SMALLEST_WINDOW and 0 < completion.prompt_tokens < expected_tokens * _TRUNCATED_SHARE:
            raise ModelError(Failure.OVERFLOW, f"it read {completion.prompt_tokens} of about {expected_tokens} tokens")
        return completion

    def _checked(self, model: str | None) -> str:
        """The model's name, if the settings allow a request at all."""
        if not model:
            raise ModelError(Failure.MISCONFIGURED, "no model is named", "Set GUANJIA_MODEL.")
        if not self._url.lower().startswith(("http://", "https://")):
            raise ModelError(Failure.MISCONFIGURED, "bad URL", "OPENAI_BASE_URL must start with https:// or http://.")
        if not self._key and self._url == OPENAI_URL:
            raise ModelError(Failure.MISCONFIGURED, "no key or endpoint", "Set OPENAI_BASE_URL and OPENAI_API_KEY.")
        if not re.fullmatch(r"[!-~]*", self._key):
            raise ModelError(Failure.MISCONFIGURED, "the key holds spaces or non-ASCII text", "Check OPENAI_API_KEY.")
        return model

    def _optional(self, system: str, schema: dict[str, Any] | None) -> Fields:
        settings = self.settings
        fields: Fields = {}
        if settings.model_max_tokens_field != "none" and settings.model_extra_body.keys().isdisjoint(_CAPS):
            fields[settings.model_max_tokens_field] = settings.output_budget
        if settings.model_response_format == "json_schema" and schema:
            fields["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        elif settings.model_response_format != "none" and "json" in system.lower():
            fields["response_format"] = {"type": "json_object"}
        return fields | settings.model_extra_body

    async def _call(self, model: str, messages: list[Any], fields: Fields, seconds: float) -> Completion:
        async with self._connect() as api:
            try:
                async with asyncio.timeout(seconds):
                    return await self._attempts(api, model, messages, fields, seconds)
            except TimeoutError:
                raise ModelError(Failure.TIMEOUT, f"{seconds:g} s") from None

    def _connect(self) -> "AsyncOpenAI":
        import httpx2
        import openai

        try:
            return openai.AsyncOpenAI(
                base_url=self._url,
                api_key=self._key or "unused",  # Local servers need no key, but the package does.
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
                http_client=httpx2.AsyncClient(verify=_ssl_context()),
            )
        except (httpx2.InvalidURL, ValueError, ImportError):
            raise ModelError(Failure.MISCONFIGURED, "bad URL", "Check OPENAI_BASE_URL and any proxy set.") from None

    async def _attempts(
        self, api: "AsyncOpenAI", model: str, messages: list[Any], configured: Fields, seconds: float
    ) -> Completion:
        started = time.monotonic()
        waits = iter(BACKOFF_SECONDS)
        changes = self._learned.get(model, {})
        mended: set[str] = set()
        while True:
            fields = {name: value for name, value in (configured | changes).items() if value is not None}
            result = await self._attempt(api, model, messages, fields)
            if isinstance(result, Body):
                self._learned[model] = self._learned.get(model, {}) | changes
                return _completion(result, time.monotonic() - started)
            if (change := _mend(result, fields)) and not change.keys() <= mended:
                mended.add(next(iter(change)))
                changes = changes | change
                continue
            wait = next(waits, None) if result.kind in (Failure.RATE_LIMITED, Failure.UNAVAILABLE) else None
            if wait is not None:
                wait = max(wait * random.uniform(0.75, 1.25), result.retry_after)
            if wait is None or wait > min(LONGEST_WAIT_SECONDS, started + seconds - time.monotonic()):
                raise self._error(result)
            await asyncio.sleep(wait)

    async def _attempt(self, api: "AsyncOpenAI", model: str, messages: list[Any], fields: Fields) -> Body | _Refusal:
        import httpx2
        import openai

        # We read the response ourselves, and `api.chat` would load megabytes of types for it.
        body = {"model": model, "messages": messages} | fields
        try:
            response = await api.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except openai.APIStatusError as error:
            return _read(error.response)
        except openai.APIConnectionError as error:
            return _Refusal(Failure.UNAVAILABLE, f"{api.base_url.host}: {error.__cause__ or error!r}")
        return _read(response)

    def _error(self, refusal: _Refusal) -> ModelError:
        if refusal.status == 401:
            # The provider's own words may repeat part of the key.
            return ModelError(
                Failure.MISCONFIGURED, "HTTP 401: the key was rejected", "Check OPENAI_API_KEY and OPENAI_BASE_URL."
            )
        detail = refusal.detail.replace(self._key, "***") if self._key else refusal.detail
        detail = _encodable(" ".join(detail.split())[:300])
        if refusal.kind is Failure.MISCONFIGURED and any(cap in detail for cap in _CAPS):
            return ModelError(
                refusal.kind, detail, "Check GUANJIA_MODEL_MAX_TOKENS and GUANJIA_MODEL_MAX_TOKENS_FIELD."
            )
        return ModelError(refusal.kind, detail)


@cache
def _ssl_context() -> ssl.SSLContext:
    """Loading the certificates takes longer than all the rest of a call's set-up."""
    import httpx2

    return httpx2.create_ssl_context()


def _encodable(text: str) -> str:
    """Half an emoji cannot be sent or stored as UTF-8."""
    return text.encode("utf-8", "replace").decode()


def _read(response: "httpx2.Response") -> Body | _Refusal:
    status = response.status_code
    try:
        body = Body.model_validate(json.loads(response.text))
    except (ValueError, RecursionError):
        if status == 200 and response.text.lstrip().startswith("<"):
            return _Refusal(Failure.MISCONFIGURED, "the endpoint sent a web page; does its URL lack /v1?")
        body = Body(message="the response is not a chat completion")
    if status != 200 or not body.choices:
        problem = body.problem
        after = response.headers.get("retry-after", "")
        return _Refusal(
            classify(status, problem.code or "", problem.words),
            f"HTTP {status}: {problem.words or 'no choices'}",
            status,
            float(after) if after.isdecimal() else 0.0,
        )
    choice = body.choices[0]
    if choice.message.refusal:
        return _Refusal(Failure.MODERATION, choice.message.refusal)
    if kind := BY_FINISH_REASON.get(choice.finish_reason or ""):
        return _Refusal(kind, f"finish_reason {choice.finish_reason}")
    return body


def _completion(body: Body, seconds: float) -> Completion:
    choice = body.choices[0] if body.choices else Choice()
    text, cut_off = _encodable(choice.text), choice.finish_reason == "length"
    if not text and cut_off:
        advice = "Turn thinking off in GUANJIA_MODEL_EXTRA_BODY, or raise GUANJIA_MODEL_MAX_TOKENS."
        raise ModelError(Failure.EMPTY, "it reached the output cap before answering", advice)
    if not text:
        raise ModelError(Failure.EMPTY)
    usage = body.usage or Usage()
    return Completion(text, usage.prompt_tokens or 0, usage.completion_tokens or 0, usage.cached, cut_off, seconds)


def _mend(refusal: _Refusal, fields: Fields) -> Fields:
    """The change to an optional field that a 400 asks for, the rejected field first. None leaves a field out."""
    if refusal.status not in (400, 422):
        return {}
    words = refusal.detail.partition(": ")[2].lower()
    cap = next((name for name in _CAPS if isinstance(fields.get(name), int)), None)
    if refusal.kind is Failure.OVERFLOW and cap:
        # Some servers count the cap against the window, and then no shorter prompt would fit.
        window = re.search(r"context length is (\d{4,9})", words)
        room = reply_share(int(window[1])) if window else fields[cap]
        return {cap: room} if room < fields[cap] else {}
    if refusal.kind is not Failure.MISCONFIGURED:
        return {}
    if cap and cap in words:
        return _mend_cap(cap, fields[cap], words)
    if "response_format" in fields and re.search(r"response.format|json.(?:object|schema|mode)", words):
        return {"response_format": None}
    return next(({name: None} for name in fields if name.lower() in words), {})


def _mend_cap(name: str, value: int, words: str) -> Fields:
    limits = [number for number in map(int, re.findall(r"\b\d{3,6}\b", words)) if _SMALLEST_CAP <= number < value]
    if limits and max(limits) != 400:  # 400 is the status, which some providers repeat as the code.
        return {name: max(limits)}
    return {name: None} | {other: value for other in _CAPS if other != name and other in words}
