"""A fictional chat that ships with the package."""

from collections.abc import Iterator
from pathlib import Path

from bot.groups.config import GroupConfig, read_config
from bot.importers import MessageIn
from bot.minutes.replay import day_by_day
from bot.minutes.scratch import scratch
from bot.model import ModelSettings
from bot.settings import Settings
from rules.messages import Incoming

_FOLDER = Path(__file__).parent


def config() -> GroupConfig:
    return read_config(_FOLDER / "group.toml")


def chat() -> list[Incoming]:
    lines = (_FOLDER / "chat.jsonl").read_bytes().splitlines()
    return [MessageIn.model_validate_json(line).incoming() for line in lines]


def replay() -> Iterator[str]:
    """What the group would read, in order."""
    with scratch(Settings.load(), ModelSettings.load(), config()) as place:
        for result in day_by_day(place, chat()):
            yield result.post.text
