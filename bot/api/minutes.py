"""Minutes and todos, as JSON or as files."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from pydantic import BaseModel, Field

from bot import groups
from bot.exports import MinutesFormat, TodosFormat, minutes_file, todos_file
from bot.minutes.digest import digest
from bot.minutes.reader import catch_up
from bot.minutes.report import todo_json
from bot.minutes.todos import Which, todos
from bot.minutes.view import Period
from bot.runs import Run
from bot.service.web import CurrentApp, GroupId, download, require_token
from storage import messages

MAX_DAYS = 92
HURRY_SECONDS = 30

_ERRORS: dict[int | str, dict[str, Any]] = {401: {"description": "Wrong token"}, 404: {"description": "No such group"}}
router = APIRouter(prefix="/api/v1/groups", dependencies=[Depends(require_token)], tags=["minutes"], responses=_ERRORS)
Day = Annotated[date | None, Query(ge=date(2000, 1, 1), le=date(2100, 1, 1), description="In the group's zone")]


class GroupOut(BaseModel):
    id: str
    name: str
    timezone: str


class Stated(BaseModel):
    text: str
    evidence: list[str] = Field(description="The source's own message ids.")


class TopicOut(BaseModel):
    title: str
    summary: str
    evidence: list[str]


class TodoOut(BaseModel):
    number: int
    task: str
    owner: str | None
    department: str | None
    due: str | None = Field(description="YYYY-MM-DD or YYYY-MM-DDTHH:MM, local.")
    due_text: str | None = Field(description="The speaker's own words.")
    status: Literal["open", "done", "cancelled"]
    evidence: list[str]


class QuestionOut(BaseModel):
    text: str
    asked: list[str]
    answers: list[str]


class PeriodOut(BaseModel):
    start: str
    end: str


class Usage(BaseModel):
    calls: int
    prompt_tokens: int
    completion_tokens: int


class MinutesOut(BaseModel):
    request_id: str
    mode: Literal["rules", "model"]
    period: PeriodOut
    topics: list[TopicOut]
    todos: list[TodoOut]
    decisions: list[Stated]
    conflicts: list[Stated]
    questions: list[QuestionOut]
    duplicates: list[list[str]]
    warnings: list[str]
    usage: Usage


@router.get("")
def list_groups(app: CurrentApp) -> list[GroupOut]:
    return [GroupOut(id=group.id, name=group.name, timezone=group.zone.key) for group in groups.every(app)]


@router.get("/{group_id}/minutes", response_model=MinutesOut)
def get_minutes(
    app: CurrentApp,
    group_id: GroupId,
    since: Day = None,
    until: Day = None,
    form: Annotated[Literal["json", "text", MinutesFormat], Query(alias="format")] = "json",
) -> Any:
    """The minutes of up to 92 days, today by default. Unread messages are read first; nothing is posted."""
    group = groups.load(app, group_id)
    period = Period.asked(since, until, group.now(app))
    if (period.end - period.start).days >= MAX_DAYS:
        raise HTTPException(422, f"since and until span more than {MAX_DAYS} days")
    result = digest(app, group, period)
    if form == "json":
        return result.json
    if form == "text":
        return Response(result.post.text, media_type="text/plain")
    return download(minutes_file(result.post, form))


@router.get("/{group_id}/todos", response_model=list[TodoOut])
def get_todos(
    app: CurrentApp,
    group_id: GroupId,
    status: Which = "open",
    owner: Annotated[str | None, Query(description="A member's name or alias")] = None,
    form: Annotated[Literal["json", TodosFormat], Query(alias="format")] = "json",
) -> Any:
    """The group's todos, by number. Unread messages are read first."""
    group = groups.load(app, group_id)
    now = group.now(app)
    catch_up(Run(app, group, "todos"), now, hurry=HURRY_SECONDS)
    with app.db.read() as session:
        found = todos(session, group, now, status, owner)
        sources = messages.by_seq(session, group, {seq for item in found.items for seq in item.evidence})
    if form == "json":
        return [todo_json(group, item, found.roster, sources) for item in found.items]
    return download(todos_file(group, found.items, found.roster, now, form))
