"""Turning feedback into labelled chats. Their gold is partial: it says only what people corrected."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import tomli_w

from bot import groups
from bot.app import App
from bot.evaluation.labels import Json
from bot.groups import Group
from bot.minutes.briefing import readable
from rules.ledger import Action, Item, Key, Kind, Origin, Status
from rules.members import Roster
from rules.messages import Message
from rules.routing import Route
from rules.tokens import tokens
from storage import feedback, ledger, members, messages, runs
from storage.database import Session
from storage.tables.runs import FeedbackRow, RunRow

HISTORY = timedelta(days=14)


def cases(app: App, group_id: str | None, since: datetime) -> Iterator[tuple[str, dict[str, str]]]:
    """For each run marked wrong whose talk is still stored: its id, and the text of its files by name."""
    complaints: dict[str, list[FeedbackRow]] = defaultdict(list)
    with app.db.read() as session:
        for row in feedback.since(session, group_id, since):
            if row.verdict == "wrong":
                complaints[row.request_id].append(row)
    for request_id, rows in complaints.items():
        with app.db.read() as session:
            run, group = runs.get(session, request_id), groups.find(app, session, rows[0].group_id)
            files = _Case(session, group, run, rows).files() if run and group else None
        if files:
            yield request_id, files


class _Case:
    def __init__(self, session: Session, group: Group, run: RunRow, complaints: Sequence[FeedbackRow]) -> None:
        self._group, self._run, self._complaints = group, run, complaints
        self._now = group.local(run.started)
        self._roster = members.roster(session, group)
        named = (row.item.split() for row in complaints if row.item)
        self._items = ledger.items(session, group, {Key(Kind(kind), int(number)) for kind, number in named}).values()
        start = min([self._now - HISTORY, *(item.created.time for item in self._items)])
        self._talk = {message.seq: message for message in messages.between(session, group, start, self._now)}

    def files(self) -> dict[str, str] | None:
        if not self._talk:
            return None
        lines = [json.dumps(self._record(message), ensure_ascii=False) + "\n" for message in self._talk.values()]
        return {
            "chat.jsonl": "".join(lines),
            "group.toml": tomli_w.dumps(_config(self._group, self._roster)),
            "gold.json": json.dumps(self._gold(), ensure_ascii=False, indent=2) + "\n",
        }

    def _record(self, stored: Message) -> Json:
        message = readable(self._group, stored)
        optional = {
            "reply_to": f"m{message.reply_to}" if message.reply_to in self._talk else None,
            "mentions": [name for member in message.mentions if (name := self._roster.name(member))],
            "quote": message.quote and {"text": message.quote.text, "sender": message.quote.sender},
        }
        return {
            "id": f"m{message.seq}",
            "time": message.time.isoformat(timespec="seconds"),
            "sender": self._roster.name(message.author) or message.sender,
            "text": message.text,
        } | {name: value for name, value in optional.items() if value}

    def _gold(self) -> Json:
        gold: Json = {
            "partial": True,
            "now": self._now.isoformat(timespec="seconds"),
            "notes": [self._group.mask(f"{row.by}: {row.comment or '不对'}") for row in self._complaints],
        }
        for item in self._items:
            evidence = [f"m{seq}" for seq in item.created.evidence if seq in self._talk]
            if evidence and (labelled := self._label(item)):
                gold.setdefault(labelled[0], []).append(labelled[1] | {"evidence": evidence})
        return gold | self._requests()

    def _label(self, item: Item) -> tuple[str, Json] | None:
        """Under which heading the item goes, with only the fields that a person has set."""
        text, first = self._group.mask(item.text), item.created.text or ""
        words = [word for word in dict.fromkeys(tokens(text)) if word in text] or [text]
        # A new wording is met only by output that holds something which the old one lacked.
        key = [word for word in words if word not in first] or words
        if item.status is Status.WITHDRAWN:
            return None if item.kind is Kind.QUESTION else ("rejected", {"kind": item.kind, "text": text, "key": words})
        if item.kind is Kind.DECISION:
            return "decisions", {"text": text, "key": key}
        if item.kind is not Kind.TODO:
            return None
        corrected = {step.action for step in item.steps if step.origin is Origin.MEMBER}
        owner = {"owner": self._roster.name(item.owner)} if Action.REASSIGNED in corrected else {}
        return "todos", {"task": text, "key": key if Action.REWORDED in corrected else words} | owner

    def _requests(self) -> Json:
        """All that is known of a faulted answer is that it should not be given again."""
        asked = self._run.request
        if asked.get("route") not in set(Route) or all(row.item for row in self._complaints) or not self._run.output:
            return {}
        request = {"id": "r1", "asker": asked["asker"], "text": asked["text"], "route": asked["route"]}
        wrong = max(self._run.output.splitlines(), key=len)
        return {"requests": [request | {"answerable": True, "must": [], "must_not": [wrong]}]}


def _config(group: Group, roster: Roster) -> Json:
    """What bears on reading. Destinations hold keys, and stay behind."""
    people = [
        {"name": member.name, "aliases": list(member.aliases)}
        | ({"department": member.department} if member.department else {})
        for member in roster
    ]
    kept = group.config.model_dump(include={"glossary", "routes", "mask_phones"}, exclude_defaults=True)
    return {"name": group.name, "timezone": group.zone.key, **kept, "members": people}
