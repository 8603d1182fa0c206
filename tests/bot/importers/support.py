import io
import json
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from bot.importers import read_chat

EXPORTS = Path(__file__).parents[2] / "data" / "exports"
SAMPLES = sorted(path.name for path in EXPORTS.iterdir() if path.suffix != ".md")
NOW = datetime(2026, 6, 5, 18, 0)
ZONE = ZoneInfo("Asia/Shanghai")


class Pipe(io.BytesIO):
    """Like standard input, it cannot seek."""

    def seek(self, *_):
        raise io.UnsupportedOperation("seek")


def read(data, now=NOW, **options):
    """The chat and its messages."""
    chat = read_chat(Pipe(data.encode() if isinstance(data, str) else data), now=now, zone=ZONE, **options)
    return chat, list(chat)


def sample(name):
    return (EXPORTS / name).read_text("utf-8-sig")


def said(data, **options):
    chat, messages = read(data, **options)
    assert chat.problems == []
    return [(message.sender, message.text) for message in messages]


def times(data, **options):
    return [str(message.time) for message in read(data, **options)[1]]


def line(**fields):
    return json.dumps({"time": "2026-06-03T10:15:00", "sender": "周岚", "text": "早"} | fields, ensure_ascii=False)
