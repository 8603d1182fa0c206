from bot import groups
from storage import jobs
from storage.tables.work import State
from tests.support import ON_BOTH, make_group, say, wake


def assign(app, day, task="报价单", group="g", at="10:00"):
    say(app, f"{day} {at}", "周岚", f"@马骁 周五前把{task}发给客户", group=group)


def titles(webhook, key="k1"):
    return [post.splitlines()[0].strip("*") for post in webhook.posts[key]]


@ON_BOTH
def test_the_group_reads_its_minutes_at_the_set_time(app, webhook):
    make_group(app, destinations=[webhook.destination()])
    assign(app, "2026-06-01")
    say(app, "2026-06-01 10:02", "马骁", "收到")

    wake(app, "2026-06-01 17:59:59")
    assert not webhook.posts
    wake(app, "2026-06-01 18:00:01")
    wake(app, "2026-06-01 18:00:06")

    assert webhook.posts["k1"] == [
        "**华东销售群 · 6月1日 周一 纪要**\n"
        "基于 6月1日 10:00–10:02 的 2 条群聊记录（规则模式）\n\n"
        "**待办**\n"
        "【新增】#1 把报价单发给客户 <@ma.xiao>\n"
        "\u3000负责人：马骁（销售）；期限：周五前（6月5日）"
    ]


def test_three_late_evenings_give_three_rightly_dated_posts(app, webhook):
    make_group(app, destinations=[webhook.destination()], schedule={"time": "23:00"})
    for day, task in (("2026-06-01", "报价单"), ("2026-06-02", "样品清单"), ("2026-06-03", "验收报告")):
        assign(app, day, task)
        wake(app, f"{day} 22:59:59.900")
        wake(app, f"{day} 23:00:01")

    assert titles(webhook) == [f"华东销售群 · 6月{day} 纪要" for day in ("1日 周一", "2日 周二", "3日 周三")]


def test_a_moved_and_then_disabled_schedule_posts_at_neither_time(app, webhook):
    place = [webhook.destination()]
    make_group(app, destinations=place)
    assign(app, "2026-06-01")
    make_group(app, destinations=place, schedule={"time": "18:30"})
    wake(app, "2026-06-01 18:00:01")
    make_group(app, destinations=place, schedule={"time": "18:30", "enabled": False})
    wake(app, "2026-06-01 18:30:01")

    assert not webhook.posts


def test_moving_the_time_after_the_post_gives_no_second_post_that_day(app, webhook):
    make_group(app, destinations=[webhook.destination()])
    assign(app, "2026-06-01")
    wake(app, "2026-06-01 18:00")
    assign(app, "2026-06-01", "样品清单", at="18:10")
    make_group(app, destinations=[webhook.destination()], schedule={"time": "18:30"})
    wake(app, "2026-06-01 18:31")
    assert len(webhook.posts["k1"]) == 1

    wake(app, "2026-06-02 18:31")
    assert "样品清单" in webhook.posts["k1"][1]


@ON_BOTH
def test_a_post_missed_during_downtime_goes_out_late_and_once(make_app, webhook):
    before = make_app()
    make_group(before, destinations=[webhook.destination()])
    assign(before, "2026-06-01")
    wake(before, "2026-06-01 17:55")

    for moment in ("2026-06-01 18:20", "2026-06-01 18:21"):
        wake(make_app(), moment)

    assert titles(webhook) == ["华东销售群 · 6月1日 周一 纪要"]


def test_several_missed_days_make_one_post(app, webhook):
    make_group(app, destinations=[webhook.destination()])
    assign(app, "2026-06-01")
    assign(app, "2026-06-02", "样品清单")
    wake(app, "2026-06-04 09:00")

    (post,) = webhook.posts["k1"]
    assert "报价单" in post
    assert "样品清单" in post


def test_the_weekend_is_covered_on_monday_and_a_swapped_workday_has_a_post(app, webhook):
    app.clock.set("2026-09-12 08:00")
    make_group(app, destinations=[webhook.destination()])
    assign(app, "2026-09-12")  # a Saturday
    wake(app, "2026-09-12 18:00")
    assert not webhook.posts
    wake(app, "2026-09-14 18:00")
    assign(app, "2026-09-20", "样品清单")  # a Sunday that is worked for National Day
    wake(app, "2026-09-20 18:00")

    assert titles(webhook) == ["华东销售群 · 9月14日 周一 纪要", "华东销售群 · 9月20日 周日 纪要"]


def test_a_silent_day_and_a_day_of_small_talk_post_nothing(app, webhook):
    make_group(app, destinations=[webhook.destination()])
    assign(app, "2026-06-01")
    wake(app, "2026-06-01 18:00")
    wake(app, "2026-06-02 18:00")
    for minute, text in enumerate(["早", "今天好热", "哈哈哈是的", "[图片]"]):
        say(app, f"2026-06-03 09:0{minute}", "林晓", text)
    wake(app, "2026-06-03 18:00")

    assert len(webhook.posts["k1"]) == 1


def test_a_message_that_arrives_after_its_day_was_posted_is_in_the_next_post(app, webhook):
    make_group(app, destinations=[webhook.destination()])
    say(app, "2026-06-01 16:00", "林晓", "我下周三把演示环境搭好")
    wake(app, "2026-06-01 18:00")
    assign(app, "2026-06-01", "样品清单", at="15:00")
    wake(app, "2026-06-02 18:00")

    assert "【新增】#2 把样品清单" in webhook.posts["k1"][1]
    assert "【进行中】#1 搭好演示环境" in webhook.posts["k1"][1]


def test_the_schedule_follows_the_zone_of_the_group(app, webhook):
    make_group(app, destinations=[webhook.destination()], timezone="Asia/Tokyo")
    assign(app, "2026-06-01")
    wake(app, "2026-06-01 16:59")
    assert not webhook.posts
    wake(app, "2026-06-01 17:00")
    assert len(webhook.posts["k1"]) == 1


def test_a_group_whose_webhook_fails_does_not_hold_up_the_others(app, webhook):
    webhook.failing["a"] = -1
    for name in "abc":
        make_group(app, name, destinations=[webhook.destination(name)])
        assign(app, "2026-06-01", f"{name.upper()}区报价单", group=name)
    wake(app, "2026-06-01 18:00")

    assert set(webhook.posts) == {"b", "c"}
    assert "B区" in webhook.posts["b"][0]
    assert "C区" not in webhook.posts["b"][0]


def test_an_errcode_inside_http_200_is_not_recorded_as_delivered(app, webhook):
    webhook.failing["k1"] = 40058
    make_group(app, destinations=[webhook.destination()], alerts=[webhook.destination("admin")])
    assign(app, "2026-06-01")
    wake(app, "2026-06-01 18:00")

    with app.db.read() as session:
        (failed,) = jobs.listed(session, State.FAILED)
    assert "40058" in failed.error
    assert "没能发出" in webhook.posts["admin"][0]
    assert groups.load(app, "g").posted_day.isoformat() == "2026-06-01"
