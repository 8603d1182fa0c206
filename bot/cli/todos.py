"""`todos`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.common import GroupOption, JsonOption, format_of, opened_group, save, show, show_json

commands = typer.Typer()


@commands.command()
def todos(
    group: GroupOption,
    status: Annotated[
        Literal["open", "overdue", "done", "cancelled", "all"], typer.Option(help="Which todos.")
    ] = "open",
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Only this member's.")] = None,
    as_json: JsonOption = False,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Save them as .xlsx, .csv or .ics.")] = None,
) -> None:
    """List or export a group's todos. Its unread messages of the last 30 days are read first."""
    from bot.exports import TodosFormat, todos_file
    from bot.minutes import wording
    from bot.minutes.reader import catch_up
    from bot.minutes.report import todo_json
    from bot.minutes.todos import todos as listed
    from bot.runs import Run
    from storage import messages

    form = format_of(output, TodosFormat) if output else None
    with opened_group(group) as (app, stored):
        now = stored.now(app)
        catch_up(Run(app, stored, "todos"), now)
        with app.db.read() as session:
            found = listed(session, stored, now, status, owner)
            sources = messages.by_seq(session, stored, {seq for item in found.items for seq in item.evidence})
    if output and form:
        save(output, todos_file(stored, found.items, found.roster, now, form).data)
    elif as_json:
        show_json([todo_json(stored, item, found.roster, sources) for item in found.items], indent=2)
    else:
        closed = {"done": " · 已完成", "cancelled": " · 已取消"}
        lines = [wording.todo(item, found.roster, now) + closed.get(item.status, "") for item in found.items]
        show(stored.mask("\n".join(lines)) or "没有这样的待办。")
