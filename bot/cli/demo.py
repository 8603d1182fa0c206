"""`demo`."""

from typing import Annotated

import typer

from bot.cli.common import HostOption, PortOption, show

commands = typer.Typer()


@commands.command()
def demo(
    web: Annotated[bool, typer.Option("--web", help="Serve the console with this chat instead.")] = False,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
) -> None:
    """Show the minutes of a bundled chat, and a few answers. Nothing is stored."""
    if web:
        from bot.demo.web import serve_demo

        serve_demo(host, port)
        return

    from bot.demo import replay

    for text in replay():
        show(f"{'─' * 60}\n{text}")
