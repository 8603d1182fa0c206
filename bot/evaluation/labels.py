"""Finding and reading labelled data. A fault is reported by file and field before anything is run."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bot.errors import UserError, explain
from bot.groups.config import GroupConfig, read_config
from bot.importers import UnreadableChat, read_chat
from rules.contracts.cues import Field as Term
from rules.messages import Incoming
from rules.routing import Route

MAX_BYTES = 20_000_000
Json = dict[str, Any]
Strings = Annotated[list[str], Field(min_length=1)]
When = Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d(T\d\d:\d\d)?$")]


class Label(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Todo(Label):
    task: str
    key: Strings
    owner: str | None = None
    due: When | None = None
    status: Literal["open", "done", "cancelled"] = "open"
    evidence: Strings
    optional: bool = False


class _Conflict(Label):
    text: str
    evidence: Strings


class _Decision(_Conflict):
    key: Strings
    optional: bool = False


class _Rejected(_Conflict):
    kind: Literal["todo", "decision", "conflict"]
    key: Strings


class _Question(Label):
    text: str
    asked: Strings
    answers: list[str] = []


class _Request(Label):
    id: str
    asker: str
    text: str
    route: Route
    follows: str | None = None
    answerable: bool
    must: list[Strings]
    must_not: list[str]
    evidence: list[str] = []


class _Gold(Label):
    # A misspelt heading would otherwise score as a chat with nothing to find.
    model_config = ConfigDict(extra="forbid")

    now: datetime | None = None
    partial: bool = False
    notes: list[str] = []
    todos: list[_Todo] = []
    decisions: list[_Decision] = []
    conflicts: list[_Conflict] = []
    questions: list[_Question] = []
    distinct: list[tuple[str, str]] = []
    rejected: list[_Rejected] = []
    requests: list[_Request] = []

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for place, todo in enumerate([] if self.partial else self.todos):
            if "status" not in todo.model_fields_set:
                raise ValueError(f"todos.{place}.status: Field required")
        if self.requests and self.now is None:
            raise ValueError("now: Field required where there are requests")
        earlier: set[str | None] = {None}
        for place, request in enumerate(self.requests):
            if request.id in earlier:
                raise ValueError(f"requests.{place}.id: {request.id} is used twice")
            if request.follows not in earlier:
                raise ValueError(f"requests.{place}.follows: no earlier request is {request.follows}")
            earlier.add(request.id)
        return self


class RouteCase(Label):
    text: str
    route: Route


class _TimeReading(Label):
    start: str | None = None
    end: str | None = None


class TimeCase(Label):
    text: str
    now: datetime
    accept: list[_TimeReading]


class ContractCase(Label):
    must: dict[Term, list[str]]
    absent: list[Term]
    amount_mismatch: bool


class HandbookCase(Label):
    text: str
    answerable: bool
    file: str | None
    must: list[Strings]


@dataclass(frozen=True)
class LabelledChat:
    name: str
    config: GroupConfig
    messages: list[Incoming]
    gold: Json


def chat_folders(folder: Path) -> list[Path]:
    """`folder` if it is a chat's, and otherwise the chats directly inside it."""
    for pattern in ("{}", "*/{}"):
        if found := {path.parent for name in ("gold.json", "chat.jsonl") for path in folder.glob(pattern.format(name))}:
            return sorted(found)
    return []


def load_chat(folder: Path, timezone: str) -> LabelledChat:
    """`timezone` applies unless the chat's group.toml names one."""
    config = read_config(folder / "group.toml")
    messages = _messages(folder / "chat.jsonl", ZoneInfo(config.timezone or timezone))
    path = folder / "gold.json"
    gold = checked(_Gold, load_json(path), str(path))
    _check_ids(gold, {message.id for message in messages}, path)
    return LabelledChat(folder.resolve().name, config, messages, gold)


def load_json(path: Path) -> Any:
    return _parsed(_bytes(path), str(path))


def load_lines(path: Path, shape: type[Label]) -> list[Json]:
    lines = [(f"{path}, line {number}", line) for number, line in enumerate(_bytes(path).splitlines(), 1)]
    return [checked(shape, _parsed(line, where), where) for where, line in lines if line.strip()]


def checked(shape: type[Label], value: object, where: str) -> Json:
    """The fields that the label states, once they are known to have the right form."""
    if not isinstance(value, dict):
        raise UserError(f"{where} must be a JSON object")
    try:
        return shape.model_validate(value).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        raise UserError(f"{where}: {explain(error)}") from None


def _bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than {MAX_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from None


def _parsed(data: bytes, where: str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{where} is not JSON in UTF-8: {error}") from None


def _messages(path: Path, zone: ZoneInfo) -> list[Incoming]:
    try:
        with path.open("rb") as file:
            chat = read_chat(file, now=datetime.now(zone).replace(tzinfo=None), zone=zone)
        messages = list(chat)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from None
    except UnreadableChat as error:
        raise UserError(f"{path}: {error}") from None
    if chat.problems:
        raise UserError(f"{path}, {chat.problems[0].english}")
    return messages


def _check_ids(gold: Json, known: set[str | None], path: Path) -> None:
    cited = {f"distinct.{place}": pair for place, pair in enumerate(gold.get("distinct", []))}
    for kind in ("todos", "decisions", "conflicts", "questions", "rejected"):
        for place, item in enumerate(gold.get(kind, [])):
            cited |= {f"{kind}.{place}.{name}": item.get(name, []) for name in ("evidence", "asked", "answers")}
    for field, ids in cited.items():
        if unknown := [one for one in ids if one not in known]:
            raise UserError(f"{path}: {field}: chat.jsonl has no message {unknown[0]}")
