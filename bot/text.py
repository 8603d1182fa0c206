"""Text from outside, decoded and made fit to be stored."""

import re
from typing import IO

_HEAD = 2**18
_ENCODINGS = ["utf_8", "gb18030", "utf_16"]
_UNSTORABLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\0-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def encoding_of(file: IO[bytes]) -> str:
    from charset_normalizer import from_bytes

    file.seek(0)
    head = file.read(_HEAD)
    if len(head) == _HEAD:
        # In all three encodings, a character ends at an even offset that follows a byte below "0".
        head = head[: next((end for end in range(_HEAD, 0, -2) if head[end - 1] < ord("0")), 0)]
    matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    # Not the library's favourite: UTF-8 is often valid GB18030 too, and the reverse almost never holds.
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")


def encodable(text: str) -> str:
    """Without NUL, which PostgreSQL cannot store, and halves of emoji, which UTF-8 cannot write."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def storable(text: str) -> str:
    """For what others will be shown: also without colour codes and control characters, which would drive a terminal."""
    return _UNSTORABLE.sub("", text)
