import pytest

from bot.errors import UserError
from bot.groups.config import read_config
from bot.model import ModelSettings
from bot.settings import Settings
from tests.support import make_group

TOML = 'name = "华东销售群"\n[schedule]\ntime = "9:30"\n[[members]]\nname = "马骁"\naliases = "小马"\nid = 1024\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "group.toml").write_bytes(TOML.replace("\n", "\r\n").encode(encoding))
    assert read_config(tmp_path / "group.toml").stored() == {
        "name": "华东销售群",
        "members": [{"name": "马骁", "aliases": ["小马"], "id": ["1024"]}],
        "schedule": {"time": "09:30:00"},
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name = 华东", "not valid TOML"),
        ('timezone = "北京"', "timezone: '北京' is not a time zone"),
        ("[schedule]\ntime = 18", "schedule.time: write a time of day"),
        ('glosary = ["合同"]', "glosary: no such key here"),
        ('admins = ["路人"]', "admins names 路人"),
        ("[[members]]\ndepartment = 'x'", "members.0.name"),
        ("a = " + "[" * 5000, "not valid TOML"),
    ],
    ids=range(7),
)
def test_a_fault_is_named(tmp_path, text, cause):
    (tmp_path / "group.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        read_config(tmp_path / "group.toml")


@pytest.mark.parametrize("kind", ["wecom-webhook", "pigeon"])
def test_a_destination_that_cannot_work_is_refused_without_showing_its_key(app, kind):
    with pytest.raises(UserError, match=kind) as caught:
        make_group(app, destinations=[{"kind": kind, "target": "ftp://the-key"}])
    assert "the-key" not in str(caught.value)


def test_the_environment_outranks_dotenv_which_outranks_the_file(tmp_path, monkeypatch):
    (tmp_path / "guanjia.toml").write_text(
        'bot_name = "甲"\nGUANJIA_MODEL = "a"\ntimezone = "UTC"\nopenai_base_url = "u"'
    )
    (tmp_path / ".env").write_text("GUANJIA_BOT_NAME=乙\nGUANJIA_MODEL=b\n", encoding="utf-8-sig")
    monkeypatch.setenv("GUANJIA_MODEL", "c")
    settings, model = Settings.load(), ModelSettings.load()
    assert (settings.timezone, settings.bot_name, model.model, model.openai_base_url) == ("UTC", "乙", "c", "u")


def test_an_id_with_a_misspelt_platform_is_refused_and_the_platforms_are_named(app):
    with pytest.raises(UserError, match=r"'feisu:ou_ma'.*dingtalk, feishu, wecom"):
        make_group(app, members=[{"name": "马骁", "id": "feisu:ou_ma"}])


def test_a_bare_id_cannot_be_another_members_on_one_platform(app):
    with pytest.raises(ValueError, match="same id"):
        make_group(app, members=[{"name": "马骁", "id": "u1"}, {"name": "林晓", "id": "wecom:u1"}])
