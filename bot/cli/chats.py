"""`minutes`, `import` and `messages`."""

import shlex
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import (
    GroupOption,
    JsonOption,
    NowOption,
    format_of,
    opened,
    opened_group,
    parse_date,
    save,
    show,
    show_json,
    warn,
)

if TYPE_CHECKING:
    from bot.app import App
    from bot.groups import Group
    from bot.minutes.digest import Digest

commands = typer.Typer()

_FILE_HELP = "A chat export, pasted text or table; - for standard input."
ConfigOption = Annotated[Path | None, typer.Option(metavar="TOML", help="The group's name, members and glossary.")]
YearOption = Annotated[int | None, typer.Option(help="The year of the first message, where the file has none.")]
DayOption = Annotated[
    date | None,
    typer.Option("--date", parser=parse_date, metavar="DATE", help="The first message's day, where the file has none."),
]
SinceOption = Annotated[date | None, typer.Option(parser=parse_date, metavar="DATE", help="The first day.")]
UntilOption = Annotated[date | None, typer.Option(parser=parse_date, metavar="DATE", help="The last day.")]


@commands.command()
def minutes(
    file: Annotated[Path | None, typer.Argument(help=_FILE_HELP)] = None,
    group: Annotated[str | None, typer.Option(metavar="ID", help="A stored group, instead of a file.")] = None,
    group_config: ConfigOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    now: NowOption = None,
    year: YearOption = None,
    day: DayOption = None,
    as_json: JsonOption = False,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save them as .md, .html or .docx.")] = None,
) -> None:
    """Print the minutes of a chat file, or of a stored group.

    A file is read whole and nothing is stored. For a group, the period is today unless one is given.
    """
    from bot.exports import MinutesFormat, minutes_file

    form = format_of(output, MinutesFormat) if output else None
    if file and not group:
        result = _of_file(file, group_config, (since, until), now, year, day)
    elif group and not file and not group_config:
        result = _of_group(group, since, until, now)
    else:
        raise typer.BadParameter("give either FILE, perhaps with --group-config, or --group")
    if output and form:
        save(output, minutes_file(result.post, form).data)
    if as_json:
        show_json(result.json, indent=2)
    else:
        show(result.post.text)


def _of_file(
    file: Path,
    config_path: Path | None,
    days: tuple[date | None, date | None],
    now: datetime | None,
    year: int | None,
    day: date | None,
) -> "Digest":
    from bot import groups
    from bot.cli import chat_files
    from bot.groups.config import GroupConfig, read_config
    from bot.minutes.digest import digest
    from bot.minutes.scratch import scratch
    from bot.minutes.view import Period
    from bot.model import ModelSettings
    from bot.settings import Settings

    config = read_config(config_path) if config_path else GroupConfig()
    with scratch(Settings.load(), ModelSettings.load(), config) as place:
        app, group = place.app, place.group
        now = group.local(now) if now else None
        chat = chat_files.open_chat(file, now or group.now(app), group.zone, year, day)
        place.add(chat_files.with_progress(chat))
        notes = chat_files.report(chat)
        if chat.title and not config.name:
            group = groups.configure(app, group.id, group.config.model_copy(update={"name": chat.title[:128]}))
        period = place.whole(now)
        if any(days):
            period = Period.asked(*days, period.end)
        result = digest(app, group, period, since=place.whole(now).start)
    _warn_of(result)
    result.run.warnings[:0] = notes
    return result


def _of_group(group_id: str, since: date | None, until: date | None, now: datetime | None) -> "Digest":
    from bot.minutes.digest import digest
    from bot.minutes.view import Period

    with opened_group(group_id, now) as (app, group):
        result = digest(app, group, Period.asked(since, until, group.now(app)))
    _warn_of(result)
    return result


def _warn_of(result: "Digest") -> None:
    for warning in result.run.warnings:
        warn(f"Warning: {warning}")


@commands.command("import")
def import_chat(
    file: Annotated[Path, typer.Argument(help=_FILE_HELP)],
    group: GroupOption,
    group_config: ConfigOption = None,
    now: NowOption = None,
    year: YearOption = None,
    day: DayOption = None,
) -> None:
    """Store a chat file in a group, creating the group.

    Only what is new is added. Exits with 1 if any line could not be read; the rest is stored.
    """
    from zoneinfo import ZoneInfo

    from bot import groups
    from bot.cli import chat_files
    from bot.groups.config import GroupConfig, read_config
    from bot.intake import import_messages
    from storage import groups as stored_groups
    from storage.scope import Scope

    with opened() as app:
        with app.db.read() as session:
            existing = groups.find(app, session, group)
        config = existing.config if existing else GroupConfig()
        if group_config:
            config = config.updated_by(read_config(group_config))
        scope = Scope(group, ZoneInfo(config.timezone or app.settings.timezone))
        if now:
            app.clock = lambda: scope.instant(now)
        chat = chat_files.open_chat(file, scope.local(app.clock()), scope.zone, year, day)
        stored = groups.configure(app, group, config)
        if chat.title and not stored.title:
            with app.db.write() as session:
                stored_groups.change(session, group, title=chat.title[:128])
        tally = import_messages(app, stored, chat_files.with_progress(chat))
        chat_files.report(chat)
        show(f"Stored {tally.new:,} new messages in {group}; {tally.known:,} were there already.")
        _tell_of_old_messages(app, stored)
    if chat.problems:
        raise typer.Exit(1)


def _tell_of_old_messages(app: "App", group: "Group") -> None:
    """Or the empty todo list that follows the import of an old chat would look like a failure."""
    from bot.minutes.reader import HORIZON
    from storage import messages as stored
    from storage.tables.messages import Reader

    with app.db.read() as session:
        span = stored.span(session, group)
        unread = span and stored.read_by(session, group, Reader.NOBODY, span[0], group.now(app) - HORIZON, 1)
    if unread:
        command = f"guanjia minutes --group {shlex.quote(group.id)} --since {unread[0].time:%Y-%m-%d}"
        warn(f"Messages over {HORIZON.days} days old are only searched. To have their todos too, run: {command}")


@commands.command()
def messages(group: GroupOption, as_json: JsonOption = False) -> None:
    """Print a group's stored messages."""
    from bot.transcript import records

    with opened_group(group) as (app, stored):
        for record in records(app, stored):
            if as_json:
                show_json(record)
            else:
                show(f"[{record['time'].replace('T', ' ')}] {record['sender']}: {record['text']}")
