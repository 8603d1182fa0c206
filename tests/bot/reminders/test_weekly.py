import pytest

from rules.own import is_own_post
from tests.bot.commands.support import tell
from tests.support import ON_BOTH, say, wake

QUIET = {"schedule": {}, "reminders": {"enabled": False}}


def titles(webhook, key="k1"):
    return [post.splitlines()[0].strip("*").partition(" · ")[2] for post in webhook.posts[key]]


def run_until(app, moment):
    wake(app, moment)
    for _ in range(2):
        app.clock.advance(minutes=1)
        wake(app)


def test_the_report_shows_finished_slipped_overdue_and_stalled_work(app, configure):
    configure()
    for text in (
        "小马下周二前发报价单",
        "小马下周三前寄合同",
        "林晓下周四前搭环境",
        "林晓整理案例集",
        "林晓月底前交总结",
    ):
        tell(app, "周岚", f"记一下 {text}")
    tell(app, "周岚", "完成 1", at="2026-06-09 10:00")
    tell(app, "马骁", "2 改到6月17日")

    report = tell(app, "林晓", "发一下周报", at="2026-06-12 17:00")
    assert report == (
        "华东销售群 · 6月8日–6月12日 周报\n新增0项，完成1项，还有4项进行中。\n\n"
        "已完成\n· #1 马骁 发报价单（周岚报告完成）\n\n"
        "已延期\n· #2 马骁 寄合同 · 6月17日 · 原定6月10日\n\n"
        "已逾期\n· #3 林晓 搭环境 · 6月11日（原话“下周四前”） · 已逾期1天\n\n"
        "未收到更新\n· #4 林晓 整理案例集 · 11天没有动静"
    )
    assert is_own_post(report)
    assert tell(app, "林晓", "上周周报") == "华东销售群 · 6月1日–6月5日 周报\n新增5项，完成0项，还有5项进行中。"


@ON_BOTH
def test_it_follows_the_minutes_on_the_last_working_day(app, configure, webhook):
    app.clock.set("2026-06-18 08:00")
    configure(**QUIET)
    say(app, "2026-06-18 10:00", "周岚", "@马骁 今天下午3点前把报价单发给客户")
    for moment in ("2026-06-18 17:57", "2026-06-18 18:00:01", "2026-06-19 18:00:01"):
        run_until(app, moment)

    assert titles(webhook) == ["6月18日 周四 纪要", "6月15日–6月18日 周报"]


@pytest.mark.parametrize(("report", "expected"), [(True, ["6月1日–6月5日 周报"]), (False, [])])
def test_a_missed_report_is_made_up_once_unless_it_is_switched_off(app, configure, webhook, report, expected):
    configure(schedule={}, reminders={"enabled": False, "weekly_report": report})
    tell(app, "周岚", "记一下 小马周三前发报价单")
    run_until(app, "2026-06-08 08:00")
    run_until(app, "2026-06-08 18:01")

    assert [title for title in titles(webhook) if "周报" in title] == expected


def test_a_week_with_nothing_to_show_gets_no_report(app, configure, webhook):
    configure(**QUIET)
    run_until(app, "2026-06-05 18:01")
    assert not webhook.posts


def test_where_minutes_are_reviewed_the_report_goes_to_the_reviewer_alone(app, configure, webhook):
    configure(**QUIET, review={"destinations": [webhook.destination("boss")]})
    tell(app, "周岚", "记一下 小马周三前发报价单")
    run_until(app, "2026-06-05 18:01")

    assert titles(webhook, "boss")[-1] == "6月1日–6月5日 周报"
    assert not webhook.posts["k1"]
