"""`console`: who may sign in."""

import sys
from typing import Annotated

import typer

from bot.cli.common import opened, show

commands = typer.Typer()
subcommands = typer.Typer(help="Manage the web console's administrators.", no_args_is_help=True)
commands.add_typer(subcommands, name="console")

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The name to sign in with.")]
ChooseOption = Annotated[
    bool, typer.Option("--choose", help="Type the password, or pipe it in, instead of having one made.")
]


@subcommands.command("list")
def list_administrators() -> None:
    """List the administrators."""
    from bot.console import accounts

    with opened() as app:
        show("\n".join(accounts.names(app)) or "None yet. `guanjia serve` makes the first.")


@subcommands.command()
def add(name: NameArgument, choose: ChooseOption = False) -> None:
    """Add an administrator, and print the password."""
    from bot.console import accounts

    name, secret = accounts.plain_name(name), _chosen() if choose else accounts.new_password()
    with opened() as app:
        accounts.add(app, name, secret)
    show(f"Added {name}." + ("" if choose else f"\npassword: {secret}"))


@subcommands.command()
def password(name: NameArgument = "admin", choose: ChooseOption = False) -> None:
    """Give an administrator a new password, and sign them out everywhere."""
    from bot.console import accounts

    name, secret = accounts.plain_name(name), _chosen() if choose else accounts.new_password()
    with opened() as app:
        (accounts.set_password if accounts.names(app) else accounts.add)(app, name, secret)
    show(f"Set the password of {name}." + ("" if choose else f"\npassword: {secret}"))


@subcommands.command()
def remove(name: NameArgument) -> None:
    """Remove an administrator, who is signed out at once."""
    from bot.console import accounts

    with opened() as app:
        accounts.remove(app, accounts.plain_name(name))
    show(f"Removed {name}.")


def _chosen() -> str:
    """Never an argument, which the shell's history and the process list would keep."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.buffer.readline().decode("utf-8-sig", "replace").rstrip("\r\n")
