"""Taking the bot's own mention out of a request."""

import re
from collections.abc import Iterable

from rules.members import Roster

_OPENING = re.compile(r"\s{0,8}[@＠](?:([^\u2005\n@＠]{1,24})\u2005|(\S{1,24})\s)")
_EDGES = " \t\r\n\u2005\u00a0\u3000,，:：、"


def without_mention(text: str, names: Iterable[str]) -> str:
    """The text without any @-mention of these names, wherever it stands and however its spaces are typed."""
    for name in sorted(filter(str.split, names), key=len, reverse=True):
        spelled = r"\s{0,2}".join(map(re.escape, name.split()))
        whole = "(?![A-Za-z])" if name[-1].isascii() else ""
        text = re.sub(rf"[@＠] ?{spelled}{whole}[^\S\n]{{0,4}}", " ", text, flags=re.IGNORECASE)
    return text.replace("\u2005", " ").strip(_EDGES)


def addressed(text: str, bot_name: str, roster: Roster) -> str:
    """What a message says to the bot. A platform may know the bot by another name, which is then nobody else's."""
    said, opening = without_mention(text, [bot_name]), _OPENING.match(text)
    if opening and said == without_mention(text, []) and not roster.called(name := opening[1] or opening[2]):
        return without_mention(text, [name])
    return said
