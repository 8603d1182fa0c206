"""Counting tokens without a tokenizer."""

import math
import re

_HAN = re.compile(r"[\u4e00-\u9fff]")
_WORD = re.compile(r"[A-Za-z]{1,4}")


def estimate_tokens(text: str) -> int:
    """A little above what Qwen's tokenizer counts for Chinese chat, so that a prompt within budget really fits."""
    rest, han = _HAN.subn("", text)
    rest, words = _WORD.subn("", rest)
    # Each digit is a token of its own, and an emoji takes up to three.
    emoji = sum(char > "\uffff" for char in rest)
    return math.ceil(0.8 * han + words + len(rest) + 2 * emoji)
