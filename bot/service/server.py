"""The HTTP application, and serving it."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from uuid import uuid4

import uvicorn
from fastapi import FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from bot.app import App
from bot.errors import UserError
from bot.groups import UnknownGroupError
from bot.service import process
from bot.service.background import Background
from bot.service.features import features
from storage import shared
from storage.database import UnavailableError

_STATUS = {UnknownGroupError: 404, UserError: 422, UnavailableError: 503, ClientDisconnect: 400}
log = logging.getLogger(__name__)


def create(app: App, background: Background | None = None) -> FastAPI:
    """Without `background` it only receives: somebody else runs the ticks and jobs."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if background:
            background.start()
        yield
        if background:
            await run_in_threadpool(background.stop)

    # FastAPI's documentation pages load their scripts from other hosts, so only the description itself is served.
    api = FastAPI(title="guanjia", version=version("guanjia"), lifespan=lifespan, docs_url=None, redoc_url=None)
    api.state.guanjia = app

    @api.get("/healthz", responses={503: {"description": "The database or the workers are down"}})
    def healthz() -> JSONResponse:
        """200 when the database takes writes and the workers run."""
        if background and not background.alive:
            return JSONResponse({"detail": "The workers are not running"}, 503)
        with app.db.write() as session:
            # SQLite writes nothing for a value that has not changed, and would pass with its disk full.
            shared.put(session, "healthz", {"probe": uuid4().hex})
        return JSONResponse({"status": "ok"})

    for feature in features():
        for router in feature.routers:
            api.include_router(router)
    for kind in _STATUS:
        api.add_exception_handler(kind, _refuse)
    api.add_exception_handler(RequestValidationError, _refuse_fields)
    return api


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
    if status == 503:  # the cause names paths and hosts, and some routes are public
        log.warning("%s", error)
        return JSONResponse({"detail": "The database is unavailable; send this again"}, 503, {"Retry-After": "5"})
    return JSONResponse({"detail": str(error)}, status)


async def _refuse_fields(_: Request, error: Exception) -> JSONResponse:
    """Name the fields at fault without echoing their values, which need not even be encodable."""
    faults = error.errors() if isinstance(error, RequestValidationError) else []
    detail = [{"loc": fault["loc"], "msg": fault["msg"], "type": fault["type"]} for fault in faults[:20]]
    return JSONResponse({"detail": detail}, 422)


def serve(app: App, host: str, port: int) -> None:
    background = Background(app)
    for feature in features():
        for startup in feature.startups:
            startup(app)
    api = create(app, background)
    process.tune()
    # The access log is off because callbacks and shared links carry their signatures in the address.
    uvicorn.run(api, host=host, port=port, ws="none", access_log=False, log_config=None, timeout_graceful_shutdown=5)
