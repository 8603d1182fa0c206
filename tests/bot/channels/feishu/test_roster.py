from datetime import timedelta

from bot import groups
from bot.minutes.digest import digest
from bot.minutes.view import Period
from tests.bot.channels.feishu.support import Bot
from tests.fakes.feishu import BOT, envelope
from tests.fakes.server import Response
from tests.support import ON_BOTH, make_group, wake

ROSTER = [{"name": "周岚", "department": "销售", "admin": True}, {"name": "马骁", "department": "售前"}]


def names(bot, left=False):
    return sorted(member.name for member in bot.members() if member.left == left)


@ON_BOTH
def test_senders_and_the_group_get_their_names_from_one_reading_of_the_list(bot, feishu):
    feishu.chats["oc_1"].members |= {f"ou_{n}": f"同事{n}" for n in range(120)}
    bot.deliver(*(feishu.say(who, "早") for who in ("ou_zhou", "ou_ma", "ou_119")))
    wake(bot.app)
    bot.deliver(feishu.say("ou_lin", "早"))
    wake(bot.app)

    assert [row.sender for row in bot.rows()] == ["周岚", "马骁", "同事119", "林晓"]
    assert groups.load(bot.app, "oc_1").name == "华东销售群"
    assert (feishu.calls.count("members"), feishu.calls.count("chat")) == (2, 1)


@ON_BOTH
def test_a_configured_member_who_spoke_before_being_named_is_one_person_and_keeps_the_todo(bot, feishu, clock):
    group = make_group(bot.app, "oc_1", members=ROSTER)
    bot.deliver(feishu.say("ou_ma", "我周五前把报价单发给客户"))
    period = Period(group.now(bot.app) - timedelta(hours=1), group.now(bot.app))
    assert digest(bot.app, group, period).json["todos"][0]["owner"] == "ou_ma"

    wake(bot.app)

    assert names(bot) == ["周岚", "林晓", "马骁"]
    (todo,) = digest(bot.app, group, period).json["todos"]
    assert (todo["owner"], todo["department"]) == ("马骁", "售前")


def test_a_reminder_set_before_being_named_still_reaches_its_member(listener, feishu):
    make_group(listener.app, "oc_1", members=ROSTER, destinations=[feishu.robot("k")])
    listener.deliver(feishu.say("ou_ma", "@_user_1 今天下午3点提醒我交周报", at=[BOT]))
    wake(listener.app)
    listener.deliver(feishu.say("ou_lin", "@_user_1 早", at=["ou_ma"]))
    wake(listener.app, "2026-06-01 15:00:01")

    (reminder,) = feishu.texts("k")
    assert "交周报" in reminder
    assert '<at user_id="ou_ma">' in reminder


def test_two_members_of_one_name_stay_two(bot, feishu):
    make_group(bot.app, "oc_1", members=ROSTER)
    feishu.chats["oc_1"].members = {"ou_a": "马骁", "ou_b": "马骁"}
    bot.deliver(feishu.say("ou_a", "早"), feishu.say("ou_b", "早"))
    wake(bot.app)

    assert names(bot) == ["周岚", "马骁", "马骁"]
    assert len({row.author for row in bot.rows()}) == 2


def test_a_newcomer_is_named_before_being_answered(bot, feishu):
    bot.join()
    wake(bot.app)
    feishu.chats["oc_1"].members["ou_new"] = "叶帆"
    bot.deliver(feishu.say("ou_new", "@_user_1 我的待办", at=[BOT]))
    wake(bot.app)

    assert feishu.calls[-2:] == ["members", "reply"]


def test_an_answer_does_not_wait_for_a_list_that_cannot_be_read_yet(bot, feishu, clock):
    feishu.failing["members"] = [Response("busy", 503)] * 4
    bot.deliver(feishu.say("ou_ma", "@_user_1 待办", at=[BOT]))
    wake(bot.app)
    assert (len(feishu.sent["oc_1"]), bot.rows()[0].sender) == (1, "ou_ma")

    clock.advance(minutes=1)
    wake(bot.app)
    assert bot.rows()[0].sender == "马骁"


def test_leaving_and_coming_back_are_followed(bot, feishu, clock):
    bot.join()
    wake(bot.app)
    del feishu.chats["oc_1"].members["ou_lin"]
    bot.deliver(envelope("im.chat.member.user.deleted_v1", {"chat_id": "oc_1"}))
    wake(bot.app)
    assert names(bot, left=True) == ["林晓"]

    feishu.chats["oc_1"].members["ou_lin"] = "林晓"
    bot.deliver(feishu.say("ou_lin", "我回来了"))
    wake(bot.app)
    assert names(bot, left=True) == []


def test_whoever_joins_while_the_list_is_read_is_not_taken_for_a_leaver(bot, feishu):
    bot.join()

    def newcomer_speaks():
        del feishu.before["members"]
        feishu.before["chat"] = lambda: feishu.chats["oc_1"].members.update(ou_new="叶帆")
        Bot(bot.app).deliver(feishu.say("ou_new", "大家好"))

    feishu.before["members"] = newcomer_speaks
    wake(bot.app)

    assert (bot.rows()[0].sender, names(bot, left=True)) == ("叶帆", [])


def test_new_names_are_picked_up_within_a_week_but_an_administrators_choice_stays(bot, feishu, clock):
    make_group(bot.app, "oc_2", name="我起的名字", members=[])
    for name in ("华东销售群", "华东大区"):
        feishu.chats["oc_1"].name = name
        bot.deliver(feishu.say("ou_zhou", "早"), feishu.say("ou_zhou", "早", chat="oc_2"))
        wake(bot.app)
        feishu.chats["oc_1"].members["ou_ma"] = "马骁-出差"
        clock.advance(days=7)

    assert [group.name for group in groups.every(bot.app)] == ["华东大区", "我起的名字"]
    assert "马骁-出差" in names(bot)


def test_a_group_that_removed_the_bot_is_no_longer_posted_to_even_after_a_late_retry(bot, feishu, clock):
    late = feishu.say("ou_zhou", "早")
    bot.join()
    wake(bot.app)
    feishu.chats["oc_1"].has_bot = False
    bot.deliver(envelope("im.chat.member.bot.deleted_v1", {"chat_id": "oc_1"}))
    assert groups.load(bot.app, "oc_1").destinations == []

    clock.advance(hours=1)
    bot.deliver(late)
    wake(bot.app)
    assert groups.load(bot.app, "oc_1").destinations == bot.errors() == []


def test_the_chats_title_outlasts_a_new_configuration_and_yields_to_a_configured_name(bot, feishu):
    bot.join()
    wake(bot.app)
    assert make_group(bot.app, "oc_1", name=None).name == "华东销售群"

    make_group(bot.app, "oc_1", name="华东")
    feishu.chats["oc_1"].name = "华东大区"
    bot.deliver(envelope("im.chat.updated_v1", {"chat_id": "oc_1"}))
    wake(bot.app)
    assert groups.load(bot.app, "oc_1").name == "华东"
    assert make_group(bot.app, "oc_1", name=None).name == "华东大区"


def test_a_member_listed_later_for_a_dingtalk_id_alone_stays_one_person(bot, feishu):
    bot.deliver(feishu.say("ou_ma", "早"))
    wake(bot.app)
    make_group(bot.app, "oc_1", members=[{"name": "马骁", "id": "dingtalk:0417"}])

    assert sorted(member.name for member in bot.members()) == ["周岚", "林晓", "马骁"]
