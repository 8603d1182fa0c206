"""The service's log: JSON lines or text, with what each line is about, and without chat text.

Our own messages are written to hold none. What a library or an unexpected error says may quote anything, so of
those only the fixed wording, the error's type and the place in the code are logged.
"""

import json
import logging
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType

from bot.operations.settings import OperationsSettings

_OURS = ("bot", "storage", "rules", "prompts")
_SERVER = "uvicorn"
"""It logs addresses and process ids, and is told to keep no access log."""
_subject: ContextVar[Mapping[str, object]] = ContextVar("subject", default=MappingProxyType({}))


@contextmanager
def about(**fields: object) -> Iterator[None]:
    """Add these fields to the lines that this thread logs within the block."""
    token = _subject.set({**_subject.get(), **fields})
    try:
        yield
    finally:
        _subject.reset(token)


def note(**fields: object) -> None:
    """As `about`, until the enclosing job or HTTP request ends."""
    _subject.set({**_subject.get(), **fields})


def configure(settings: OperationsSettings) -> None:
    as_text = settings.log_format == "text" if settings.log_format else sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_text=as_text, chat_text=settings.log_chat_text))
    level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    # Below warnings, libraries log whole requests: prompts, frames, and addresses that are credentials.
    logging.basicConfig(level=max(level, logging.WARNING), handlers=[handler], force=True)
    for name in _OURS:
        logging.getLogger(name).setLevel(level)
    logging.getLogger(_SERVER).setLevel(max(level, logging.INFO))
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    logging.captureWarnings(True)
    threading.excepthook = lambda crash: logging.getLogger(__name__).error("A thread died", exc_info=crash.exc_value)


class Formatter(logging.Formatter):
    """A line takes further fields from `extra={"fields": {...}}`."""

    def __init__(self, *, as_text: bool, chat_text: bool) -> None:
        super().__init__()
        self._as_text, self._chat_text = as_text, chat_text

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        given = {**_subject.get(), **getattr(record, "fields", {})}
        fields = {name: value for name, value in given.items() if value is not None}
        message = (record.getMessage() if self._chat_text else _safe_message(record)).strip()
        error = record.exc_info[1] if record.exc_info else None
        trace = "".join(traceback.format_exception(error) if self._chat_text else _safe_trace(error)) if error else ""
        if self._as_text:
            pairs = "".join(f" {name}={_printable(str(value))}" for name, value in fields.items())
            return f"{moment} {record.levelname} {record.name}: {_printable(message)}{pairs}\n{trace}".rstrip()
        line = {"time": moment, "level": record.levelname.lower(), "logger": record.name, "message": message}
        return json.dumps(line | fields | ({"traceback": trace} if trace else {}), ensure_ascii=False, default=str)


def _safe_message(record: logging.LogRecord) -> str:
    package, wording = record.name.partition(".")[0], str(_withheld(record.msg))
    if package not in (*_OURS, _SERVER):
        return wording.partition("\n")[0]
    return wording % tuple(map(_withheld, record.args)) if record.args else wording


def _withheld(value: object) -> object:
    """Our errors are worded for the administrator, and the system's name only a cause."""
    if not isinstance(value, BaseException) or type(value).__module__.partition(".")[0] in _OURS:
        return value
    name = type(value).__name__
    return f"{name}: {value.strerror}" if isinstance(value, OSError) and value.strerror else name


def _safe_trace(error: BaseException | None) -> Iterator[str]:
    """The error, then what led to it."""
    seen: set[int] = set()
    while error is not None and id(error) not in seen:
        yield f"{'Caused by ' if seen else ''}{type(error).__module__}.{type(error).__qualname__}\n"
        seen.add(id(error))
        yield from traceback.format_tb(error.__traceback__)
        inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
        error = inner or (None if error.__suppress_context__ else error.__context__)


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
