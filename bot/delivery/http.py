"""The HTTP client that channels share."""

import logging
from typing import Any

import httpx2

from bot import pacing
from bot.app import App
from bot.delivery.senders import DeliveryError, UnansweredError

TIMEOUT_SECONDS = 10
NEVER_LEFT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)

# It logs each request's URL, and a webhook's URL is its credential.
logging.getLogger("httpx2").setLevel(logging.WARNING)
logging.getLogger("httpcore2").setLevel(logging.WARNING)


def client(app: App) -> httpx2.Client:
    return app.once(_client)


def _client(_: App) -> httpx2.Client:
    return httpx2.Client(timeout=TIMEOUT_SECONDS)


def request(app: App, platform: str, method: str, url: str, **options: Any) -> httpx2.Response:
    """The response, whatever its status. A network failure is a temporary DeliveryError that leaves out the URL."""
    try:
        with pacing.waiting():
            return client(app).request(method, url, **options)
    except httpx2.HTTPError as error:
        failure = DeliveryError if isinstance(error, NEVER_LEFT) else UnansweredError
        raise failure(f"Could not reach {platform} ({type(error).__name__})") from None
    except httpx2.InvalidURL:
        raise DeliveryError(f"The address of {platform} is not a valid URL", permanent=True) from None


def json_body(platform: str, response: httpx2.Response) -> dict[str, Any]:
    """The JSON object that a platform answers with. Anything else came from a proxy or a wrong address."""
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, dict) or response.is_server_error:
        permanent = response.status_code in (401, 403, 404, 405, 410, 413)
        failure = UnansweredError if response.is_server_error else DeliveryError
        raise failure(f"{platform} answered HTTP {response.status_code} without a result", permanent=permanent)
    return body
