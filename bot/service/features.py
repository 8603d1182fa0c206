"""How each subject plugs into the service: a module with a `FEATURE`, named in the list below."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from threading import Event
from typing import TYPE_CHECKING, Any

from bot.app import App
from bot.service.jobs import Job

if TYPE_CHECKING:
    from fastapi import APIRouter

    from bot.delivery.senders import Sender

MODULES = (
    "bot.api.feature",
    "bot.delivery.feature",
    "bot.minutes.feature",
    "bot.answers.feature",
    "bot.capture.feature",
    "bot.documents.feature",
    "bot.meaning.feature",
    "bot.shadow.feature",
    "bot.reminders.feature",
    "bot.console.feature",
    "bot.operations.feature",
    "bot.channels.wecom.feature",
    "bot.channels.feishu.feature",
    "bot.channels.dingtalk.feature",
)


@dataclass(frozen=True)
class Check:
    """One finding of `guanjia doctor`."""

    subject: str
    ok: bool
    detail: str
    """For a failure: the cause, then the next step."""


@dataclass(frozen=True)
class Feature:
    routers: Sequence["APIRouter"] = ()
    jobs: Mapping[str, Callable[[App, Job], None]] = field(default_factory=dict)
    """Handlers, by kind of job."""
    ticks: Sequence[Callable[[App], None]] = ()
    """Called every few seconds in every process. A tick looks at rows and adds jobs; it does no slow work."""
    loops: Sequence[Callable[[App, Event], None]] = ()
    """Each has its own thread until the event is set, and may return at once. One that raises is restarted."""
    startups: Sequence[Callable[[App], None]] = ()
    """Called once before serving. A UserError stops the start."""
    senders: Mapping[str, type["Sender"]] = field(default_factory=dict)
    """By kind of destination."""
    downloads: Mapping[str, Callable[[App, Mapping[str, Any], int], tuple[str, bytes]]] = field(default_factory=dict)
    """By platform: see `bot.channels.files`."""
    checks: Sequence[Callable[[App], Sequence[Check]]] = ()
    """Each probes what is configured, posts nothing, and returns nothing for what is not."""
    settings_sample: str = ""
    """Its commented-out lines for the `guanjia.toml` that `guanjia init` writes."""


@cache
def features() -> tuple[Feature, ...]:
    return tuple(import_module(name).FEATURE for name in MODULES)
