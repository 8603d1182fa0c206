"""Settings files as people save and type them."""

from pathlib import Path

import pytest

from bot.errors import UserError
from bot.files import read_toml
from bot.model import ModelSettings
from bot.settings import Settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("name", [".env", "guanjia.toml"])
def test_a_file_reads_the_same_however_it_was_saved(name, line_end, encoding):
    lines = ['GUANJIA_BOT_NAME="小管家"', "# 模型的密钥", 'OPENAI_API_KEY="sk-1"', ""]
    Path(name).write_bytes(line_end.join(lines).encode(encoding))

    assert Settings.load().bot_name == "小管家"
    assert ModelSettings.load().openai_api_key.get_secret_value() == "sk-1"


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("guanjia.toml", 'api_token = " 123456\\n"'),
        ("guanjia.toml", "api_token = 123456"),
        ("guanjia.toml", '\xa0api_token\xa0=\xa0"123456"'),
        (".env", "GUANJIA_API_TOKEN=“123456”"),
        (".env", "export GUANJIA_API_TOKEN = '123456 ' # 令牌"),
    ],
)
def test_a_key_is_read_as_it_was_meant(name, line):
    Path(name).write_text(line)
    assert Settings.load().api_token.get_secret_value() == "123456"


def test_a_blank_value_is_unset(monkeypatch):
    Path("guanjia.toml").write_text('model = " "\nopenai_base_url = ""\nmodel_timeout = ""')
    monkeypatch.setenv("GUANJIA_API_TOKEN", "\r")

    assert ModelSettings.load() == ModelSettings.model_construct()
    assert Settings.load().api_token is None


def test_a_list_in_dotenv_is_json():
    Path(".env").write_text("""GUANJIA_ALERTS='[{"kind": "wecom-app", "target": "zhou"}]'""")
    assert [place.target for place in Settings.load().alerts] == ["zhou"]


@pytest.mark.parametrize(
    "line",
    ["GUANJIA_API_TOKEN＝s3cret", "OPENAI_API_KEY: s3cret", 'GUANJIA_API_TOKEN="s3cret', "set OPENAI_API_KEY=s3cret"],
)
def test_a_line_of_dotenv_that_would_be_skipped_is_named_without_its_value(line):
    Path(".env").write_text(f"GUANJIA_BOT_NAME=小管家\n\n{line}\n")
    with pytest.raises(UserError, match="line 3: write NAME=value") as caught:
        Settings.load()
    assert "s3cret" not in str(caught.value)


def test_another_programs_lines_and_comments_in_dotenv_are_left_alone():
    Path(".env").write_text("OTHER: 1\nPASSED_ON\nOPENAI_API_KEY\n# GUANJIA_MODEL: x\nGUANJIA_BOT_NAME=小管家\n")
    assert Settings.load().bot_name == "小管家"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("key = “s3cret”", 'Type " instead of “'),
        ('key ＝ "s3cret"', "Type = instead of ＝"),
        ('keys = ["a"，"s3cret"]', "Type , instead of ，"),
        ('keys = ["a"、"s3cret"]', "Type , instead of 、"),
        ("【schedule】", "Type [ instead of 【"),
        ('\u3000key = "s3cret"', "full-width space"),
        ('folder = "C:\\Users\\s3cret"', "Write a Windows path with /"),
        ("```toml", "Remove the lines of ```"),
        ("key = s3cret", "between two straight quotes"),
        ('key = "s3cret”', "between two straight quotes"),
    ],
)
def test_a_slip_in_toml_gets_its_line_and_its_remedy_without_the_value(line, advice):
    Path("a.toml").write_text(f'name = "“华东”，销售群"\n{line}\n')
    with pytest.raises(UserError, match="line 2") as caught:
        read_toml(Path("a.toml"))
    assert advice in str(caught.value)
    assert "s3cret" not in str(caught.value)
