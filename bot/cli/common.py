"""Options and output that commands share."""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from bot.text import encodable

if TYPE_CHECKING:
    from bot.app import App
    from bot.groups import Group

MAX_LINE_BYTES = 1_000_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def parse_time(value: str) -> datetime:
    from bot.importers.notes import BadRecordError
    from bot.importers.stamps import full_time

    try:
        return full_time(value)
    except BadRecordError:
        raise typer.BadParameter(f"{value!r} is not a date or time such as 2026-06-05 or 2026-06-05T18:00") from None


def parse_date(value: str) -> date:
    return parse_time(value).date()


GroupOption = Annotated[str, typer.Option("--group", metavar="ID", help="The group's id.")]
HostOption = Annotated[str, typer.Option(help="The address to listen on.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
NowOption = Annotated[
    datetime | None, typer.Option(parser=parse_time, metavar="TIME", help="Set the clock, in the group's zone.")
]


def show(text: str) -> None:
    """Print a result. Members' text cannot steer the terminal."""
    print(_CONTROL.sub("", text), flush=True)


def show_json(value: object, *, indent: int | None = None) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=indent), flush=True)


def warn(text: str) -> None:
    print(_CONTROL.sub("", text), file=sys.stderr, flush=True)


def format_of(path: Path, formats: object) -> Any:
    """The member of a Literal type that the file's suffix names."""
    known = get_args(formats)
    if (suffix := path.suffix.lower().removeprefix(".")) not in known:
        raise typer.BadParameter(f"{path} must end in one of: {', '.join(f'.{name}' for name in known)}")
    return suffix


def save(path: Path, data: bytes) -> None:
    from bot.errors import UserError

    try:
        path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}") from None
    warn(f"Saved {path}")


@contextmanager
def opened() -> Iterator["App"]:
    from bot.app import App

    app = App.open()
    try:
        yield app
    finally:
        app.db.close()


@contextmanager
def opened_group(group_id: str, now: datetime | None = None) -> Iterator[tuple["App", "Group"]]:
    from bot import groups

    with opened() as app:
        group = groups.load(app, group_id)
        set_clock(app, group, now)
        yield app, group


def set_clock(app: "App", group: "Group", now: datetime | None) -> None:
    if now:
        app.clock = lambda: group.instant(now)


def answer_lines(answer: Callable[[dict[str, Any]], object], *fields: str) -> None:
    """Answer each JSON line of standard input, which must have these text fields, with one line.

    A bad line gets a line with `error`, so that output and input stay in step, and the exit status is then 1.
    """
    from bot.errors import UserError

    failed = False
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.removeprefix(b"\xef\xbb\xbf").strip():
            continue
        try:
            show_json(answer(_record(line, fields)))
        except (UserError, typer.BadParameter) as error:
            failed = True
            warn(f"line {number}: {error}")
            show_json({"error": str(error)})
    if failed:
        raise typer.Exit(1)


def _record(line: bytes, fields: tuple[str, ...]) -> dict[str, Any]:
    from bot.errors import UserError

    if len(line) > MAX_LINE_BYTES:
        raise UserError(f"longer than {MAX_LINE_BYTES:,} bytes")
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UserError(f"not JSON: {error}") from None
    for field in fields:
        if not isinstance(record, dict) or not isinstance(record.get(field), str):
            raise UserError(f'"{field}" is missing, or is not a string')
        record[field] = encodable(record[field])
    return dict(record)
