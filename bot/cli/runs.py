"""`runs`: how each output was made, and what people thought of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import JsonOption, opened, show, show_json, warn

if TYPE_CHECKING:
    from bot.app import App
    from storage.tables.runs import FeedbackRow, RunRow

commands = typer.Typer()
subcommands = typer.Typer(help="List, show and replay stored runs; shadow runs and feedback.", no_args_is_help=True)
commands.add_typer(subcommands, name="runs")

RunId = Annotated[str, typer.Argument(metavar="ID", help="The request id.")]
AnyGroup = Annotated[str | None, typer.Option("--group", metavar="ID", help="Only this group.")]
Days = Annotated[int, typer.Option(min=1, max=3650, metavar="N", help="How far back to look.")]


@subcommands.command("list")
def list_runs(
    group: AnyGroup = None,
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Such as minutes or answer.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="How many to list.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """List the latest runs."""
    from storage import runs

    with _opened(group) as app, app.db.read() as session:
        found = [_summary(app, run) for run in runs.latest(session, group, kind=kind, limit=limit)]
    if as_json:
        show_json(found)
    elif found:
        show("\n".join(["\t".join(found[0]), *("\t".join(map(str, summary.values())) for summary in found)]))
    else:
        show("There is no such run.")


@subcommands.command("show")
def show_run(request_id: RunId, as_json: JsonOption = False) -> None:
    """Show a run: its request, prompts, replies, warnings, output and feedback."""
    from storage import feedback

    with opened() as app:
        run = _stored(app, request_id)
        with app.db.read() as session:
            opinions = feedback.of_run(session, run.id)
    if as_json:
        details = run.model_dump(include={"request", "calls", "warnings", "output"})
        said = [row.model_dump(include={"by", "via", "item", "verdict", "comment"}) for row in opinions]
        show_json(_summary(app, run) | details | {"feedback": said}, indent=2)
        return
    show("\n".join(f"{name}: {value}" for name, value in (_summary(app, run) | run.request).items()))
    for number, call in enumerate(run.calls, 1):
        show(f"\n== call {number}: {call['model']}, prompt {call['prompt_name']} {call['prompt_version']}")
        show("\n".join(f"-- {part}\n{call[part]}" for part in ("system", "user", "reply", "error") if call[part]))
    rest = {"warnings": run.warnings, "output": run.output.splitlines(), "feedback": list(map(_opinion, opinions))}
    show("".join("\n".join([f"\n== {title}", *lines, ""]) for title, lines in rest.items() if lines).rstrip())


@subcommands.command()
def replay(
    request_id: RunId,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Ask this model, not the stored one.")] = None,
    current: Annotated[bool, typer.Option("--current", help="Use the instructions in force now.")] = False,
    prompts: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Use this folder's instructions.")] = None,
) -> None:
    """Send a run's prompts again, and show how the replies differ. Changes nothing."""
    from bot.errors import UserError
    from bot.evaluation.rerun import rerun
    from bot.runs import Call
    from prompts import templates
    from storage.retention import CLEARED

    with opened() as app:
        run = _stored(app, request_id)
        if not run.calls:
            raise UserError(f"Run {run.id} made no model call, so it has no prompt to send again")
        if any(stored["user"] == CLEARED for stored in run.calls):
            raise UserError(f"The prompts of run {run.id} were cleared, for their age or after a recall")
        for call in (Call(**stored) for stored in run.calls):
            if prompts and not (prompts / f"{call.prompt_name}.txt").is_file():
                raise UserError(f"{prompts} holds no {call.prompt_name}.txt")
            folder = prompts or app.settings.prompt_folder
            template = templates.load(call.prompt_name, folder) if prompts or current else None
            show("\n".join(rerun(app, call, model, template)))


@subcommands.command()
def shadow(group: AnyGroup = None, days: Days = 7) -> None:
    """Compare the shadow candidate's readings with the live ones."""
    from bot.evaluation.live import shadow_totals

    with _opened(group) as app:
        with app.db.read() as session:
            totals, notable = shadow_totals(session, group, _since(app, days))
        for run in (_stored(app, request_id) for request_id in notable):
            show(f"{run.id}  {_when(app, run.started)}  {run.group_id}  live run {run.request['live_run']}")
            differences = [line for line in run.output.splitlines() if line.startswith(("-", "+"))]
            show("".join(f"  {line}\n" for line in differences or run.warnings))
    for candidate, counts in totals.items():
        show(f"{candidate}: {', '.join(f'{name} {count:,}'.replace('_', ' ') for name, count in counts.items())}")
    if not totals:
        show("There is no shadow run. Set GUANJIA_SHADOW_MODEL or GUANJIA_SHADOW_PROMPT_FOLDER for the service.")


@subcommands.command("feedback")
def show_feedback(group: AnyGroup = None, days: Days = 30) -> None:
    """List feedback and corrections, and give the correction rate."""
    from bot.evaluation.live import correction_rates
    from storage import feedback

    with _opened(group) as app, app.db.read() as session:
        for row in feedback.since(session, group, _since(app, days)):
            show("\t".join([row.request_id, _when(app, row.time), row.group_id, _opinion(row)]))
        for name, share in correction_rates(session, group, _since(app, days)).items():
            show(f"Correction rate, {name}: {share.value or 0:.1%} ({share.hits} of {share.total} runs)")


@subcommands.command()
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Gets a folder for each run marked wrong.")],
    group: AnyGroup = None,
    days: Days = 30,
) -> None:
    """Write feedback as cases for `guanjia eval DIR`. Cases that are there already are left as they are."""
    from bot.errors import UserError
    from bot.evaluation.cases import cases

    written = 0
    with _opened(group) as app:
        for request_id, files in cases(app, group, _since(app, days)):
            if (folder / request_id / "gold.json").exists():
                continue
            try:
                (folder / request_id).mkdir(mode=0o700, parents=True, exist_ok=True)
                for name, text in files.items():
                    (folder / request_id / name).write_text(text, encoding="utf-8")
            except OSError as error:
                raise UserError(f"Cannot write to {folder}: {error.strerror}") from None
            written += 1
    warn(f"New cases in {folder}: {written}." + (" They hold the groups' chat text." if written else ""))


@contextmanager
def _opened(group_id: str | None) -> Iterator["App"]:
    from bot import groups

    with opened() as app:
        if group_id is not None:
            groups.load(app, group_id)
        yield app


def _stored(app: "App", request_id: str) -> "RunRow":
    from bot.errors import UserError
    from storage import runs

    with app.db.read() as session:
        run = runs.get(session, request_id.strip()) if request_id.strip().isprintable() else None
    if run is None:
        raise UserError(f"There is no run {request_id!r}. `guanjia runs list` shows the latest.")
    return run


def _summary(app: "App", run: "RunRow") -> dict[str, object]:
    return {
        "request_id": run.id,
        "started": _when(app, run.started),
        "group": run.group_id,
        "kind": run.kind,
        "mode": run.mode,
        "calls": len(run.calls),
        "tokens": run.prompt_tokens + run.completion_tokens,
        "seconds": run.seconds,
        "warnings": len(run.warnings),
    }


def _opinion(row: "FeedbackRow") -> str:
    return "\t".join([row.verdict, f"{row.by} ({row.via})", row.item or "-", " ".join(row.comment.split())]).rstrip()


def _since(app: "App", days: int) -> datetime:
    return app.clock() - timedelta(days=days)


def _when(app: "App", moment: datetime) -> str:
    from zoneinfo import ZoneInfo

    return f"{moment.astimezone(ZoneInfo(app.settings.timezone)):%Y-%m-%dT%H:%M:%S}"
