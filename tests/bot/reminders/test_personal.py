from concurrent.futures import ThreadPoolExecutor

from bot.commands.reminders import MAX_PER_MEMBER
from rules.own import is_own_post
from tests.bot.commands.support import tell
from tests.support import ON_BOTH, make_group, wake


@ON_BOTH
def test_a_reminder_goes_out_once_however_many_processes_run(app, make_app, configure, webhook):
    configure()
    assert "6月2日 周二 09:00 · 马骁：交周报" in tell(app, "马骁", "明早九点提醒我交周报")
    wake(app, "2026-06-02 08:59:59")
    assert not webhook.posts

    app.clock.set("2026-06-02 09:00:02")
    with ThreadPoolExecutor() as pool:
        list(pool.map(wake, [make_app(), make_app(), make_app()]))
    wake(app, "2026-06-03 09:00:02")

    assert webhook.posts["k1"] == ["定时提醒 · 马骁：交周报 <@ma.xiao>"]
    assert is_own_post(webhook.posts["k1"][0])


def test_after_downtime_a_recurring_reminder_is_late_once_and_then_on_time(app, make_app, configure, webhook):
    configure()
    tell(app, "周岚", "每天下午6点提醒小马和林晓填工时")
    restarted = make_app()
    for moment in ("2026-06-04 08:20", "2026-06-04 08:21", "2026-06-04 18:00"):
        wake(restarted, moment)

    late, punctual = webhook.posts["k1"]
    assert "补发" in late
    assert punctual == (
        "定时提醒 · 马骁、林晓：填工时\n· 马骁 <@ma.xiao>\n· 林晓 <@lin.xiao>\n"
        "（周岚设的；不再需要可@我说“取消提醒 1”）"
    )


def test_a_missing_or_past_time_is_asked_for(app, configure):
    configure()
    assert "什么时候" in tell(app, "马骁", "提醒我给客户打电话", at="2026-06-01 15:00")
    assert "已经过了" in tell(app, "马骁", "今天上午十点")
    assert "每周五 16:00（下一次 6月5日 周五） · 马骁：给客户打电话" in tell(app, "马骁", "每周五下午四点")


@ON_BOTH
def test_reminders_are_listed_cancelled_and_restored_by_those_whom_they_concern(app, configure, webhook):
    configure()
    tell(app, "马骁", "明天10点提醒大家交周报")
    tell(app, "马骁", "明天11点提醒我订机票")
    tell(app, "马骁", "明天12点提醒我取快递")
    tell(app, "马骁", "撤销")

    assert "订机票" not in (listed := tell(app, "林晓", "我的提醒"))
    assert "交周报" in listed
    assert "只能由马骁或群管理员" in tell(app, "林晓", "取消提醒 1")
    assert "哪个提醒" in tell(app, "马骁", "取消提醒")
    tell(app, "马骁", "第一个")
    tell(app, "马骁", "取消订机票的提醒")
    tell(app, "马骁", "撤销")
    wake(app, "2026-06-02 11:00")
    wake(app, "2026-06-02 12:00")

    assert webhook.posts["k1"] == ["定时提醒 · 马骁：订机票 <@ma.xiao>"]


def test_a_reminder_belongs_to_its_group(app, configure, webhook):
    configure()
    make_group(app, "other", destinations=[webhook.destination("k2")])
    tell(app, "马骁", "明天10点提醒大家交周报")

    assert "没有提醒1" in tell(app, "周岚", "取消提醒 1", group="other")
    wake(app, "2026-06-02 10:00")
    assert list(webhook.posts) == ["k1"]


def test_a_pause_holds_a_reminder_back(app, configure, webhook):
    configure()
    tell(app, "周岚", "暂停")
    assert "正在暂停" in tell(app, "马骁", "明天10点提醒我交周报")
    wake(app, "2026-06-02 11:00")
    assert not webhook.posts

    tell(app, "周岚", "恢复")
    wake(app)
    assert len(webhook.posts["k1"]) == 1


def test_the_cap_and_the_lack_of_a_destination_are_stated(app):
    make_group(app)
    replies = [tell(app, "马骁", f"明天10点提醒我打第{count}个电话") for count in range(MAX_PER_MEMBER + 1)]

    assert "到时会发不出来" in replies[0]
    assert f"每人最多设{MAX_PER_MEMBER}个" in replies[-1]
    assert "提醒21" in tell(app, "林晓", "明天10点提醒我交周报")
