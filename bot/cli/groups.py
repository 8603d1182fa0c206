"""`groups`: configuring groups."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import opened, opened_group, show, warn

commands = typer.Typer()
subcommands = typer.Typer(help="List and configure groups.", no_args_is_help=True)
commands.add_typer(subcommands, name="groups")

GroupArgument = Annotated[str, typer.Argument(metavar="ID", help="The group's id.")]


@subcommands.command("list")
def list_groups() -> None:
    """List the groups, with their schedules and destinations."""
    from bot import groups

    with opened() as app:
        found = groups.every(app)
    for group in found:
        schedule = group.config.schedule
        when = f"{schedule.days} at {schedule.time:%H:%M} {group.zone}" if schedule.enabled else "no schedule"
        where = ", ".join(destination.label for destination in group.destinations) or "no destination"
        show("\t".join([group.id, group.name, "paused" if group.paused else when, where]))
    if not found:
        show("No groups yet. Add one with `guanjia groups set ID FILE` or `guanjia import`.")


@subcommands.command("set")
def set_group(group_id: GroupArgument, file: Annotated[Path, typer.Argument(help="The group's TOML file.")]) -> None:
    """Replace a group's configuration with a TOML file, creating the group. A running service follows at once."""
    from bot import groups
    from bot.groups.config import read_config

    config = read_config(file)
    with opened() as app:
        with app.db.read() as session:
            old = groups.find(app, session, group_id)
        group = groups.configure(app, group_id, config)
    if old and (dropped := [key for key in old.config.stored() if key not in config.model_fields_set]):
        warn(f"Removed from the configuration, since {file} has none: {', '.join(dropped)}")
    schedule = config.schedule
    posting = f"Minutes go out at {schedule.time:%H:%M} ({schedule.days})."
    if not (schedule.enabled and group.destinations):
        posting = "No minutes are posted, as " + (
            "it has no destination." if schedule.enabled else "its schedule is off."
        )
    show(f"Configured {group.id} ({group.name}) with {len(config.members)} members. {posting}")


@subcommands.command("show")
def show_group(group_id: GroupArgument) -> None:
    """Print a group's configuration as TOML, for editing. It includes the destinations' keys."""
    import tomli_w

    with opened_group(group_id) as (_, group):
        show(tomli_w.dumps(group.config.stored()).rstrip())


@subcommands.command()
def members(group_id: GroupArgument) -> None:
    """List a group's members, with those that were first seen in the chat."""
    from storage import members as stored

    with opened_group(group_id) as (app, group), app.db.read() as session:
        roster, ids = stored.roster(session, group), stored.all_ids(session, group)
    for member in roster:
        flags = " ".join(word for word, on in (("admin", member.admin), ("left", member.left)) if on)
        columns = [
            member.name,
            member.department or "",
            ",".join(member.aliases),
            ",".join(ids.get(member.id, ())),
            flags,
        ]
        show("\t".join(columns).rstrip())
