"""The list of groups, the service's health, and the files that pages load."""

from dataclasses import dataclass
from datetime import datetime

from fastapi import Response

from bot import groups, health
from bot.app import App
from bot.console import labels, routing
from bot.console.render import ASSETS, ROOT, asset, url
from bot.console.routing import Number, Refusal, redirect
from bot.console.visits import Visit
from bot.delivery import alerts
from bot.delivery.destination import Destination
from bot.groups import Group
from bot.minutes.release import held
from bot.service.jobs import Job
from rules.ledger import Kind, Status
from storage import jobs, ledger, messages
from storage.database import Session
from storage.tables.work import State

router = routing.router("")
fallback = routing.router()
"""Included after every other router."""


@dataclass(frozen=True)
class Summary:
    group: Group
    open: int
    overdue: int
    held: int
    last_message: datetime | None


@dataclass(frozen=True)
class Trouble:
    """A job that failed, without its destination's key."""

    job: Job
    what: str
    text: str | None


@router.get("/")
@router.get(ROOT)
def front() -> Response:
    return redirect(url())


@router.get(ROOT + "/")
def home(visit: Visit) -> Response:
    found = groups.every(visit.app)
    with visit.app.db.read() as session:
        summaries = [_summary(session, group, group.now(visit.app)) for group in found]
        failed = len(jobs.listed(session, State.FAILED))
    return visit.page("home.html", summaries=summaries, failed=failed)


def _summary(session: Session, group: Group, now: datetime) -> Summary:
    items = ledger.current(session, group, now, now).values()
    todos = [item for item in items if item.kind is Kind.TODO and item.status is Status.OPEN]
    span = messages.span(session, group)
    late = sum(item.overdue(now) for item in todos)
    return Summary(group, len(todos), late, len(held(session, group)), span[1] if span else None)


@router.get(ROOT + "/health")
def health_page(visit: Visit) -> Response:
    app = visit.app
    with app.db.read() as session:
        failed = [_trouble(app, job) for job in jobs.listed(session, State.FAILED)]
        retrying = [_trouble(app, job) for job in jobs.listed(session, State.WAITING) if job.error]
    return visit.page(
        "health.html",
        channels=health.statuses(app),
        alerts=alerts.recent(app),
        failed=failed,
        retrying=retrying,
        names={group.id: group.name for group in groups.every(app)},
    )


def _trouble(app: App, job: Job) -> Trouble:
    if "destination" not in job.payload:
        return Trouble(job, labels.JOBS.get(job.kind, f"后台任务（{job.kind}）"), None)
    place = Destination.model_validate(job.payload["destination"])
    return Trouble(job, f"发往{labels.destination(app, place)}", job.payload.get("text"))


@router.post(ROOT + "/health/retry/{number}")
def retry(visit: Visit, number: Number) -> Response:
    now = visit.app.clock()
    with visit.app.db.write() as session:
        if not jobs.retry(session, number, now):
            raise Refusal(404, "这项任务不存在，或者已经重试过了。")
    for bell in list(visit.app.bells.values()):
        bell.set()
    return redirect(url("health", done="retried"))


@router.get(ROOT + "/static/{name}")
def static(name: str) -> Response:
    if name not in ASSETS:
        raise Refusal
    return Response(asset(name), media_type=ASSETS[name], headers={"Cache-Control": "public, max-age=31536000"})


@fallback.api_route("/{rest:path}", methods=["GET", "POST"])
def nowhere(visit: Visit) -> Response:
    raise Refusal
