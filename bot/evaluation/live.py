"""Figures from live traffic: how often people correct us, and how a shadow candidate compares."""

from collections import Counter, defaultdict
from datetime import datetime

from bot.evaluation.scores import Share
from bot.runs import SHADOW
from storage import feedback, runs
from storage.database import Session


def correction_rates(session: Session, group_id: str | None, since: datetime) -> dict[str, Share]:
    """Of the runs since a time, those that somebody marked wrong or whose items somebody corrected.

    By kind and mode, then "all". Receipts for commands and readings that showed nothing count only if corrected.
    """
    faulted = {row.request_id for row in feedback.since(session, group_id, since) if row.verdict == "wrong"}
    rates: dict[str, Share] = defaultdict(Share)
    for run in runs.outlines(session, group_id, since):
        counts = run.shown and run.request.get("route") != "command"
        if run.kind != SHADOW and (counts or run.id in faulted):
            rates[f"{run.kind} by {run.mode}"] += Share(int(run.id in faulted), 1)
    return dict(sorted(rates.items())) | {"all": sum(rates.values(), Share())}


def shadow_totals(session: Session, group_id: str | None, since: datetime) -> tuple[dict[str, Counter[str]], list[str]]:
    """The counts for each candidate, and the ids of the runs that differed from the live one or failed."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    notable = []
    for run in runs.outlines(session, group_id, since):
        if run.kind == SHADOW:
            steps = {name: run.request.get(name, 0) for name in ("same", "only_live", "only_candidate")}
            failed, tokens = int(run.mode == "failed"), run.prompt_tokens + run.completion_tokens
            totals[run.request["candidate"]].update(readings=1, failed=failed, **steps, tokens=tokens)
            notable += [run.id] if failed or steps["only_live"] or steps["only_candidate"] else []
    return totals, notable
