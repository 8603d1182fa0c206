import re
import stat
import tomllib
from pathlib import Path
from typing import get_args

from pydantic import BaseModel, TypeAdapter

from bot.groups.config import GroupConfig, parse_config, read_config
from bot.settings import Settings
from bot.setup.samples import group_sample, settings_sample
from bot.setup.settings import declared, variables
from tests.support import guanjia


def uncommented(text):
    return tomllib.loads(re.sub(r"^# (?=\w+ = |\[)", "", text, flags=re.MULTILINE))


def test_init_writes_private_files_that_work_as_they_are_and_never_overwrites():
    assert "guanjia doctor" in guanjia("init").stdout
    assert len(Settings.load().api_token.get_secret_value()) >= 32
    assert read_config(Path("group.toml")) == GroupConfig()
    assert {stat.S_IMODE(Path(name).stat().st_mode) for name in ("guanjia.toml", "group.toml")} == {0o600}

    Path("guanjia.toml").write_text("# mine")
    Path("group.toml").unlink()
    again = guanjia("init")
    assert (again.returncode, again.stdout.splitlines()[1]) == (0, "Wrote group.toml")
    assert Path("guanjia.toml").read_text() == "# mine"


def test_each_installation_gets_its_own_token():
    assert tomllib.loads(settings_sample())["api_token"] != tomllib.loads(settings_sample())["api_token"]


def test_every_commented_setting_is_a_valid_one():
    values = uncommented(settings_sample())
    fields = {name: field for settings in declared() for name, field in settings.model_fields.items()}

    assert values.keys() <= variables().keys()
    assert Settings.model_fields.keys() | {"model", "openai_api_key", "answer_timeout"} <= values.keys()
    for name, value in values.items():
        if value != "":  # which means unset
            TypeAdapter(fields[name].rebuild_annotation()).validate_python(value)


def test_the_group_file_is_valid_uncommented_and_covers_every_setting():
    values = uncommented(group_sample())
    parse_config(values, "the sample")

    assert values.keys() == GroupConfig.model_fields.keys()
    for name, field in GroupConfig.model_fields.items():
        for model in (field.annotation, *get_args(field.annotation)):
            if isinstance(model, type) and issubclass(model, BaseModel) and name != "alerts":
                section = values[name][0] if isinstance(values[name], list) else values[name]
                assert section.keys() == model.model_fields.keys()
