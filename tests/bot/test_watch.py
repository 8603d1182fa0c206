from datetime import date

import pytest

from bot import groups, health, intake
from bot.delivery import alerts
from rules import silence
from rules.messages import Incoming
from storage import groups as stored_groups
from storage.arrivals import Source
from tests.support import ON_BOTH, local, make_group, say, wake

FULL, MENTIONS = Source("full", "chat"), Source("bot", "chat", partial=True)
QUIET = {"schedule": {"enabled": False}}


def talk(app, days, group="g", source=FULL):
    for day in days:
        say(app, f"2026-06-{day:02} 10:00", "周岚", f"早上好{day}", group=group, source=source)


@pytest.fixture
def told(app, webhook):
    make_group(app, alerts=[webhook.destination("admin")], **QUIET)
    return webhook.posts["admin"]


@ON_BOTH
def test_a_working_day_without_a_word_from_an_active_group_is_reported(app, told):
    talk(app, [1, 2, 3])
    wake(app, "2026-06-04 17:50")
    assert not told

    wake(app, "2026-06-04 18:00")
    wake(app, "2026-06-05 00:10")
    assert told == [
        "**群聊管家提醒 · 华东销售群**\n"
        "这个群平时比较活跃，但 6月3日 10:00 之后已经1个工作日没有收到任何消息。\n"
        "如果群里其实有人发言，这段时间的纪要和待办会有遗漏。请运行 guanjia doctor 检查消息来源。"
    ]


def test_one_silence_is_reported_on_three_days_and_a_new_one_afresh(app, told):
    talk(app, [1, 2, 3])
    for day in range(4, 15):
        wake(app, f"2026-06-{day:02} 18:00")
    assert len(told) == 3

    talk(app, [22, 23, 24])
    wake(app, "2026-06-25 18:00")
    assert len(told) == 4


def test_weekends_and_holidays_are_no_silence():
    assert silence.silent_workdays(date(2026, 6, 5), local("2026-06-08 17:00")) == 0
    assert silence.silent_workdays(date(2026, 6, 18), local("2026-06-21 20:00")) == 0  # 端午
    assert silence.silent_workdays(date(2026, 6, 18), local("2026-06-22 18:00")) == 1


def test_a_group_that_often_skips_a_day_may_skip_one(app, told):
    talk(app, [1, 3, 5, 9])
    wake(app, "2026-06-10 18:00")
    assert not told

    wake(app, "2026-06-11 18:00")
    assert "2个工作日" in told[0]


def test_mentions_that_still_arrive_show_that_the_full_source_has_lapsed(app, told):
    talk(app, [1, 3, 5, 9])
    talk(app, [10], source=MENTIONS)
    wake(app, "2026-06-10 18:00")

    assert "只有@我的消息还能收到" in told[0]


def test_groups_that_are_rarely_active_partial_paused_or_imported_are_left_alone(app):
    app.clock.set("2026-06-03 20:00")
    for name in ("rare", "partial", "paused", "imported"):
        make_group(app, name, **QUIET)
    talk(app, [2, 3], "rare")
    talk(app, [1, 2, 3], "partial", MENTIONS)
    talk(app, [1, 2, 3], "paused")
    with app.db.write() as session:
        stored_groups.change(session, "paused", paused=True)
    history = [Incoming(local(f"2026-06-0{day} 10:00"), "周岚", "早", f"m{day}") for day in (1, 2, 3)]
    intake.import_messages(app, groups.load(app, "imported"), history)
    wake(app, "2026-06-04 18:00")

    assert alerts.recent(app) == []


def test_many_groups_that_fall_silent_together_share_one_alert(app):
    for number in range(8):
        talk(app, [1, 2, 3], f"g{number}")
    wake(app, "2026-06-04 18:00")

    (alert,) = alerts.recent(app)
    assert "等8个平时活跃的群" in alert.text


def test_a_channel_that_stays_bad_is_reported_once_and_one_that_recovers_is_not(app):
    for minute in ("00", "15", "30", "45"):
        app.clock.set(f"2026-06-01 09:{minute}")
        health.note(app, "存档", "密钥不对")
        health.note(app, "长连接")
        health.note(app, "长连接", "连接断开")
        wake(app)

    (alert,) = alerts.recent(app)
    assert alert.text.startswith("存档已经异常30分钟")
    assert "密钥不对" in alert.text
