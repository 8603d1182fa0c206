"""What `guanjia serve` would import sooner or later. The parent of forked servers loads it once for all of them."""

import gc
from datetime import date
from importlib import import_module

from openai import AsyncOpenAI

from bot.model import client
from bot.service.features import features
from rules.script import plain
from rules.workdays import is_workday

for name in (
    "alembic.command",
    "anyio._backends._asyncio",
    "bot.cli",
    "bot.service.server",
    "httpcore",
    "httpcore2",
    "tests.faults.servers",
    "uvicorn.protocols.http.auto",
):
    import_module(name)
features()
plain("简")
client._ssl_context()
AsyncOpenAI(api_key="unused", base_url="http://127.0.0.1").chat.completions.with_raw_response  # noqa: B018
is_workday(date.today())
gc.freeze()
