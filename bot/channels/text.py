"""Text as a platform hands it over."""

import re

_LONGEST_NAME = 128
_UNSTORABLE = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def storable(text: str) -> str:
    """Without control characters and halves of emoji, which a database or a terminal would trip over."""
    return _UNSTORABLE.sub("", text)


def as_name(text: str) -> str:
    """The name of a member or a chat: one line that would fit a group's configuration."""
    return " ".join(storable(text).split())[:_LONGEST_NAME]
