"""Prompt templates: text files whose first line is `version: N`."""

import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

_VERSION = re.compile(r"version[:：][ \t]*(\S+)[ \t]*(?:\n|$)", re.IGNORECASE)


class TemplateError(ValueError):
    """A template is missing or cannot be used."""


@dataclass(frozen=True, slots=True)
class Template:
    name: str
    version: str
    text: str


def load(name: str, folder: Path | None = None) -> Template:
    """The template `name`.txt from `folder` if it is there, and otherwise the packaged one.

    An override's version ends in a hash of its text, so stored runs tell edits apart even if nobody raised the number.
    """
    filename = f"{name}.txt"
    if folder is not None and not folder.is_dir():
        raise TemplateError(f"The prompt folder {folder} does not exist.")
    override = folder / filename if folder is not None and (folder / filename).is_file() else None
    source = override or files("prompts") / filename
    try:
        content = source.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise TemplateError(f"Cannot read the prompt {source} as UTF-8 text: {error}") from error
    header = _VERSION.match(content)
    if header is None:
        raise TemplateError(f"The first line of {source} must give its version, as in 'version: 1'.")
    text = content[header.end() :].strip()
    if not text:
        raise TemplateError(f"The prompt {source} has no text after its version.")
    suffix = f"+{hashlib.sha256(text.encode()).hexdigest()[:8]}" if override else ""
    return Template(name, header[1] + suffix, text)
