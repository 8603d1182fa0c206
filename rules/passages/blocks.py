"""What every file format is read into: paragraphs and table rows, in reading order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_HIDDEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]")
_SENTENCE = re.compile(r"[^。！？\n]+[。！？]*[”’）)]?|[。！？]+")
_PIECE = re.compile(r"[^；;]{1,200}[；;]*|[；;]+")
LONGEST_SENTENCE = 280


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    """The file's own words, on one line."""
    number: str = ""
    """Word's automatic number, which the reader sees though the text does not hold it."""
    level: int = 0
    """From 1, if the file marks it as a heading."""
    page: int | None = None
    sheet: str | None = None
    cells: tuple[str, ...] = ()
    """Of a table row. One that a merge covers is empty."""
    opens: bool = False
    """The row is the first of its table."""


def tidy(text: str) -> str:
    return " ".join(_HIDDEN.sub("", text).split())


def row(cells: Sequence[str], *, opens: bool, page: int | None = None, sheet: str | None = None) -> Block:
    """A table row. With one cell alone it is a title or a note."""
    tidied = tuple(map(tidy, cells))
    return Block(" ".join(filter(None, tidied)), page=page, sheet=sheet, cells=tidied, opens=opens)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. An overlong one comes in pieces."""
    for sentence in _SENTENCE.finditer(text):
        if len(sentence[0]) <= LONGEST_SENTENCE:
            yield sentence.span()
        else:
            yield from (piece.span() for piece in _PIECE.finditer(text, *sentence.span()))
