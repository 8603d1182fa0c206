"""A prompt, and counting its tokens without a tokenizer."""

import math
import re
from dataclasses import dataclass

from rules.script import plain

_HAN = re.compile(r"[\u4e00-\u9fff]")
_WORD = re.compile(r" ?[A-Za-z]{1,6}")


def estimate_tokens(text: str) -> int:
    """A little above what Qwen's tokenizer counts for Chinese chat, so that a prompt within budget really fits."""
    han = "".join(_HAN.findall(text))
    traditional = sum(map(str.__ne__, han, plain(han)))
    rest = _HAN.sub("", text)
    rest, words = _WORD.subn("", rest)
    # Each digit is a token of its own, and an emoji takes up to three.
    emoji = sum(char > "\uffff" for char in rest)
    return math.ceil(0.78 * len(han) + 0.6 * traditional + words + len(rest) + 2 * emoji)


@dataclass(frozen=True)
class Prompt:
    system: str
    """What stays the same from call to call: the prefix that providers can cache."""
    user: str

    @property
    def tokens(self) -> int:
        """An estimate, a little high."""
        return estimate_tokens(self.system) + estimate_tokens(self.user)
