"""`wecom`."""

import typer

commands = typer.Typer()
