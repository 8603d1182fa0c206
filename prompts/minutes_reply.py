"""The schema of the reply to the minutes prompt, and its translation into claims for the checks."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError, field_validator

from prompts.lines import Transcript, inline, people, without_annotations
from prompts.replies import UnusableReply, read_json
from rules.checks import Claim, TopicClaim
from rules.ledger import Action, Key, Kind
from rules.members import Roster
from rules.messages import Message
from rules.script import plain

MAX_ENTRIES = 400
MAX_CITED = 40
MAX_FIELD_CHARS = 400

CREATIONS = {kind.value: kind for kind in Kind}
CHANGES = {
    "note": Action.NOTED,
    "edit": Action.REWORDED,
    "due": Action.DUE_MOVED,
    "owner": Action.REASSIGNED,
    "done": Action.DONE,
    "reopen": Action.REOPENED,
    "cancel": Action.CANCELLED,
    "overturn": Action.OVERTURNED,
    "settle": Action.SETTLED,
    "ask": Action.ASKED,
    "answer": Action.ANSWERED,
    "drop": Action.WITHDRAWN,
}
_KINDS = {kind.value[0].upper(): kind for kind in Kind}
_NOTHING = {"null", "none", "无", "无人", "未定", "待定"}
_EVERYONE = {"大家", "各位", "全员", "全体", "所有人"}


def label(key: Key) -> str:
    """What the prompt calls an item: T12, D3, C2 or Q5."""
    return f"{key.kind.value[0].upper()}{key.number}"


def _words(value: object) -> object:
    """One clean line. Models write null, "无" and "" alike for a field that they leave out."""
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value)
    if not isinstance(value, str):
        return value
    if len(value) > MAX_FIELD_CHARS:
        raise ValueError(f"longer than {MAX_FIELD_CHARS} characters")
    text = "".join(char for char in " ".join(without_annotations(value).split()) if char.isprintable())
    return "" if text.lower() in _NOTHING else text


def _numbers(value: object) -> list[int]:
    """Message numbers, whether written [3, 4], ["3", "#4"], "3,4" or 3."""
    return [int(digits) for digits in re.findall(r"\d{1,9}", str(value))[:MAX_CITED]]


def _owners(value: object) -> object:
    return _words("、".join(map(str, value)) if isinstance(value, list) else value)


Words = Annotated[str, BeforeValidator(_words)]
Numbers = Annotated[list[int], BeforeValidator(_numbers)]


class Change(BaseModel):
    op: Words
    id: Words = ""
    msgs: Numbers = []
    quote: Words = ""
    text: Words = ""
    owner: Annotated[str, BeforeValidator(_owners)] = ""
    due: Words = ""
    date: Words = ""
    unsure: bool | None = False

    @field_validator("op")
    @classmethod
    def _known(cls, op: str) -> str:
        if op.lower() not in CREATIONS and op.lower() not in CHANGES:
            raise ValueError("not a known operation")
        return op.lower()


class TopicEntry(BaseModel):
    title: Words
    summary: Words
    msgs: Numbers


Entry = TypeVar("Entry", Change, TopicEntry)


@dataclass
class Reply:
    claims: list[Claim] = field(default_factory=list)
    topics: list[TopicClaim] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def parse(text: str, transcript: Transcript, roster: Roster) -> Reply:
    """The reply's entries, each validated alone so that a bad one costs only itself."""
    value, lost = read_json(text)
    if "changes" not in value and "topics" not in value:
        raise UnusableReply('The reply has neither "changes" nor "topics".')
    reply = Reply()
    changes = _entries(value, "changes", Change, reply.warnings)
    topics = _entries(value, "topics", TopicEntry, reply.warnings)
    if not changes and not topics and (lost or reply.warnings):
        raise UnusableReply(" ".join(["The reply has no valid entry.", *reply.warnings[:3]]))
    if lost:
        reply.warnings.insert(0, "The reply was cut off: its complete entries were kept, and the rest is lost.")
    for change in changes:
        cited = _cited(change.msgs, transcript, f"{change.op} {change.id}".strip(), reply.warnings)
        reply.claims += _claims(change, cited, roster)
    for topic in topics:
        cited = _cited(topic.msgs, transcript, f"topic “{topic.title}”", reply.warnings)
        reply.topics.append(TopicClaim(topic.title, topic.summary, cited))
    return reply


def _entries(value: dict[str, Any], name: str, schema: type[Entry], warnings: list[str]) -> list[Entry]:
    entries = value.get(name) or []
    if not isinstance(entries, list):
        entries = [entries]
    if len(entries) > MAX_ENTRIES:
        raise UnusableReply(f"The reply has more than {MAX_ENTRIES} {name}.")
    valid = []
    for place, entry in enumerate(entries, 1):
        try:
            valid.append(schema.model_validate(entry))
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"])) or "entry"
            warnings.append(f"Dropped entry {place} of {name}: {where}: {fault['msg']}.")
    return valid


def _cited(numbers: list[int], transcript: Transcript, entry: str, warnings: list[str]) -> tuple[Message, ...]:
    if unknown := [str(number) for number in numbers if not transcript.messages(number)]:
        warnings.append(f"{entry}: cites message {', '.join(unknown)}, which is not in the prompt.")
    return tuple(message for number in dict.fromkeys(numbers) for message in transcript.messages(number))


def _claims(change: Change, cited: tuple[Message, ...], roster: Roster) -> list[Claim]:
    """One claim, or one for each owner where a task was given to several."""
    name = change.id.upper().replace(" ", "").lstrip("#")
    shown = re.fullmatch(r"([TDCQ])(\d{1,9})", name)
    owners = _owner_names(change.owner, roster)
    return [
        Claim(
            action=CHANGES.get(change.op, Action.CREATED),
            kind=CREATIONS.get(change.op),
            name=inline(name, 12),
            key=Key(_KINDS[shown[1]], int(shown[2])) if shown else None,
            cited=cited,
            quote=change.quote,
            text=change.text,
            owner=owner,
            owners=_members(owner, roster),
            due=change.due,
            date=_date(change.date),
            unsure=bool(change.unsure),
        )
        for owner in (owners if change.op == "todo" else owners[:1])
    ]


def _owner_names(words: str, roster: Roster) -> list[str]:
    if roster.called(words):
        return [words]
    names = [name.strip() for name in re.split("[、,，/]", words)]
    return [name for name in dict.fromkeys(names) if name and name not in _EVERYONE] or [""]


def _members(name: str, roster: Roster) -> tuple[int, ...]:
    """Who may be meant: by the prompt's own label, by name or alias, or by a name within the words."""
    labelled = [member for member, shown in people(roster).items() if plain(shown) == plain(name)]
    called = roster.called(name) or [member for naming in roster.find(name)[:1] for member in naming.members]
    return tuple(labelled or (member.id for member in called))


def _date(words: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(words[:10])
    return None
