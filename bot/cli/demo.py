"""`demo`."""

import typer

from bot.cli.common import show

commands = typer.Typer()


@commands.command()
def demo() -> None:
    """Replay a bundled chat and print each day's minutes. Nothing is stored."""
    from bot.demo import replay

    for text in replay():
        show(f"{'─' * 60}\n{text}")
