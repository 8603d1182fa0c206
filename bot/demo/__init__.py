"""A fictional chat that ships with the package."""

from collections.abc import Iterator
from pathlib import Path

from bot.answers.pipeline import answer, request_from
from bot.groups.config import GroupConfig, read_config
from bot.importers import MessageIn
from bot.minutes.replay import day_by_day
from bot.minutes.scratch import scratch
from bot.model import ModelSettings
from bot.settings import Settings
from rules.messages import Incoming

_FOLDER = Path(__file__).parent
_REQUESTS = [
    ("沈岚", "采购合同那个事到底定了没"),
    ("沈岚", "多少钱签的"),
    ("贺鸣", "开业物料的预算什么情况"),
    ("顾小满", "我还有啥没干"),
    ("邱月", "5 改到下周三"),
    ("宋子昂", "停车位租了几个"),
]


def config() -> GroupConfig:
    return read_config(_FOLDER / "group.toml")


def chat() -> list[Incoming]:
    lines = (_FOLDER / "chat.jsonl").read_bytes().splitlines()
    return [MessageIn.model_validate_json(line).incoming() for line in lines]


def replay() -> Iterator[str]:
    """What the group would read, in order: each day's minutes, then the answers to a few requests."""
    with scratch(Settings.load(), ModelSettings.load(), config()) as place:
        app, group = place.app, place.group
        for result in day_by_day(place, chat()):
            yield result.post.text
        for asker, text in _REQUESTS:
            reply = answer(app, group, request_from(app, group, asker, text))
            yield f"{asker}：@{app.settings.bot_name} {text}\n\n{reply.text}"
