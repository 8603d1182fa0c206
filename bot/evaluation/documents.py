"""Scoring contract reviews and answers from a handbook, in folders laid out as tests/data/tuning/documents is."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.answers import pipeline
from bot.app import App
from bot.contracts.review import review_unstored
from bot.documents import shelf
from bot.documents.shelf import Upload
from bot.errors import UserError
from bot.evaluation.scores import Failure, Json, Share
from bot.groups import Group
from bot.groups.config import GroupConfig
from bot.minutes.scratch import scratch
from bot.model import ModelSettings
from bot.settings import Settings

CONTRACT_LABELS = "expected.json"
HANDBOOK_LABELS = "questions.json"
MAX_CHARS = 600

Ask = Callable[[App, Group, str, str], Json]
"""Gives the JSON of `guanjia ask` for an asker's name and a text."""


@dataclass
class Tally:
    shares: dict[str, Share] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)

    def count(self, names: Sequence[str], right: bool, text: str, file: str) -> None:
        for name in names:
            self.shares[name] = self.shares.get(name, Share()) + Share(right, 1)
        if not right:
            self.failures.append(Failure(names[-1], text, (), file))

    def figures(self) -> dict[str, float | None]:
        return {name: share.value for name, share in self.shares.items()}


def score_contracts(folder: Path, settings: Settings, model_settings: ModelSettings) -> Tally:
    tally = Tally()
    for name, expected in _labels(folder / CONTRACT_LABELS).items():
        upload = _upload(folder / name)
        text = _squeezed("".join(block.text for block in upload.content.blocks))
        result = review_unstored(settings, model_settings, name, upload.content).json
        for key in [*expected["must"], *expected["absent"]]:
            quote = (result["fields"].get(key) or {}).get("quote")
            if key in expected["absent"]:
                right = quote is None
            else:
                right = quote is not None and _has(quote, [[words] for words in expected["must"][key]])
            tally.count(["contract fields"], right, f"{key}: {quote}", name)
            if quote:
                tally.count(["quotations in the file"], _squeezed(quote) in text, f"{key}: {quote}", name)
        mismatch = result["amount_mismatch"]
        tally.count(["amount checks"], mismatch == expected["amount_mismatch"], f"amount_mismatch: {mismatch}", name)
    return tally


def score_handbook(folder: Path, settings: Settings, model_settings: ModelSettings, ask: Ask | None = None) -> Tally:
    tally = Tally()
    with scratch(settings, model_settings, GroupConfig()) as place:
        for path in sorted(folder.iterdir()):
            if path.is_file() and path.name != HANDBOOK_LABELS and not path.name.startswith("."):
                shelf.add(place.app, place.group, _upload(path))
        for number, question in enumerate(_labels(folder / HANDBOOK_LABELS)):
            # Each has an asker of its own, so that none is taken for a follow-up.
            answer = (ask or _ask)(place.app, place.group, f"提问人{number}", question["text"])
            if question["answerable"]:
                kind, right = (
                    "answerable",
                    question["file"] in answer["sources"] and _has(answer["reply"], question["must"]),
                )
            else:
                kind, right = "unanswerable", answer["status"] == "not_found"
            text = f"{question['text']} → {answer['reply']}"
            tally.count(["handbook questions", f"handbook, {kind}"], right, text, question["file"] or "")
    return tally


def _ask(app: App, group: Group, asker: str, text: str) -> Json:
    return pipeline.answer(app, group, pipeline.request_from(app, group, asker, text)).json


def _has(text: str, must: Sequence[Sequence[str]]) -> bool:
    squeezed = _squeezed(text)
    return len(text) <= MAX_CHARS and all(any(_squeezed(words) in squeezed for words in choices) for choices in must)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _upload(path: Path) -> Upload:
    try:
        return Upload.from_path(path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _labels(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot read {path}: {error}") from None
