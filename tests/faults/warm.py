"""What `guanjia serve` would import sooner or later. The parent of forked servers loads it once for all of them."""

import gc
from datetime import date
from importlib import import_module

from bot.model import client
from bot.service.features import features
from rules.script import plain
from rules.workdays import is_workday

for name in (
    "alembic.command",
    "anyio._backends._asyncio",
    "bot.cli",
    "bot.service.server",
    "httpcore2",
    "openai",
    "tests.faults.servers",
    "uvicorn.protocols.http.auto",
):
    import_module(name)
features()
plain("简")
client._ssl_context()
is_workday(date.today())
gc.freeze()
