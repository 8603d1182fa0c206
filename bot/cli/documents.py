"""`docs` and `contract`: reference documents, and a contract's key terms."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import JsonOption, opened, show, show_json, warn

if TYPE_CHECKING:
    from bot.app import App
    from bot.groups import Group

commands = typer.Typer()
subcommands = typer.Typer(help="Add, list and remove the documents that answers draw on.", no_args_is_help=True)
commands.add_typer(subcommands, name="docs")

OwnerOption = Annotated[str | None, typer.Option("--group", metavar="ID", help="The group's id.")]
SharedOption = Annotated[bool, typer.Option("--shared", help="The documents that every group can read.")]


@subcommands.command()
def add(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Markdown, text, docx, PDF or xlsx.")],
    group_id: OwnerOption = None,
    shared: SharedOption = False,
) -> None:
    """Store documents, each in place of any of its name. Exit 1 if one is refused; the rest are stored."""
    from bot.contracts.review import unread_pages
    from bot.documents import shelf
    from bot.documents.errors import DocumentError

    refused = False
    with _shelf(group_id, shared, create=True) as (app, group):
        for file in files:
            try:
                upload = shelf.Upload.from_path(file)
                added = shelf.add(app, group, upload)
            except DocumentError as error:
                warn(f"Error: {file}: {error}")
                refused = True
                continue
            verb = {"new": "Added", "replaced": "Replaced", "unchanged": "Already had"}[added.outcome]
            show(f"{verb} {added.document.name}: {added.document.passages} passages.")
            for problem in unread_pages(upload.content):
                warn(f"{file}: {problem.english}")
    if refused:
        raise typer.Exit(1)


@subcommands.command("list")
def list_documents(group_id: OwnerOption = None, shared: SharedOption = False, as_json: JsonOption = False) -> None:
    """List the documents that a group can read, or the shared ones."""
    from zoneinfo import ZoneInfo

    from bot.documents import shelf

    with _shelf(group_id, shared) as (app, group):
        zone, found = group.zone if group else ZoneInfo(app.settings.timezone), shelf.listed(app, group)
    rows = [
        {
            "name": d.name,
            "shared": d.shared,
            "added": f"{d.added.astimezone(zone):%Y-%m-%dT%H:%M}",
            "passages": d.passages,
        }
        for d in found
    ]
    if as_json:
        show_json(rows, indent=2)
        return
    for row in rows:
        show(f"{row['name']}\t{'shared' if row['shared'] else group_id}\t{row['added']}\t{row['passages']} passages")
    if not rows:
        show("No documents yet. Add one with `guanjia docs add`.")


@subcommands.command()
def remove(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="As `docs list` shows them.")],
    group_id: OwnerOption = None,
    shared: SharedOption = False,
) -> None:
    """Remove documents, with their passages."""
    from bot.documents import shelf

    missing = False
    with _shelf(group_id, shared) as (app, group):
        for name in names:
            if shelf.remove(app, group, name):
                show(f"Removed {name}.")
            else:
                where = f"in group {group.id} (a shared one needs --shared)" if group else "among the shared ones"
                warn(f"Error: There is no document {name!r} {where}.")
                missing = True
    if missing:
        raise typer.Exit(1)


@commands.command()
def contract(
    file: Annotated[Path, typer.Argument(help="A Word, PDF or text file.")], as_json: JsonOption = False
) -> None:
    """Quote a contract's key terms, and check its sums. Nothing is stored."""
    from bot.contracts.review import review_unstored
    from bot.documents.shelf import Upload
    from bot.model import ModelSettings
    from bot.settings import Settings

    upload = Upload.from_path(file)
    review = review_unstored(Settings.load(), ModelSettings.load(), upload.name, upload.content)
    if as_json:
        show_json(review.json, indent=2)
        return
    show(review.post.text)
    for warning in review.run.warnings:
        warn(warning)


@contextmanager
def _shelf(group_id: str | None, shared: bool, *, create: bool = False) -> Iterator[tuple["App", "Group | None"]]:
    from bot import groups

    if shared == (group_id is not None):
        raise typer.BadParameter("give either --group ID or --shared")
    with opened() as app:
        if create and group_id is not None:
            with app.db.write() as session:
                groups.ensure(app, session, group_id)
        yield app, None if group_id is None else groups.load(app, group_id)
