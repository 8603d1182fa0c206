"""The console's settings."""

from typing import Annotated

from pydantic import AfterValidator, Field, HttpUrl

from bot.app import App
from bot.settings import BaseConfig

SAMPLE = """\
# Where members' browsers reach this service. With it, posted minutes link to a read-only page.
# public_url = "https://guanjia.example.com"
# link_days = 7
"""


def _origin(url: HttpUrl) -> HttpUrl:
    if url.path not in (None, "/") or url.query or url.fragment or url.username:
        raise ValueError("give only the scheme, host and port, such as https://guanjia.example.com")
    return url


class ConsoleSettings(BaseConfig):
    public_url: Annotated[HttpUrl, AfterValidator(_origin)] | None = None
    link_days: int = Field(default=7, ge=1, le=365)
    """How long a shared link works."""


def console_settings(app: App) -> ConsoleSettings:
    return app.once(_load)


def _load(_: App) -> ConsoleSettings:
    return ConsoleSettings.load()
