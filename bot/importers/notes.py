"""What the reader tells its user: in English for the command line, and in Chinese for the console and the chat."""

from dataclasses import dataclass
from typing import Literal

from bot.errors import BilingualError, UserError


class UnreadableChat(BilingualError, UserError):  # noqa: N818
    """Nothing in the input can be read."""


class BadRecordError(BilingualError, ValueError):
    """One record cannot be read. The rest of the input still can."""

    def at(self, line: int) -> "Problem":
        return Problem(line, self.english, self.chinese)


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    """Where the record starts, counted from 1. In a workbook, its row."""
    cause: str
    chinese_cause: str

    @property
    def english(self) -> str:
        return f"line {self.line}: {self.cause}"

    @property
    def chinese(self) -> str:
        return f"第{self.line}行：{self.chinese_cause}"


@dataclass(frozen=True, slots=True)
class Assumption:
    missing: Literal["year", "date", "time"]
    english: str
    chinese: str


def shown(value: object) -> str:
    """A value from the input, short enough for a message and safe for a terminal."""
    text = "…" if isinstance(value, list | dict) else str(value).strip()
    return "".join(c if c.isprintable() else " " for c in text[:40]) + ("…" if len(text) > 40 else "")
