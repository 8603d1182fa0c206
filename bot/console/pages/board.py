"""The todo board, and the open questions and conflicts."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Annotated, Literal

from fastapi import Depends, Query, Response
from pydantic import Field

from bot.console import days, labels, routing
from bot.console.render import GROUP
from bot.console.routing import LARGEST_NUMBER
from bot.console.visits import InGroup
from bot.exports import TodosFormat, todos_file
from bot.minutes import wording
from bot.minutes.todos import todos
from bot.service.web import download
from rules.ledger import Item, Kind, Status
from rules.members import Roster
from storage import ledger, members

RECENT = timedelta(days=30)
MAX_CARDS = 100
MAX_OPEN, MAX_CLOSED = 200, 20
LATE, OPEN, DONE = "已逾期", "进行中", "已完成"
router = routing.router(GROUP)


class Filter:
    """Owner 0 is nobody."""

    def __init__(
        self,
        owner: Annotated[Annotated[int, Field(ge=0, le=LARGEST_NUMBER)] | Literal[""], Query()] = "",
        department: Annotated[str, Query(max_length=200)] = "",
    ) -> None:
        self.owner, self.department = owner, department

    def passes(self, item: Item, roster: Roster) -> bool:
        return self.owner in ("", item.owner or 0) and self.department in ("", _department(item, roster))


def _department(item: Item, roster: Roster) -> str:
    owner = roster.get(item.owner)
    return (owner.department or wording.NO_DEPARTMENT) if owner else wording.NO_OWNER


@router.get("/todos")
def board(
    visit: InGroup, chosen: Annotated[Filter, Depends()], by: Literal["status", "owner", "department"] = "status"
) -> Response:
    group, now = visit.group, visit.now
    with visit.app.db.read() as session:
        roster, backlog = members.roster(session, group), days.backlog(session, group, now)
        found = [item for item in ledger.current(session, group, now - RECENT, now).values() if item.kind is Kind.TODO]
    shown = sorted((item for item in found if chosen.passes(item, roster)), key=_urgency)
    columns: dict[str, list[Item]] = {LATE: [], OPEN: [], DONE: []} if by == "status" else {}
    column_of: dict[str, Callable[[Item], str]] = {
        "status": lambda item: LATE if item.overdue(now) else labels.status(item),
        "owner": lambda item: wording.owner_of(item, roster),
        "department": lambda item: _department(item, roster),
    }
    for item in shown:
        if item.status is Status.OPEN or (item.status is Status.DONE and by == "status"):
            columns.setdefault(column_of[by](item), []).append(item)
    return visit.page(
        "todos.html",
        columns=columns,
        dropped=[item for item in shown if item.status in (Status.CANCELLED, Status.WITHDRAWN)],
        by=by,
        chosen=chosen,
        roster=roster,
        departments=sorted({_department(item, roster) for item in found}),
        backlog=backlog,
        most=MAX_CARDS,
        any_todo=bool(found),
    )


def _urgency(item: Item) -> tuple[bool, timedelta, int]:
    """Open todos by deadline, then closed ones, the latest first."""
    if item.status is not Status.OPEN:
        return True, datetime.max - item.touched, item.number
    return False, ((item.due and item.due.limit) or datetime.max) - datetime.min, item.number


@router.get("/todos/download/{form}")
def as_file(visit: InGroup, chosen: Annotated[Filter, Depends()], form: TodosFormat) -> Response:
    with visit.app.db.read() as session:
        found = todos(session, visit.group, visit.now)
    items = [item for item in found.items if chosen.passes(item, found.roster)]
    return download(todos_file(visit.group, items, found.roster, visit.now, form))


@router.get("/questions")
def questions(visit: InGroup) -> Response:
    group, now = visit.group, visit.now
    with visit.app.db.read() as session:

        def newest(kind: Kind, status: Status, limit: int) -> list[Item]:
            items = ledger.items(session, group, ledger.texts(session, group, kind, limit, status), now)
            return sorted(items.values(), key=lambda item: item.touched, reverse=True)

        return visit.page(
            "questions.html",
            conflicts=newest(Kind.CONFLICT, Status.OPEN, MAX_OPEN),
            unanswered=newest(Kind.QUESTION, Status.OPEN, MAX_OPEN),
            answered=newest(Kind.QUESTION, Status.ANSWERED, MAX_CLOSED),
            decisions=newest(Kind.DECISION, Status.OPEN, MAX_CLOSED),
            roster=members.roster(session, group),
            backlog=days.backlog(session, group, now),
        )
