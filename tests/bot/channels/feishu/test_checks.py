import logging
import tomllib

import pytest

from bot.channels.feishu.checks import check
from bot.channels.feishu.settings import SAMPLE, FeishuSettings
from tests.bot.channels.feishu.support import Bot
from tests.bot.channels.support import queue_post
from tests.fakes.feishu import APP_SECRET, BOT, ENCRYPT_KEY, VERIFICATION_TOKEN, sealed
from tests.fakes.server import Response
from tests.support import wake


def failures(app):
    return {found.subject: found.detail for found in check(app) if not found.ok}


def test_nothing_is_said_of_feishu_until_it_is_set_up(app):
    assert check(app) == []


def test_a_working_app_passes_and_nothing_is_posted(make_app, feishu):
    feishu.socket_url = "ws://127.0.0.1/unused"
    bot = Bot(make_app(**feishu.settings, GUANJIA_FEISHU_LONG_CONNECTION="true"))
    bot.join()

    assert [found.ok for found in check(bot.app)] == [True] * 6
    assert not feishu.sent


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"GUANJIA_FEISHU_APP_SECRET": "wrong"}, "凭证与基础信息"),
        ({"GUANJIA_FEISHU_APP_SECRET": ""}, "set both"),
        ({"GUANJIA_FEISHU_APP_SECRET": "", "GUANJIA_FEISHU_APP_ID": ""}, "not answer or post"),
        ({"GUANJIA_FEISHU_VERIFICATION_TOKEN": ""}, "needs feishu_verification_token"),
        ({"GUANJIA_FEISHU_BASE_URL": "open.feishu.cn"}, "feishu_base_url"),
    ],
)
def test_a_wrong_setting_is_named_with_the_next_step(make_app, feishu, changes, advice):
    (detail,) = failures(make_app(**feishu.settings | changes)).values()

    assert advice in detail


def test_a_missing_scope_is_named(bot, feishu):
    bot.join()
    feishu.failing["history"] = [99991672]

    assert list(failures(bot.app)) == ["Feishu history (im:message.group_msg)"]


def test_the_sample_names_only_real_settings():
    lines = [line.removeprefix("# ") for line in SAMPLE.splitlines() if " = " in line]

    assert set() < set(tomllib.loads("\n".join(lines))) <= set(FeishuSettings.model_fields)


def test_no_secret_reaches_the_log_an_error_or_the_database(bot, feishu, clock, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    echo = Response({"code": 10014, "msg": f"bad secret {APP_SECRET}"})
    feishu.failing |= {
        "token": [echo],
        "members": [Response(APP_SECRET, 502)],
        "reply": ["lost"],
        "hook": ["lost", 19021],
    }
    queue_post(bot.app, "开会了", feishu.robot("robot-key-1", "SECrobot"))
    bot.deliver(feishu.say("ou_zhou", "@_user_1 待办", at=[BOT]))
    refusal = bot.http.post("/feishu/events", **sealed(feishu.say("ou_zhou", "早", chat="oc_2", message_id="?"))).text
    for _ in range(3):
        wake(bot.app)
        clock.advance(minutes=1)

    assert len(bot.errors()) == 2
    shown = f"{caplog.text} {refusal} {bot.errors()} {bot.problems()} {check(bot.app)}"
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("guanjia.db*"))
    secrets = [APP_SECRET, ENCRYPT_KEY, VERIFICATION_TOKEN, *feishu.tokens]
    assert not [secret for secret in [*secrets, "robot-key-1", "SECrobot"] if secret in shown]
    assert not [secret for secret in secrets if secret.encode() in stored]
