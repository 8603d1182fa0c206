"""What every route can use: the application, the API's token check, bodies of a bounded size, and downloads."""

import hmac
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, HTTPException, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import ValidationError

from bot.app import App
from bot.groups.group import GROUP_ID

if TYPE_CHECKING:
    from bot.exports import Export


async def _current_app(request: Request) -> App:
    app: App = request.app.state.guanjia
    return app


CurrentApp = Annotated[App, Depends(_current_app)]
GroupId = Annotated[str, Path(pattern=GROUP_ID, description="The group's id")]
_bearer = HTTPBearer(auto_error=False, description="The value of GUANJIA_API_TOKEN")


async def require_token(
    app: CurrentApp, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    token = app.settings.api_token
    if token is None:
        raise HTTPException(401, "The API is closed until GUANJIA_API_TOKEN is set", {"WWW-Authenticate": "Bearer"})
    if given is None or not hmac.compare_digest(given.credentials.encode(), token.get_secret_value().encode()):
        raise HTTPException(401, "Wrong or missing bearer token", {"WWW-Authenticate": "Bearer"})


def body_up_to(limit: int) -> Callable[[Request], Awaitable[bytes]]:
    """A dependency that gives the request's body, and answers 413 before reading or parsing a larger one."""

    async def read(request: Request) -> bytes:
        too_large = HTTPException(413, f"The body is larger than {limit:,} bytes")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > limit:
                raise too_large
        return bytes(body)

    return read


@contextmanager
def validating_body() -> Iterator[None]:
    """A body that is read by hand is refused as FastAPI would refuse it."""
    try:
        yield
    except ValidationError as error:
        raise RequestValidationError([{**fault, "loc": ("body", *fault["loc"])} for fault in error.errors()]) from None


def download(export: "Export") -> Response:
    return Response(export.data, media_type=export.media_type, headers={"Content-Disposition": export.disposition})
