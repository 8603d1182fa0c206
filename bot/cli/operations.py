"""`backup`, `restore` and `erase`."""

import typer

commands = typer.Typer()
