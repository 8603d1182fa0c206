"""`wecom`: choosing which rooms of the archive are stored, and pairing them with the bot's chats."""

from typing import Annotated

import typer

from bot.cli.common import opened, show

commands = typer.Typer()
subcommands = typer.Typer(help="Choose and pair WeCom groups, and update their members.", no_args_is_help=True)
commands.add_typer(subcommands, name="wecom")

RoomArgument = Annotated[str, typer.Argument(metavar="ROOM", help="The room's id, from `guanjia wecom rooms`.")]


@subcommands.command("rooms")
def list_rooms() -> None:
    """List the rooms that the archive has shown: id, name, time of the last message, and whether each is stored."""
    from bot.channels.wecom.archive import rooms

    with opened() as app:
        found = rooms.listed(app)
    for room in found:
        state = f"stored in {room.group_id}, {'with' if room.has_bot else 'no'} bot" if room.group_id else "not stored"
        show("\t".join([room.id, room.name or "-", room.active or "-", state]))
    if not found:
        show("No rooms yet. With the archive set up and `guanjia serve` running, say something in the group.")


@subcommands.command()
def enable(
    room: RoomArgument,
    group: Annotated[str | None, typer.Option(metavar="ID", help="The group to store it in. Default: ROOM.")] = None,
) -> None:
    """Store a room's messages from now on. Tell its members first."""
    from bot.channels.wecom import sync
    from bot.channels.wecom.archive import rooms
    from bot.service.jobs import add_missing

    with opened() as app:
        seen = any(known.id == room and known.active for known in rooms.listed(app))
        stored = rooms.enable(app, room, group)
        add_missing(app, [sync.new_job(stored.id, app.clock().isoformat())])
    show(f"The room {room} is stored in the group {stored.id} ({stored.name}) from now on.")
    if not seen:
        show("The archive has not shown this room yet. Check its id with `guanjia wecom rooms`.")


@subcommands.command()
def disable(room: RoomArgument) -> None:
    """Stop storing a room's messages. Those already stored stay."""
    from bot.channels.wecom.archive import rooms

    with opened() as app:
        rooms.disable(app, room)
    show(f"The room {room} is no longer stored. What is said to the bot there still is.")


@subcommands.command()
def pair(group: Annotated[str, typer.Argument(metavar="ID", help="The group's id. It is created if new.")]) -> None:
    """Print a one-time code. The chat in which it is sent to the bot becomes this group, and its room is stored."""
    from bot.channels.wecom import pairing
    from bot.channels.wecom.settings import settings
    from bot.errors import UserError

    with opened() as app:
        if not settings(app).has_bot:
            raise UserError("Pairing needs the 智能机器人. Without one, use `guanjia wecom enable`.")
        words = pairing.begin(app, group)
    minutes = pairing.LASTS.total_seconds() / 60
    show(f"Within {minutes:.0f} minutes, send this in the group, choosing the bot from the @ list:")
    show(f"@{app.settings.bot_name} {words}")


@subcommands.command("sync")
def sync_now() -> None:
    """Update names, departments and leavers now. The service does this once a day."""
    from bot import groups
    from bot.channels.wecom import directory, sync
    from bot.delivery.senders import DeliveryError
    from bot.errors import UserError

    with opened() as app:
        if not directory.available(app):
            raise UserError("This needs a self-built app: set GUANJIA_WECOM_AGENT_ID and GUANJIA_WECOM_APP_SECRET.")
        began, ids = app.clock(), sync.group_ids(app)
        try:
            for group_id in ids:
                sync.sync(app, groups.load(app, group_id), app.clock() - began)
        except DeliveryError as error:
            raise UserError(str(error)) from None
    show(f"Groups updated: {len(ids)}.")
