"""`documents`."""

import typer

commands = typer.Typer()
