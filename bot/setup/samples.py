"""The commented files that `guanjia init` writes."""

import os
import secrets
from importlib.resources import files
from pathlib import Path
from string import Template
from textwrap import wrap

from bot.errors import UserError
from bot.service.features import features


def settings_sample() -> str:
    core = _filled("settings.sample", api_token=secrets.token_urlsafe(32))
    parts = (core, *(feature.settings_sample for feature in features()))
    return "\n\n".join(part.strip() for part in parts if part.strip()) + "\n"


def group_sample() -> str:
    return _filled("group.sample")


def _filled(name: str, **values: str) -> str:
    kinds = [kind for feature in features() for kind, sender in feature.senders.items() if sender.title]
    example = next(kind for kind in kinds if "webhook" in kind)
    template = Template((files("bot.setup") / name).read_text(encoding="utf-8"))
    return template.substitute(values, kind=example, kinds="\n# ".join(wrap(", ".join(kinds), break_on_hyphens=False)))


def create(path: Path, text: str) -> bool:
    """Write a file that only its owner can read. False if there is one already."""
    try:
        with open(path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}") from None
    return True
