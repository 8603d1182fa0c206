"""Names as a platform hands them over."""

from bot.text import storable

_LONGEST_NAME = 128


def as_name(text: str) -> str:
    """The name of a member or a chat: one line that would fit a group's configuration."""
    return " ".join(storable(text).split())[:_LONGEST_NAME]
