from pathlib import Path

import pytest

from bot.service.features import Check, Feature
from bot.setup import doctor
from tests.fakes.model import KEY, FakeModel, error
from tests.support import ON_BOTH, guanjia, make_group, say, wake


def found(level, subject=None, *, send_test=False):
    findings = doctor.examine(send_test=send_test)
    return [one.detail for one in findings if one.level == level and subject in (None, one.subject)]


def test_a_fresh_installation_is_healthy():
    guanjia("init")
    result = guanjia("doctor")

    assert result.returncode == 0
    assert result.stdout.endswith("Failures: 0. Warnings: 0.\n")


def test_having_no_channel_is_said_until_one_is_set_up(monkeypatch):
    assert found("ok", "Channels")[0].startswith("none is set up")
    monkeypatch.setenv("GUANJIA_FEISHU_VERIFICATION_TOKEN", "token")
    assert found("ok", "Channels") == []


def test_a_broken_database_fails_and_hides_nothing_else():
    Path("guanjia.db").write_text("not a database " * 100)
    with FakeModel(error(401, f"Incorrect API key provided: {KEY}", "invalid_api_key")) as model:
        result = guanjia("doctor", env=model.env | {"GUANJIA_PROMPT_FOLDER": "missing"})

    assert result.returncode == 1
    failed = [line.split()[1] for line in result.stdout.splitlines() if line.startswith("FAIL")]
    assert failed == ["Database:", "Model:", "Prompts:"]
    assert "GUANJIA_DATABASE_URL" in result.stdout
    assert KEY not in result.stdout + result.stderr


def test_misspelt_names_get_the_nearest_known_one(monkeypatch):
    Path("guanjia.toml").write_text('timezon = "Asia/Tokyo"\nGUANJIA_BOT_NAME = "小管"\n[schedule]\ntime = "18:00"')
    Path(".env").write_text("GUANJIA_OPENAI_API_KEY=sk-secret")
    monkeypatch.setenv("GUANJIA_MODLE", "x")

    assert found("warn", "Settings") == [
        "guanjia.toml has timezon, which is no setting. Did you mean timezone?",
        "guanjia.toml has schedule, which is no setting. "
        "Settings stand under no [heading], and a group's go in its own file.",
        "The variable GUANJIA_MODLE is no setting. Did you mean GUANJIA_MODEL?",
        "The variable GUANJIA_OPENAI_API_KEY is no setting. Did you mean OPENAI_API_KEY?",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('timezone = "Mars/Base"', "not a time zone"),
        ("model = ", "not valid TOML"),
        ("send_workers = 0", "send_workers"),
    ],
)
def test_a_bad_setting_is_named_once(content, cause):
    Path("guanjia.toml").write_text(content)

    (fault,) = found("FAIL", "Settings")
    assert cause in fault


def test_the_model_gets_one_call_and_only_when_it_is_named(monkeypatch):
    with FakeModel() as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        assert found("ok", "Model")[0].startswith("fake-model answered")
        monkeypatch.delenv("GUANJIA_MODEL")
        assert "GUANJIA_MODEL" in found("warn", "Model")[0]

    assert model.prompts == ["ping"]


@ON_BOTH
def test_nothing_is_posted_unless_asked_and_then_once_a_place(app, webhook):
    make_group(app, "a", destinations=[webhook.destination("k1")], alerts=[webhook.destination("admin")])
    make_group(app, "b", destinations=[webhook.destination("k2")], alerts=[webhook.destination("admin")])

    assert found("FAIL") == []
    assert not webhook.posts

    webhook.failing["k2"] = 93000
    (fault,) = found("FAIL", "Group b", send_test=True)
    assert "93000" in fault
    assert "key=" not in fault
    assert (len(webhook.posts["k1"]), len(webhook.posts["admin"])) == (1, 1)


def test_a_group_with_nowhere_to_post_and_nobody_to_alert_is_warned_of(app):
    make_group(app)

    assert [detail.split()[:4] for detail in found("warn")] == [
        ["It", "has", "no", "destination,"],
        ["Trouble", "shows", "only", "in"],
    ]


def test_a_post_that_was_set_aside_fails_with_the_way_to_retry_it(app, webhook):
    make_group(app, destinations=[webhook.destination()], reminders={"enabled": False})
    webhook.failing["k1"] = 93000
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户")
    wake(app, "2026-06-01 18:00:01")

    (fault,) = found("FAIL", "Jobs")
    assert "guanjia jobs retry" in fault


def test_a_check_that_crashes_does_not_stop_the_next(monkeypatch):
    def crash(_):
        raise RuntimeError("https://host/?key=secret")

    feature = Feature(checks=[crash, lambda _: [Check("Channel", False, "The secret is wrong. Copy it again.")]])
    monkeypatch.setattr(doctor, "features", lambda: [feature])

    assert found("FAIL") == [
        "The check stopped with RuntimeError. Please report this as a bug.",
        "The secret is wrong. Copy it again.",
    ]
