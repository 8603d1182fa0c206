"""`serve`."""

import typer

from bot.cli.common import HostOption, PortOption, opened

commands = typer.Typer()


@commands.command()
def serve(host: HostOption = "127.0.0.1", port: PortOption = 8000) -> None:
    """Run the receiver, the scheduler, the workers and the console."""
    import logging

    from bot.service import server

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    with opened() as app:
        server.serve(app, host, port)
