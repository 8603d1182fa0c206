"""`eval`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import show

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A labelled chat, or a folder of them.")],
) -> None:
    """Score the minutes of labelled chats, read day by day."""
    from bot.evaluation.replay import score_chats

    for name, value in score_chats(folder).figures().items():
        show(f"{name}\t{value}")
