"""The command line, one module a subject. Commands import what they need when they run, so that help is quick."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from bot.cli.common import warn

SUBJECTS = (
    "demo",
    "chats",
    "todos",
    "ask",
    "documents",
    "embed",
    "setup",
    "groups",
    "serve",
    "console",
    "wecom",
    "jobs",
    "runs",
    "operations",
    "inspect",
    "evaluate",
)


def build() -> typer.Typer:
    cli = typer.Typer(
        help="群聊管家: minutes, todos and sourced answers for Chinese work groups.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for subject in SUBJECTS:
        cli.add_typer(import_module(f"bot.cli.{subject}").commands)

    @cli.callback()
    def options(
        version: Annotated[
            bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")
        ] = False,
    ) -> None:
        pass

    return cli


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"guanjia {version('guanjia')}")
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        build()(prog_name="guanjia")
    except Exception as error:
        from bot.errors import UserError
        from prompts.templates import TemplateError
        from storage.database import UnavailableError

        if not isinstance(error, UserError | UnavailableError | TemplateError):
            raise
        warn(f"Error: {error}")
        sys.exit(1)
