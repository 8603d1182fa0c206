"""Checking the settings of every subject, and finding names that none of them reads."""

import os
from collections.abc import Iterator
from importlib import import_module

from bot.errors import UserError
from bot.files import read_toml
from bot.service.features import features
from bot.settings import DOTENV_FILE, SETTINGS_FILE, BaseConfig, dotenv_variables
from bot.setup.findings import Finding, did_you_mean

PREFIX = "GUANJIA_"


def declared() -> list[type[BaseConfig]]:
    """Each subject's settings, which exist once its module is loaded."""
    features()
    import_module("bot.service.background")
    return BaseConfig.__subclasses__()


def variables() -> dict[str, str]:
    """By key in the settings file, the environment variable of each setting."""
    return {
        name: (name if field.validation_alias else PREFIX + name).upper()
        for settings in declared()
        for name, field in settings.model_fields.items()
    }


def check_settings() -> Iterator[Finding]:
    faults: dict[str, None] = {}  # an unreadable file is the same fault for every subject
    for settings in declared():
        try:
            settings.load()
        except UserError as error:
            faults[str(error)] = None
    yield from (
        Finding("FAIL", "Settings", f"{fault.rstrip('.')}. Correct that, then run this again.") for fault in faults
    )
    if not faults:
        files = [str(path) for path in (DOTENV_FILE, SETTINGS_FILE) if path.is_file()]
        yield Finding("ok", "Settings", f"read from {', then '.join(['the environment', *files])}")
    yield from _unknown_keys()
    yield from _unknown_variables()


def _unknown_keys() -> Iterator[Finding]:
    try:
        written = read_toml(SETTINGS_FILE)
    except UserError:  # there is none, or its fault has been reported
        return
    known = variables()
    for key, value in written.items():
        if (name := key.lower().removeprefix(PREFIX.lower())) not in known:
            advice = (
                "Settings stand under no [heading], and a group's go in its own file."
                if isinstance(value, dict)
                else did_you_mean(name, known, "Remove it.")
            )
            yield Finding("warn", "Settings", f"{SETTINGS_FILE} has {key}, which is no setting. {advice}")


def _unknown_variables() -> Iterator[Finding]:
    try:
        names = {*os.environ, *dotenv_variables()}
    except UserError:  # its fault has been reported
        names = set(os.environ)
    known = variables()
    for name in sorted(names):
        if name.upper().startswith(PREFIX) and name.upper() not in known.values():
            # Without the prefix, which every name shares, and which would make any two look alike.
            nearest = did_you_mean(name[len(PREFIX) :].lower(), known, "Unset it.", known.__getitem__)
            yield Finding("warn", "Settings", f"The variable {name} is no setting. {nearest}")
