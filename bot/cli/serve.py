"""`serve`."""

import typer

from bot.cli.common import HostOption, PortOption, opened

commands = typer.Typer()


@commands.command()
def serve(host: HostOption = "127.0.0.1", port: PortOption = 8000) -> None:
    """Run the receiver, the scheduler, the workers and the console."""
    from bot.operations import logs
    from bot.operations.settings import OperationsSettings
    from bot.service import server

    logs.configure(OperationsSettings.load())
    with opened() as app:
        server.serve(app, host, port)
