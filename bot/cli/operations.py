"""`backup`, `restore` and `erase`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import GroupOption, opened, opened_group, show, warn

commands = typer.Typer()
erasing = typer.Typer(help="Erase a group or a member for good.", no_args_is_help=True)
commands.add_typer(erasing, name="erase")

YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
_BACKUPS_REMAIN = "Earlier backups still hold it all."


@commands.command()
def backup(file: Annotated[Path, typer.Argument(help="The file to write, or to replace.")]) -> None:
    """Save the whole database to one file. The service can keep running."""
    from bot.operations.backup import back_up

    back_up(file)
    show(f"Saved {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds chat text and destinations' keys, unencrypted.")


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that `guanjia backup` wrote.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a database that is not empty.")] = False,
) -> None:
    """Fill the database from a backup. It may be of SQLite or of PostgreSQL. Stop the service first."""
    from zoneinfo import ZoneInfo

    from bot.operations import backup as backups
    from bot.service.jobs import SENDS
    from storage import jobs
    from storage.tables.work import State

    with opened() as app:
        contents = backups.restore(app, file, replace=replace)
        with app.db.read() as session:
            unsent = jobs.backlog(session).get((SENDS, State.WAITING), 0)
    made = contents.made.astimezone(ZoneInfo(app.settings.timezone))
    counts = ", ".join(f"{name}: {contents.rows[name]:,}" for name in ("groups", "messages", "documents"))
    show(f"Restored the backup of {made:%Y-%m-%d %H:%M} ({counts}, posts waiting: {unsent:,}).")
    warn("If the service ran on after that time, its latest posts and reminders may be sent again.")


@erasing.command("group")
def erase_group(
    group_id: Annotated[str, typer.Argument(metavar="ID", help="The group's id.")], yes: YesOption = False
) -> None:
    """Erase a group, with its messages, members, items, documents, runs and settings."""
    from bot.operations import erase

    with opened_group(group_id) as (app, group):
        count = erase.count_messages(app, group)
        _confirm(f"This erases {group.id} ({group.name}) and all that it holds. Messages: {count:,}.", yes)
        erase.erase_group(app, group)
    show(f"Erased {group.id}. {_BACKUPS_REMAIN} If the bot is still in the chat, the next message starts a new group.")


@erasing.command("member")
def erase_member(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name, an alias or a platform id.")],
    group_id: GroupOption,
    yes: YesOption = False,
) -> None:
    """Erase a member from a group: their messages, what was made of them, and their name in others' messages."""
    from bot.operations import erase

    with opened_group(group_id) as (app, group):
        member = erase.find_member(app, group, name)
        loss = erase.loss(app, group, member)
        todos = " ".join(f"#{number}" for number in loss.open_todos) or "none"
        _confirm(
            f"This erases {' / '.join(member.names)} from {group.id} ({group.name}).\n"
            f"Their messages: {loss.messages:,}. Items in their words: {loss.items:,} (open todos: {todos}).\n"
            "All of the group's stored runs, feedback and unsent posts go too.",
            yes,
        )
        erase.erase_member(app, group, member)
    show(f"Erased. {_BACKUPS_REMAIN} Take them out of the group's TOML file too, if you keep one.")


@erasing.command()
def leftovers() -> None:
    """Rewrite a SQLite file without the bytes of deleted rows. Erasing a group or a member ends with this."""
    from bot.operations import erase

    with opened() as app:
        erase.shred(app)
    show("On PostgreSQL, run VACUUM FULL instead." if app.db.postgres else "The file holds no deleted row.")


def _confirm(consequence: str, yes: bool) -> None:
    from bot.errors import UserError

    warn(consequence)
    if not yes and not sys.stdin.isatty():
        raise UserError("Nothing was erased. Add --yes to confirm.")
    if not yes:
        typer.confirm("It cannot be undone. Go on?", abort=True, err=True)
