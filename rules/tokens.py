"""The search tokens of Chinese text: overlapping character pairs, and whole Latin words and numbers."""

import re
import unicodedata

from rules.script import plain

_RUN = re.compile(r"([\u3400-\u9fff]+)|([a-z]+|\d+)")


def tokens(text: str) -> list[str]:
    """Tokens in order of appearance, with repeats, in plain form. A character that stands alone is its own token."""
    found: list[str] = []
    for han, word in _RUN.findall(plain(unicodedata.normalize("NFKC", text))):
        if len(han) > 1:
            found.extend(han[i : i + 2] for i in range(len(han) - 1))
        else:
            found.append(han or word)
    return found
