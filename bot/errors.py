"""The base of every error that is meant for a person to read."""

from pydantic import ValidationError

_UNKNOWN = "no such key here (check its spelling, and what it stands under)"


class UserError(Exception):
    """Bad input or configuration. The message names the cause, and is shown without a traceback."""


class BilingualError(Exception):
    """Its cause is in English for the command line, and in Chinese for the console and the chat."""

    def __init__(self, english: str, chinese: str) -> None:
        super().__init__(english)
        self.english, self.chinese = english, chinese


def explain(error: ValidationError) -> str:
    """Each field at fault and why. The values are left out, since they may be secrets."""
    faults = (
        (fault["loc"], _UNKNOWN if fault["type"] == "extra_forbidden" else fault["msg"]) for fault in error.errors()
    )
    return "; ".join(
        f"{'.'.join(map(str, place))}: {why}".replace("Value error, ", "").removeprefix(": ") for place, why in faults
    )
