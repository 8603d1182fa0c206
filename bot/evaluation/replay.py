"""Running the pipeline over labelled chats."""

import json
from pathlib import Path

from bot.evaluation.scores import Scores, score
from bot.groups.config import read_config
from bot.importers import read_chat
from bot.minutes.digest import digest
from bot.minutes.replay import day_by_day
from bot.minutes.scratch import scratch
from bot.model import ModelSettings
from bot.settings import Settings


def score_chats(folder: Path) -> Scores:
    total = Scores()
    for gold in sorted([*folder.glob("gold.json"), *folder.glob("*/gold.json")]):
        chat = gold.parent
        with scratch(Settings.load(), ModelSettings.load(), read_config(chat / "group.toml")) as place:
            with (chat / "chat.jsonl").open("rb") as file:
                said = list(read_chat(file, now=place.group.now(place.app), zone=place.group.zone))
            list(day_by_day(place, said))
            minutes = digest(place.app, place.group, place.whole()).json
        total += score(minutes, json.loads(gold.read_bytes()), chat.name)
    return total
