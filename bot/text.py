"""Text from outside, made fit to be stored."""

import re

_UNSTORABLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\0-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def encodable(text: str) -> str:
    """Without NUL, which PostgreSQL cannot store, and halves of emoji, which UTF-8 cannot write."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def storable(text: str) -> str:
    """For what others will be shown: also without colour codes and control characters, which would drive a terminal."""
    return _UNSTORABLE.sub("", text)
