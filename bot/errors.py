"""The base of every error that is meant for a person to read."""

from pydantic import ValidationError


class UserError(Exception):
    """Bad input or configuration. The message names the cause, and is shown without a traceback."""


def explain(error: ValidationError) -> str:
    """Each field at fault and why. The values are left out, since they may be secrets."""
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".replace("Value error, ", "").removeprefix(": ")
        for fault in error.errors()
    )
