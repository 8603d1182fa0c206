from datetime import timedelta

import pytest

from bot import intake
from bot.channels.feishu import outages
from bot.delivery import alerts
from bot.service.worker import Worker
from storage import groups as stored_groups
from tests.bot.channels.feishu.support import Bot
from tests.fakes.feishu import BOT, message_id
from tests.fakes.server import Response
from tests.support import ON_BOTH, wake


def fill(feishu, clock, count):
    for n in range(count):
        feishu.say("ou_zhou", f"第{n}条", time=clock() - timedelta(days=2) + timedelta(minutes=n))
    return [f"第{n}条" for n in range(count)]


def restart(bot, when):
    bot.app.clock.set(when)
    outages.on_start(bot.app)
    wake(bot.app)


def run_for(bot, minutes):
    for _ in range(minutes // 3):
        bot.app.clock.advance(minutes=3)
        wake(bot.app)


@ON_BOTH
def test_joining_reads_the_last_week_in_pages_and_triggers_nothing(bot, feishu, clock):
    feishu.say("ou_zhou", "太早的", time=clock() - timedelta(days=8))
    earlier = clock() - timedelta(days=3)
    feishu.say("ou_ma", "@_user_1 待办", at=[BOT], time=earlier)
    feishu.say("cli_other", "构建通过", time=earlier)
    feishu.say("ou_ma", {"template": "{from_user} invited"}, kind="system", time=earlier)
    feishu.recall(feishu.say("ou_ma", "底价是8万", time=earlier))
    talk = fill(feishu, clock, 110)

    bot.join()
    wake(bot.app)
    assert bot.texts() == ["@群聊管家 待办", *talk]
    assert [feishu.calls.count(name) for name in ("history", "members")] == [3, 1]

    bot.app.clock.set("2026-06-01 18:00:01")
    wake(bot.app)
    assert not feishu.sent


def test_thread_replies_and_files_are_read_too_and_a_hidden_thread_is_passed_over(bot, feishu, clock):
    for thread in ("omt_hidden", "omt_1"):
        root = feishu.say("ou_zhou", f"话题{thread}", thread_id=thread)
        feishu.say("ou_ma", f"回复{thread}", thread_id=thread, parent_id=message_id(root))
    file = feishu.upload("ou_lin", "制度.txt", b"text")
    feishu.failing["history"] = [None, 230073]
    bot.join()
    wake(bot.app)

    assert bot.texts() == ["话题omt_hidden", "话题omt_1", "[文件] 制度.txt", "回复omt_1"]
    bot.deliver(feishu.say("ou_ma", "@_user_1 收录", at=[BOT], parent_id=message_id(file)))
    assert bot.jobs("answer")[0].payload["attachment"]["name"] == "制度.txt"


def test_speakers_who_have_left_cost_one_more_call_and_are_not_shown_as_ids(bot, feishu):
    for who in ("ou_gone1", "ou_gone2", "ou_gone3"):
        feishu.say(who, "交接文档在网盘")
    bot.join()
    wake(bot.app)

    assert [row.sender for row in bot.rows()] == ["前成员one1", "前成员one2", "前成员one3"]
    assert feishu.calls.count("members") == 2


class Killed(BaseException):
    pass


@pytest.mark.parametrize("fault", ["Feishu fails", "the process dies"])
def test_a_broken_backfill_goes_on_from_the_page_that_it_had_reached(bot, feishu, clock, monkeypatch, fault):
    talk = fill(feishu, clock, 160)
    bot.join()
    if fault == "Feishu fails":
        feishu.failing["history"] = [None, None, Response("busy", 502)]
        wake(bot.app)
    else:
        real = intake.import_messages

        def dying(*arguments, **options):
            if feishu.calls.count("history") == 3:
                raise Killed
            real(*arguments, **options)

        monkeypatch.setattr(intake, "import_messages", dying)
        with pytest.raises(Killed):
            wake(bot.app)
        assert len(bot.texts()) == 100
    clock.advance(minutes=1)
    wake(bot.app)

    assert (bot.texts(), feishu.calls.count("history")) == (talk, 5)


def test_the_daily_allowance_spreads_a_long_history_and_holds_up_no_post(make_app, feishu, clock):
    bot = Bot(make_app(**feishu.settings, GUANJIA_FEISHU_HISTORY_CALLS_PER_DAY=2))
    talk = fill(feishu, clock, 130)
    bot.deliver(feishu.say("ou_zhou", "@_user_1 周五前把报价单发给客户", at=["ou_ma"]))
    wake(bot.app)
    wake(bot.app, "2026-06-01 18:00:01")
    assert (feishu.calls.count("history"), len(feishu.sent["oc_1"])) == (2, 1)

    wake(bot.app, "2026-06-02 08:01")
    assert bot.texts()[:-1] == talk


@ON_BOTH
def test_a_post_that_fell_due_in_an_outage_holds_what_was_said_in_it(bot, feishu, clock):
    bot.join()
    restart(bot, "2026-06-01 16:00")
    clock.set("2026-06-01 17:00")
    feishu.say("ou_zhou", "@_user_1 周五前把报价单发给客户", at=["ou_ma"])

    restart(bot, "2026-06-02 09:00")

    (post,) = feishu.texts()
    assert "把报价单发给客户" in post and "负责人：马骁" in post


def test_what_is_read_only_after_the_late_post_reaches_the_one_after(bot, feishu, clock):
    bot.join()
    restart(bot, "2026-06-01 16:00")
    clock.set("2026-06-01 17:00")
    feishu.say("ou_zhou", "@_user_1 周五前把报价单发给客户", at=["ou_ma"])
    feishu.failing["history"] = [99991400]
    restart(bot, "2026-06-02 09:00")
    assert not feishu.sent

    run_for(bot, 3)
    wake(bot.app, "2026-06-02 18:00:01")

    (post,) = feishu.texts()
    assert "把报价单发给客户" in post and "负责人：马骁" in post


def test_a_running_service_and_a_quick_restart_spend_no_calls(bot, feishu, clock):
    bot.join()
    wake(bot.app)
    feishu.calls.clear()

    run_for(bot, 60)
    restart(bot, "2026-06-01 09:03")
    assert feishu.calls == []


def test_a_recall_in_the_outage_is_carried_out(bot, feishu):
    event = feishu.say("ou_zhou", "底价是8万")
    bot.deliver(event)
    wake(bot.app)
    feishu.recall(event)

    restart(bot, "2026-06-01 10:00")
    assert bot.texts() == []


@pytest.mark.parametrize(("retried", "answers"), [(True, 1), (False, 0)])
def test_backfill_does_not_rob_a_fresh_request_of_the_answer_that_its_retry_brings(
    bot, feishu, clock, retried, answers
):
    bot.join()
    wake(bot.app)
    clock.set("2026-06-01 09:58")
    request = feishu.say("ou_zhou", "@_user_1 待办", at=[BOT])
    restart(bot, "2026-06-01 10:00")
    if retried:
        bot.deliver(request)
    run_for(bot, 33)

    assert (bot.texts(), len(feishu.sent["oc_1"])) == (["@群聊管家 待办"], answers)


def test_a_retry_hours_late_shows_that_we_were_out_of_reach_and_the_gap_is_read_once(bot, feishu, clock):
    bot.deliver(feishu.say("ou_zhou", "早"))
    wake(bot.app)
    lost = []
    for text in ("重试已用完", "六小时后重试", "也是重试"):
        clock.advance(hours=2)
        lost.append(feishu.say("ou_ma", text))
    clock.advance(hours=3)
    bot.deliver(*lost[1:])
    Worker(bot.app).run_ready()

    assert bot.texts() == ["早", "重试已用完", "六小时后重试", "也是重试"]
    assert feishu.calls.count("history") == 2


def test_a_paused_group_is_not_backfilled(bot, feishu):
    bot.join()
    wake(bot.app)
    with bot.app.db.write() as session:
        stored_groups.change(session, "oc_1", paused=True)
    feishu.say("ou_zhou", "这段别记")

    restart(bot, "2026-06-01 10:00")
    assert bot.texts() == []


def test_backfill_can_be_turned_off(make_app, feishu):
    bot = Bot(make_app(**feishu.settings, GUANJIA_FEISHU_BACKFILL_DAYS=0))
    bot.join()
    wake(bot.app)

    assert "members" in feishu.calls
    assert "history" not in feishu.calls


@pytest.mark.parametrize(("code", "told"), [(231203, "保密模式"), (230027, "权限管理"), (99991403, "API calls")])
def test_history_that_cannot_be_read_is_reported_and_not_asked_for_again(bot, feishu, code, told):
    feishu.failing["history"] = [code]
    bot.join()
    wake(bot.app)
    run_for(bot, 9)

    (alert,) = alerts.recent(bot.app)
    assert (told in alert.text, feishu.calls.count("history")) == (True, 1)
