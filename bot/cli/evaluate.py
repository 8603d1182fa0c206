"""`eval`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import JsonOption, show, show_json

commands = typer.Typer()


@commands.command("eval")
def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A labelled chat, or a folder of labelled data.")],
    using: Annotated[str, typer.Option(metavar="CONFIG", help="The configuration to score.")] = "current",
    against: Annotated[str | None, typer.Option(metavar="CONFIG", help="A second one, to compare.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help="minutes, requests, routes, times, contracts or handbook. Repeatable."),
    ] = None,
    whole: Annotated[bool, typer.Option("--whole", help="Read each chat at once, not day by day.")] = False,
    failures: Annotated[bool, typer.Option("--failures", help="List every case that fails.")] = False,
    jobs: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="How many chats to work on at once.")] = 4,
    as_json: JsonOption = False,
) -> None:
    """Score minutes, answers and rules on labelled data. Stores and posts nothing.

    CONFIG is current (as the settings have it), rules, plain (the whole chat in one unchecked prompt), model=NAME or
    prompts=FOLDER. Join several with commas.
    """
    from bot.evaluation import suite
    from bot.evaluation.report import Report
    from bot.evaluation.setups import Setup

    parts = [part.strip() for given in only or suite.PARTS for part in given.split(",")]
    if unknown := [part for part in parts if part not in suite.PARTS]:
        raise typer.BadParameter(f"{unknown[0]!r} is not one of: {', '.join(suite.PARTS)}", param_hint="--only")
    setups = [Setup.parse(name) for name in (using, against) if name is not None]
    report = Report(setups, suite.evaluate(folder, setups, parts, whole=whole, jobs=jobs), failures=failures)
    if as_json:
        show_json(report.json, indent=2)
    else:
        show(report.text)
