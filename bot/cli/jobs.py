"""`jobs`: work that was set aside."""

from typing import Annotated

import typer

from bot.cli.common import opened, show

commands = typer.Typer()
subcommands = typer.Typer(help="Show and retry posts and other jobs that failed.", no_args_is_help=True)
commands.add_typer(subcommands, name="jobs")


@subcommands.command("list")
def list_jobs() -> None:
    """List the jobs that were set aside, and those that have failed and are being retried."""
    from zoneinfo import ZoneInfo

    from storage import jobs
    from storage.tables.work import State

    with opened() as app, app.db.read() as session:
        zone = ZoneInfo(app.settings.timezone)
        found = [job for state in (State.FAILED, State.WAITING) for job in jobs.listed(session, state) if job.error]
    for job in found:
        state = "set aside" if job.state == State.FAILED else "retrying"
        created = f"{job.created.astimezone(zone):%Y-%m-%d %H:%M}"
        show("\t".join([str(job.id), created, job.group_id or "-", job.kind, state, job.error or ""]))
    if not found:
        show("No job has failed.")


@subcommands.command()
def retry(
    job_id: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**62, help="As `jobs list` shows it.")],
) -> None:
    """Let the service try a job that was set aside again."""
    from bot.errors import UserError
    from storage import jobs

    with opened() as app, app.db.write() as session:
        if not jobs.retry(session, job_id, app.clock()):
            raise UserError(f"Job {job_id} is not one that was set aside")
    show(f"Job {job_id} will be tried again.")
