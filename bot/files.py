"""Reading the settings files that people write."""

import io
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from bot.errors import UserError
from bot.text import encoding_of

MAX_BYTES = 1_000_000
# What a Chinese keyboard gives for TOML's punctuation, besides its full-width forms.
_LOOK_ALIKES = str.maketrans("“”‘’「」【】、", '""""""[],')


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{path} is larger than {MAX_BYTES:,} bytes")
        return io.TextIOWrapper(io.BytesIO(data), encoding_of(io.BytesIO(data))).read().removeprefix("\ufeff")
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8") from None


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path).replace("\xa0", " ")  # web pages keep their indents with no-break spaces
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}{_advice(text, str(error))}") from None


def _advice(text: str, fault: str) -> str:
    """The likely slip. The line itself is not shown, since it may hold a key."""
    if not (place := re.search(r"at line (\d+), column (\d+)", fault)):
        return ""
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    typed = line[column : column + 1]
    meant = unicodedata.normalize("NFKC", typed).translate(_LOOK_ALIKES)
    if meant != typed and meant.isascii():
        if typed.isspace():
            return ". That is a full-width space: type an ordinary one."
        return f". Type {meant} instead of {typed}, with the English keyboard."
    if "\\" in line:
        return ". Write a Windows path with / instead of \\."
    if line.startswith("```"):
        return ". Remove the lines of ```."
    if fault.startswith(("Invalid value", "Illegal character")):
        return '. Text goes between two straight quotes, "like this".'
    return ""
