"""Taking the bot's own mention out of a request."""

import re
from collections.abc import Iterable

_EDGES = " \t\r\n\u2005\u00a0\u3000,，:：、"


def without_mention(text: str, names: Iterable[str]) -> str:
    """The text without any @-mention of these names, wherever it stands and however its spaces are typed."""
    for name in sorted(filter(str.split, names), key=len, reverse=True):
        spelled = r"\s{0,2}".join(map(re.escape, name.split()))
        whole = "(?![A-Za-z])" if name[-1].isascii() else ""
        text = re.sub(rf"[@＠] ?{spelled}{whole}[^\S\n]{{0,4}}", " ", text, flags=re.IGNORECASE)
    return text.replace("\u2005", " ").strip(_EDGES)
