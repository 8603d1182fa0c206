"""Every public function that takes somebody's text, found by its signature so that a new one is not missed."""

import inspect
import pkgutil
from collections.abc import Iterator
from datetime import datetime, time
from importlib import import_module

from bot.errors import UserError
from bot.importers import read_text
from prompts import minutes as minutes_prompt
from prompts import templates
from prompts.replies import UnusableReply
from rules.commands.reminders import Hours
from rules.contracts import terms
from rules.duplicates import same
from rules.extract import extract
from rules.masking import mask
from rules.passages.blocks import Block, tidy
from rules.passages.split import split
from rules.reading import Reading
from tests.rules.extract.chats import ROSTER, chat, with_last
from tests.support import SHANGHAI

PACKAGES = ("rules", "prompts", "bot.importers", "bot.delivery", "bot.channels", "bot.exports")
REFUSALS = (UserError, UnusableReply)
NOW = datetime(2026, 6, 2, 10)
_TALK = chat("周岚: @马骁 明天把报价单发给客户", "马骁: 好的")
_TEXTS = {"text", "words", "sentence", "quote", "quoted", "body", "content", "line", "reply"}
"""The names of parameters that take any text. Others take what a pattern has matched, or a name."""
_OTHERS = {
    "roster": ROSTER,
    "now": NOW,
    "today": NOW.date(),
    "speaker": ROSTER.get(1),
    "asker": ROSTER.get(1),
    "bot_name": "群聊管家",
    "names": ["群聊管家"],
    "glossary": [],
    "messages": _TALK,
    "message": _TALK[0],
    "old": None,
    "label": "",
    "answer": "",
    "said": [],
    "length": 40,
    "hours": Hours(time(9), time(18)),
}
_FOR_MATCHED_WORDS = {"rules.times.grammar", "rules.times.months", "rules.extract.words"}


def _as_talk(text):
    return Reading(ROSTER, with_last(chat("周岚: @马骁 明天把报价单发给客户", "马骁: 好的"), text=text))


def text_functions():
    """By name, each as a function of the text alone."""
    template = templates.load("minutes")
    found = {
        "rules.extract.extract": lambda text: extract(_as_talk(text)),
        "rules.duplicates.same": lambda text: same(text, f"{text}啊"),
        "rules.masking.mask": lambda text: mask(text, phones=True),
        "rules.passages.split": lambda text: split([Block(tidy(text))]),
        "rules.contracts.terms": lambda text: terms.Reading([Block("采购合同"), Block(tidy(text))]).terms(),
        "prompts.minutes.build": lambda text: minutes_prompt.build(_as_talk(text), template),
        "prompts.minutes.read": minutes_prompt.build(_as_talk("好的"), template).read,
        "bot.importers.chat.read_text": lambda text: list(read_text(text, now=NOW, zone=SHANGHAI)),
    }
    for package in PACKAGES:
        for entry in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            for name, function in vars(import_module(entry.name)).items():
                own = inspect.isfunction(inspect.unwrap(function) if callable(function) else None)
                own = own and function.__module__ == entry.name and entry.name not in _FOR_MATCHED_WORDS
                if own and not name.startswith("_") and (call := _of_text(function)):
                    found.setdefault(f"{entry.name}.{name}", call)
    return found


def _of_text(function):
    needed = [each for each in inspect.signature(function).parameters.values() if each.default is each.empty]
    texts = [each.name for each in needed if each.name in _TEXTS and each.annotation is str]
    others = [each.name for each in needed if each.name not in texts]
    if not texts or not set(others) <= set(_OTHERS):
        return None

    def call(text):
        result = function(**dict.fromkeys(texts, text), **{name: _OTHERS[name] for name in others})
        return list(result) if isinstance(result, Iterator) else result

    return call
