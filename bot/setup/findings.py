"""One line of the doctor's report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warn", "FAIL"]
    subject: str
    detail: str
    """Unless all is well: the cause, then the next step."""


def did_you_mean(name: str, known: Iterable[str], otherwise: str, spelled: Callable[[str], str] = str) -> str:
    nearest = get_close_matches(name, list(known), n=1)
    return f"Did you mean {spelled(nearest[0])}?" if nearest else otherwise
