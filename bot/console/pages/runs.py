"""How each output was made, and the charts."""

from typing import Annotated

from fastapi import Query, Response

from bot import feedback
from bot.console import routing
from bot.console.charts import Unit, figures
from bot.console.render import GROUP
from bot.console.routing import Refusal, Token
from bot.console.visits import GroupVisit, InGroup
from storage import feedback as stored_feedback
from storage import runs
from storage.database import Session
from storage.tables.runs import RunRow

PAGE = 30
router = routing.router(GROUP)


@router.get("/charts")
def charts(visit: InGroup, unit: Unit = "day") -> Response:
    with visit.app.db.read() as session:
        found = figures(session, visit.group, visit.now, unit)
    return visit.page("charts.html", figures=found, unit=unit)


@router.get("/runs")
def listed(visit: InGroup, page: Annotated[int, Query(ge=1, le=100_000)] = 1) -> Response:
    with visit.app.db.read() as session:
        found = runs.latest(session, visit.group.id, limit=PAGE + 1, offset=(page - 1) * PAGE)
    if page > 1 and not found:
        raise Refusal(404, "没有这一页。")
    return visit.page("runs.html", runs=found[:PAGE], page=page, more=len(found) > PAGE)


@router.get("/runs/{request_id}")
def show(visit: InGroup, request_id: Token) -> Response:
    with visit.app.db.read() as session:
        run, opinions = _run(visit, session, request_id), stored_feedback.of_run(session, request_id)
    return visit.page("run.html", run=run, opinions=opinions)


@router.post("/runs/{request_id}")
def judge(visit: InGroup, request_id: Token) -> Response:
    verdicts: dict[str, feedback.Verdict] = {"right": "right", "wrong": "wrong"}
    verdict, comment = verdicts.get(visit.form["verdict"]), visit.form["comment"]
    if verdict is None:
        raise Refusal(400, "请选择“准确”或“有误”。")
    with visit.app.db.write() as session:
        run = _run(visit, session, request_id)
        feedback.record(visit.app, session, run.id, verdict, via="console", by=visit.administrator, comment=comment)
    return visit.to("runs", request_id, done="saved")


def _run(visit: GroupVisit, session: Session, request_id: str) -> RunRow:
    run = runs.get(session, request_id)
    if run is None or run.group_id != visit.group.id:
        raise Refusal(404, "这个群没有这条记录，或者它已经过了保留期。")
    return run
