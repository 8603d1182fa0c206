"""Finding the bot's own mention. WeCom sends neither the bot's name nor a list of mentions."""

import re

from rules.members import Roster

_SIGN = r"(?<![A-Za-z0-9._%+-])[@＠]"  # not the middle of an e-mail address
# Some clients end a mention with U+2005, and only that shows where a name with spaces ends.
_ANY = re.compile(rf"{_SIGN}(?:([^@＠\n\u2005]{{1,40}})\u2005|([^@＠\s，,：:]{{1,40}}))")
_EVERYONE = ("所有人", "all")


def by_name(text: str, bot_name: str) -> re.Match[str] | None:
    """The mention of the bot under the name that it is configured with."""
    name = r"\s".join(map(re.escape, bot_name.split()))
    return re.search(rf"[@＠]{name}(?![A-Za-z0-9_(（-])", text, re.IGNORECASE)


def addressed(text: str, bot_name: str, roster: Roster) -> str:
    """A text that is known to mention the bot, as `@bot_name rest`, whatever the bot is called in WeCom."""
    mention = by_name(text, bot_name) or _stranger(text, roster)
    pieces = (text[: mention.start()], text[mention.end() :].lstrip("，,：:")) if mention else (text,)
    return " ".join(filter(None, (f"@{bot_name}", *(piece.strip() for piece in pieces))))


def _stranger(text: str, roster: Roster) -> re.Match[str] | None:
    """A mention of no member. People call the bot first or last, so one at either end is preferred."""
    members = {naming.start for naming in roster.find(text) if naming.at and _ends_name(text, naming.end)}
    found = [
        mention
        for mention in _ANY.finditer(text)
        if mention.start() not in members and (mention[1] or mention[2]).lower() not in _EVERYONE
    ]
    end = len(text.rstrip())
    outer = [mention for mention in found if mention.start() == 0 or mention.end() >= end]
    return next(iter(outer or found), None)


def _ends_name(text: str, position: int) -> bool:
    """@小马助手 does not mention 小马."""
    return not text[position : position + 1].isalnum()
