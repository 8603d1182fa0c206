"""Finding a model's quotation in the text that it was copied from."""

import re

from rules.script import plain

_GAP = re.compile(r"…+|\.{3,6}")
_LETTER = re.compile(r"[^\W_]|[%‰*]|(?<=\d)\.(?=\d)")
"""What a copy must get right. Spacing and punctuation may differ, but 0.3% is not 03%."""
_FEWEST_LETTERS = 4


class Searchable:
    def __init__(self, text: str) -> None:
        normal = plain(text)
        self._offsets = [match.start() for match in _LETTER.finditer(normal)]
        self._letters = "".join(normal[offset] for offset in self._offsets)

    def locate(self, quotation: str) -> tuple[int, int] | None:
        """Its start and end in the text. …… may stand for words in its middle."""
        pieces = [kept for piece in _GAP.split(plain(quotation)) if (kept := "".join(_LETTER.findall(piece)))]
        if sum(map(len, pieces)) < _FEWEST_LETTERS:
            return None
        end = 0
        for piece in pieces:
            if (end := self._letters.find(piece, end)) < 0:
                return None
            end += len(piece)
        # Its opening words may also occur further up, so walk back from the end.
        start = end
        for piece in reversed(pieces):
            start = self._letters.rfind(piece, 0, start)
        return self._offsets[start], self._offsets[end - 1] + 1
