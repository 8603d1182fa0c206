"""`inspect`: the rules alone, on JSON lines from standard input."""

from typing import Any

import typer

from bot.cli.common import answer_lines, parse_time

commands = typer.Typer()
subcommands = typer.Typer(help="Try the rules on JSON lines from standard input.", no_args_is_help=True)
commands.add_typer(subcommands, name="inspect")


@subcommands.command()
def times() -> None:
    """Resolve time expressions. Reads {"text", "now"}; without "now", the clock is used."""
    from zoneinfo import ZoneInfo

    from bot.app import system_clock
    from bot.settings import Settings
    from rules.times import find_times
    from storage.scope import Scope

    scope = Scope("", ZoneInfo(Settings.load().timezone))

    def answer(record: dict[str, Any]) -> object:
        now = scope.local(parse_time(str(record["now"])) if record.get("now") else system_clock())
        return {"times": [span.to_json() for span in find_times(record["text"], now)]}

    answer_lines(answer, "text")


@subcommands.command()
def same() -> None:
    """Say whether two messages fold as duplicates. Reads {"a", "b"}."""
    from rules import duplicates

    answer_lines(lambda record: {"same": duplicates.same(record["a"], record["b"])}, "a", "b")


@subcommands.command()
def route() -> None:
    """Route a request to the bot. Reads {"text"}."""
    from rules.routing import route as routed

    answer_lines(lambda record: {"route": routed(record["text"]).value}, "text")
