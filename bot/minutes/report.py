"""Minutes as JSON."""

from collections.abc import Iterable
from typing import Any

from bot.minutes.view import Minutes
from bot.runs import Run
from rules.duplicates import clusters
from rules.ledger import Item, Kind
from rules.members import Roster
from rules.messages import in_order


def as_json(minutes: Minutes, run: Run) -> dict[str, Any]:
    sources, mask = minutes.sources, minutes.group.mask

    def ids(seqs: Iterable[int]) -> list[str]:
        found = sorted((sources[seq] for seq in seqs if seq in sources), key=in_order)
        return [message.id for message in found]

    def stated(kind: Kind) -> list[dict[str, Any]]:
        return [{"text": mask(item.text), "evidence": ids(item.evidence)} for item in minutes.of(kind)]

    names = [name for member in minutes.roster for name in member.names]
    period = minutes.period
    return {
        "request_id": run.id,
        "mode": minutes.mode,
        "period": {
            "start": period.start.isoformat(timespec="seconds"),
            "end": period.end.isoformat(timespec="seconds"),
        },
        "topics": [
            {"title": mask(topic.title), "summary": mask(topic.summary), "evidence": ids(topic.evidence)}
            for topic in minutes.topics
        ],
        "todos": [
            todo_json(item, minutes.roster) | {"task": mask(item.text), "evidence": ids(item.evidence)}
            for item in minutes.of(Kind.TODO)
        ],
        "decisions": stated(Kind.DECISION),
        "conflicts": stated(Kind.CONFLICT),
        "questions": [
            {"text": mask(item.text), "asked": ids(item.asked), "answers": ids(item.answers)}
            for item in minutes.of(Kind.QUESTION)
        ],
        "duplicates": [[message.id for message in cluster] for cluster in clusters(minutes.messages, names)],
        "warnings": run.warnings,
        "usage": run.usage,
    }


def todo_json(item: Item, roster: Roster) -> dict[str, Any]:
    owner = roster.get(item.owner)
    return {
        "number": item.number,
        "task": item.text,
        "owner": owner.name if owner else None,
        "department": owner.department if owner else None,
        "due": item.due.iso if item.due else None,
        "due_text": item.due.text if item.due else None,
        "status": item.status.value,
    }
