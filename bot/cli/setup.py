"""`init` and `doctor`: setting up, and finding out what is wrong."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import show

commands = typer.Typer()

NEXT_STEPS = """
Next:
  1. In guanjia.toml, fill in your chat platform's settings, and a model if you want one.
  2. guanjia doctor                      checks them
  3. guanjia serve                       then add the bot to a group and @-mention it
  4. guanjia groups list                 shows the group's id
  5. guanjia groups set ID group.toml    applies its members, schedule and destinations
Run these in this folder, where guanjia.toml is read from."""


@commands.command()
def init() -> None:
    """Write a commented guanjia.toml and group.toml in this folder. A file that exists is left as it is."""
    from bot.settings import SETTINGS_FILE
    from bot.setup.samples import create, group_sample, settings_sample

    for path, text in ((SETTINGS_FILE, settings_sample()), (Path("group.toml"), group_sample())):
        show(f"Wrote {path}" if create(path, text) else f"Kept {path}, which exists already")
    show(NEXT_STEPS)


@commands.command()
def doctor(
    send_test: Annotated[bool, typer.Option("--send-test", help="Post a test message to every destination.")] = False,
) -> None:
    """Check the installation.

    That is its settings, database, model, prompts, destinations, jobs and channels. Exits with 1 if any fails.
    """
    from bot.setup.doctor import examine

    levels: Counter[str] = Counter()
    for finding in examine(send_test=send_test):
        levels[finding.level] += 1
        show(f"{finding.level:<5} {finding.subject}: {finding.detail}")
    show(f"\nFailures: {levels['FAIL']}. Warnings: {levels['warn']}.")
    if levels["FAIL"]:
        raise typer.Exit(1)
