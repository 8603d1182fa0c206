"""Asking the bot from any program."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from bot import groups
from bot.answers.pipeline import answer, request_from
from bot.service.web import CurrentApp, GroupId, body_up_to, require_token, validating_body

MAX_BODY_BYTES = 200_000

router = APIRouter(prefix="/api/v1", dependencies=[Depends(require_token)], tags=["answers"])


class Question(BaseModel):
    asker: str = Field(min_length=1, max_length=128, pattern=r"^[^\x00-\x1f]*$", description="A name or platform id.")
    text: str = Field(max_length=20_000, pattern=r"^[^\x00]*$")


class Answered(BaseModel):
    request_id: str
    mode: Literal["rules", "model"]
    status: Literal["ok", "not_found", "failed"]
    route: Literal["progress", "minutes", "todos", "lookup", "command", "open"]
    reply: str
    evidence: list[str] = Field(description="The ids of the messages behind the reply.")
    sources: list[str] = Field(description="The names of the documents used.")
    warnings: list[str]
    usage: dict[str, int]


@router.post(
    "/groups/{group_id}/ask",
    openapi_extra={
        "requestBody": {"required": True, "content": {"application/json": {"schema": Question.model_json_schema()}}}
    },
    responses={
        401: {"description": "Wrong token"},
        404: {"description": "No such group"},
        413: {"description": "Too large"},
        503: {"description": "The database is unavailable"},
    },
)
def post_ask(
    app: CurrentApp, group_id: GroupId, body: Annotated[bytes, Depends(body_up_to(MAX_BODY_BYTES))]
) -> Answered:
    """What an @-mention by this member would get. Commands are carried out; nothing is posted to the group."""
    with validating_body():
        question = Question.model_validate_json(body)
    group = groups.load(app, group_id)
    return Answered(**answer(app, group, request_from(app, group, question.asker, question.text)).json)
