"""Minutes as JSON."""

from collections.abc import Iterable, Mapping
from typing import Any

from bot.groups import Group
from bot.minutes.view import Minutes
from bot.runs import Run
from rules.duplicates import clusters
from rules.ledger import Item, Kind
from rules.members import Roster
from rules.messages import Message, in_order


def as_json(minutes: Minutes, run: Run) -> dict[str, Any]:
    group, sources, period = minutes.group, minutes.sources, minutes.period

    def stated(kind: Kind) -> list[dict[str, Any]]:
        return [{"text": group.mask(item.text), "evidence": _ids(item.evidence, sources)} for item in minutes.of(kind)]

    names = [name for member in minutes.roster for name in member.names]
    return {
        "request_id": run.id,
        "mode": minutes.mode,
        "period": {
            "start": period.start.isoformat(timespec="seconds"),
            "end": period.end.isoformat(timespec="seconds"),
        },
        "topics": [
            {
                "title": group.mask(topic.title),
                "summary": group.mask(topic.summary),
                "evidence": _ids(topic.evidence, sources),
            }
            for topic in minutes.topics
        ],
        "todos": [todo_json(group, item, minutes.roster, sources) for item in minutes.of(Kind.TODO)],
        "decisions": stated(Kind.DECISION),
        "conflicts": stated(Kind.CONFLICT),
        "questions": [
            {"text": group.mask(item.text), "asked": _ids(item.asked, sources), "answers": _ids(item.answers, sources)}
            for item in minutes.of(Kind.QUESTION)
        ],
        "duplicates": [[message.id for message in cluster] for cluster in clusters(minutes.messages, names)],
        "warnings": run.warnings,
        "usage": run.usage,
    }


def todo_json(group: Group, item: Item, roster: Roster, sources: Mapping[int, Message]) -> dict[str, Any]:
    owner = roster.get(item.owner)
    return {
        "number": item.number,
        "task": group.mask(item.text),
        "owner": owner.name if owner else None,
        "department": owner.department if owner else None,
        "due": item.due.iso if item.due else None,
        "due_text": item.due.text if item.due else None,
        "status": item.status.value,
        "evidence": _ids(item.evidence, sources),
    }


def _ids(seqs: Iterable[int], sources: Mapping[int, Message]) -> list[str]:
    return [message.id for message in sorted((sources[seq] for seq in seqs if seq in sources), key=in_order)]
