"""Opening a chat file for a command, and reporting what could not be read."""

import sys
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from bot.cli.common import warn
from bot.errors import UserError
from bot.importers import Chat, read_chat
from rules.messages import Incoming

PROGRESS_STEP = 20_000


def open_chat(path: Path, now: datetime, zone: ZoneInfo, year: int | None, day: date | None) -> Chat:
    if str(path) == "-":
        return read_chat(sys.stdin.buffer, now=now, zone=zone, year=year, day=day)
    try:
        with path.open("rb") as file:
            return read_chat(file, now=now, zone=zone, year=year, day=day)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from None


def with_progress(chat: Chat) -> Iterator[Incoming]:
    """A live count on a terminal, and a line now and then in a log."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.completed:,} messages"), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("", total=None)
        for count, message in enumerate(chat, 1):
            progress.advance(task)
            if count % PROGRESS_STEP == 0 and not console.is_terminal:
                warn(f"{count:,} messages…")
            yield message


def report(chat: Chat) -> list[str]:
    """Print the assumptions and the unreadable lines of a chat that has been read through, and return them."""
    notes = [assumption.english for assumption in chat.assumptions]
    notes += [f"Could not read {problem.english}" for problem in chat.problems]
    for note in notes:
        warn(note)
    return notes
