"""Files. One is sent to a group with no text, so a member hands it to the bot by replying to it."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from pydantic import BaseModel, ValidationError

from bot.app import App
from bot.channels.feishu.api import api
from bot.channels.feishu.wire import Id, Name, Said
from storage import shared
from storage.database import Session

KEPT = timedelta(days=90)


class _File(BaseModel):
    file_key: Id
    file_name: Name


def attachment_in(said: Said) -> dict[str, Any] | None:
    if said.kind != "file":
        return None
    try:
        file = _File.model_validate(said.content)
    except ValidationError:
        return None
    return {"message_id": said.id, "key": file.file_key, "name": file.file_name}


def remember(app: App, session: Session, said: Said) -> None:
    if attachment := attachment_in(said):
        shared.put(session, _key(said.chat_id, said.id), attachment, group_id=said.chat_id, expires=app.clock() + KEPT)


def forget(session: Session, chat_id: str, message_id: str) -> None:
    shared.drop(session, _key(chat_id, message_id))


def replied_to(app: App, session: Session, said: Said) -> dict[str, Any] | None:
    return shared.get(session, _key(said.chat_id, said.parent_id), app.clock()) if said.parent_id else None


def download(app: App, attachment: Mapping[str, Any], limit: int) -> tuple[str, bytes]:
    path = f"im/v1/messages/{attachment['message_id']}/resources/{attachment['key']}"
    return attachment["name"], api(app).download(path, limit)


def _key(chat_id: str, message_id: str) -> str:
    return f"feishu:file:{chat_id}:{message_id}"
