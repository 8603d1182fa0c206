import logging
import re
import tomllib

import pytest

from bot import health
from bot.channels.wecom.archive import rooms
from bot.channels.wecom.checks import checks
from bot.channels.wecom.settings import SAMPLE, WeComSettings, settings
from storage import runs
from storage.tables.work import State
from tests.bot.channels.wecom.support import caller, connected, jobs_in, post, read_all, texts, told
from tests.fakes.server import Response
from tests.fakes.wecom import AES_KEY, APP_SECRET, ARCHIVE_SECRET, CALLBACK_ENV, CHAT, TOKEN, message
from tests.fakes.wecom_socket import BOT_SECRET
from tests.support import eventually, make_group, wake


@pytest.fixture
def everything(archive, wecom, socket):
    return CALLBACK_ENV | archive.env | wecom.app_env | socket.env


def faults(app):
    return [check.detail for check in checks(app) if not check.ok]


def test_nothing_is_checked_that_is_not_configured(app):
    assert checks(app) == []


def test_a_sound_set_up_passes_and_nothing_is_posted(make_app, everything, archive, wecom, socket):
    app = make_app(**everything)
    make_group(app, destinations=[wecom.destination(), {"kind": "wecom-app", "target": "zhou.lan"}])
    archive.say("zhou.lan", "早")

    assert [check.ok for check in checks(app)] == [True] * 6
    assert not (wecom.posts or wecom.private or socket.posts)


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("APP_SECRET", "wrong", "40001: the Secret is wrong. Copy"),
        ("AGENT_ID", "7", "40056"),
        ("BOT_SECRET", "wrong", "853000"),
        ("ARCHIVE_SECRET", "wrong", "40001"),
        ("ARCHIVE_LIBRARY", "missing.so", "Cannot load the archive library"),
        ("ARCHIVE_KEYS", "missing", "Cannot read the archive's keys"),
        ("ARCHIVE_KEYS", ".", "has no private key"),
        ("BOT_AES_KEY", "short-key", "wecom_bot_aes_key: an EncodingAESKey is 43"),
        ("BOT_AES_KEY", "", "GUANJIA_WECOM_BOT_TOKEN needs GUANJIA_WECOM_BOT_AES_KEY"),
        ("CORP_ID", "", "needs GUANJIA_WECOM_CORP_ID"),
    ],
)
def test_each_wrong_setting_is_named(make_app, everything, name, value, words):
    (fault,) = faults(make_app(**everything | {f"GUANJIA_WECOM_{name}": value}))
    assert words in fault and "short-key" not in fault


def test_an_untrusted_address_and_a_removed_webhook_come_with_the_next_step(make_app, wecom):
    app = make_app(**wecom.app_env)
    make_group(app, destinations=[wecom.destination()])
    wecom.failing |= {"agent/get": 60020, "k1": 93000}

    untrusted, removed = faults(app)
    assert "203.0.113.7" in untrusted and "企业可信IP" in untrusted and "消息推送" in removed


def test_a_wrong_clock_shows_in_the_callbacks_check(make_app):
    app = make_app(**CALLBACK_ENV)
    caller(app).post(message("@群聊管家 在吗"), age=3600)
    assert ["clock is wrong" in fault for fault in faults(app)] == [True]


def test_the_sample_names_real_settings_and_pasted_values_are_trimmed(make_app, tmp_path):
    sample = re.sub(r"(?m)^# (?=wecom_)", "", SAMPLE)
    assert set(tomllib.loads(sample)) < set(WeComSettings.model_fields)
    filled = sample.replace('bot_token = ""', "bot_token = 123456").replace(
        'bot_aes_key = ""', f'bot_aes_key = " {AES_KEY} "'
    )
    (tmp_path / "guanjia.toml").write_text(filled)

    config = settings(make_app())
    assert (config.wecom_bot_token.get_secret_value(), config.wecom_bot_aes_key.get_secret_value()) == (
        "123456",
        AES_KEY,
    )


@pytest.mark.parametrize("failure", [40014, 60020, Response("bad gateway", 502)])
def test_no_secret_reaches_a_log_an_error_or_a_run(
    make_reader, everything, archive, wecom, socket, caplog, capfd, failure
):
    caplog.set_level(logging.DEBUG)
    app, reader = make_reader(**everything)
    make_group(app, CHAT, destinations=[wecom.destination("webhook-key-Xy93")])
    rooms.enable(app, CHAT)
    archive.say("zhou.lan", "@马骁 周五前把报价单发给客户")
    read_all(reader)
    wecom.failing = dict.fromkeys(["webhook-key-Xy93", "aibot/response", "message/send", "agent/get"], failure)
    caller(app).deliver(wecom.message("@群聊管家 报价单的进度"))
    caller(app).post(message("@群聊管家 在吗"), token="other")
    post(app, "p", "提醒", {"kind": "wecom-app", "target": "lin.xiao"})
    with connected(app):
        eventually(lambda: socket.subscriptions)
        socket.deliver(message("@群聊管家 我的待办", "zhou.lan"))
        eventually(lambda: len(texts(app)) == 2)
        socket.displace()
        eventually(lambda: told(app))
    wake(app, "2026-06-01 08:01")
    wake(app, "2026-06-01 18:00")

    with app.db.read() as session:
        stored = [run.model_dump() for run in runs.latest(session)]
    errors = [job.error for state in State for job in jobs_in(app, state) if job.error]
    shown = str([caplog.text, capfd.readouterr(), stored, errors, told(app), health.statuses(app), checks(app)])
    assert stored and errors
    secrets = [TOKEN, AES_KEY, APP_SECRET, ARCHIVE_SECRET, BOT_SECRET, "webhook-key", "access-token", "reply-code"]
    assert [secret for secret in secrets if secret in shown + repr(settings(app))] == []
