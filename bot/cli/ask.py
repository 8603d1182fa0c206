"""`ask`."""

from typing import Annotated, Any

import typer

from bot.cli.common import GroupOption, JsonOption, NowOption, answer_lines, opened_group, show, show_json, warn
from bot.text import encodable

commands = typer.Typer()


@commands.command()
def ask(
    group_id: GroupOption,
    text: Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="The request, in Chinese.")] = None,
    asker: Annotated[str | None, typer.Option("--as", metavar="NAME", help="Who asks: a name, alias or id.")] = None,
    as_json: JsonOption = False,
    now: NowOption = None,
) -> None:
    """What an @-mention would get. With --json and no text, answer {"asker", "text"} lines from standard input."""
    from bot import groups
    from bot.answers.pipeline import Answer, answer, request_from
    from bot.answers.settings import settings
    from bot.errors import UserError

    if not text and not as_json:
        raise UserError("Give the request's text, or --json to read requests from standard input")
    with opened_group(group_id, now) as (app, _):
        settings(app)

        def answered(name: str, said: str) -> Answer:
            group = groups.load(app, group_id)  # a command on an earlier line may have changed it
            return answer(app, group, request_from(app, group, encodable(name), encodable(said)))

        def answer_line(record: dict[str, Any]) -> object:
            name = record.get("asker") or asker or ""
            if not isinstance(name, str):
                raise UserError('"asker" is not a string')
            return answered(name, record["text"]).json

        if not text:
            answer_lines(answer_line, "text")
            return
        result = answered(asker or "", " ".join(text))
    if as_json:
        show_json(result.json)
    else:
        show(result.text)
        for warning in result.run.warnings:
            warn(warning)
    if result.reply.status == "failed":
        raise typer.Exit(1)
