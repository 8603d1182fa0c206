"""Receiving messages from any program."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, TypeAdapter

from bot import intake
from bot.app import App
from bot.groups import Group
from bot.importers import MessageIn
from bot.service.web import CurrentApp, GroupId, body_up_to, require_token, validating_body

MAX_MESSAGES = 1000
MAX_BODY_BYTES = 5_000_000

router = APIRouter(prefix="/api/v1", dependencies=[Depends(require_token)], tags=["messages"])
_BATCH = TypeAdapter(list[MessageIn])


class Receipt(BaseModel):
    stored: int
    known: int = Field(description="Messages that were stored before, and so changed nothing.")


def _request_schema() -> dict[str, Any]:
    """The body is read by hand, for its size limit, so the description is told what it holds."""
    message = MessageIn.model_json_schema()
    quote = message.pop("$defs")["QuoteIn"]
    message["properties"]["quote"] = {"anyOf": [quote, {"type": "null"}]}
    schema = {"anyOf": [message, {"type": "array", "items": message, "maxItems": MAX_MESSAGES}]}
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


@router.post(
    "/groups/{group_id}/messages",
    response_model=Receipt,
    openapi_extra=_request_schema(),
    responses={
        401: {"description": "Wrong token"},
        413: {"description": "Too large"},
        503: {"description": "Not stored"},
    },
)
def post_messages(
    app: CurrentApp, group_id: GroupId, body: Annotated[bytes, Depends(body_up_to(MAX_BODY_BYTES))]
) -> JSONResponse:
    """Store one message or a list, all or none, creating the group. One that @-mentions the bot is answered there."""
    received = _parse(body)

    def arrivals(group: Group) -> list[intake.Arrival]:
        return [_arrival(app, group, message) for message in received]

    results = [result for result in intake.receive_made(app, group_id, intake.NATIVE, arrivals) if result]
    stored = len({result.seq for result in results if result.new})
    # Given the model itself, FastAPI would check it again in another thread.
    return JSONResponse(Receipt(stored=stored, known=len(results) - stored).model_dump())


def _parse(body: bytes) -> list[MessageIn]:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError) as error:
        fault = {"loc": ("body",), "msg": f"The body is not JSON: {error}", "type": "json_invalid"}
        raise RequestValidationError([fault]) from None
    if isinstance(value, list) and len(value) > MAX_MESSAGES:
        raise HTTPException(413, f"The list has more than {MAX_MESSAGES:,} messages")
    with validating_body():
        return _BATCH.validate_python(value) if isinstance(value, list) else [MessageIn.model_validate(value)]


def _arrival(app: App, group: Group, message: MessageIn) -> intake.Arrival:
    name = app.settings.bot_name
    addressed = name in message.mentions or f"@{name}" in message.text or f"＠{name}" in message.text
    return intake.Arrival(message.incoming(), request=addressed, reply=group.destinations if addressed else None)
