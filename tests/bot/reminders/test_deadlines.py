import re

import pytest

from bot import intake
from rules.messages import Incoming
from rules.own import is_own_post
from tests.bot.commands.support import assign_three, tell
from tests.fakes.feishu import FakeFeishu
from tests.fakes.wecom import FakeWeCom
from tests.support import MEMBERS, ON_BOTH, local, make_group, say, wake


def reminded(app, webhook, days):
    """The days of June on which a reminder goes out."""
    found = []
    for day in days:
        before = len(webhook.posts["k1"])
        for hour in ("08:00", "09:31", "14:00"):
            wake(app, f"2026-06-{day:02} {hour}")
        found += [day] * (len(webhook.posts["k1"]) - before)
    return found


def assign(app):
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周五前把报价单发给客户")


@ON_BOTH
def test_owners_are_called_in_one_post_without_blame(app, configure, webhook):
    configure()
    assign_three(app)
    say(app, "2026-06-01 11:00", "周岚", "@林晓 周四前把发票寄给客户")
    wake(app, "2026-06-04 09:29")
    assert not webhook.posts
    wake(app, "2026-06-04 09:30")

    (post,) = webhook.posts["k1"]
    assert post.startswith("**华东销售群 · 6月4日 待办提醒**\n\n**即将到期**\n· #1 马骁")
    assert (post.count("<@ma.xiao>"), post.count("<@lin.xiao>")) == (1, 1)
    assert "#3" not in post
    assert is_own_post(post)


def test_a_todo_is_chased_once_before_and_twice_after_and_a_new_deadline_starts_again(app, configure, webhook):
    configure()
    assign(app)
    assert reminded(app, webhook, range(2, 13)) == [4, 8, 10]
    assert "已过期限，未收到更新" in webhook.posts["k1"][1]

    tell(app, "马骁", "1 改到下周二")
    assert reminded(app, webhook, range(13, 30)) == [15, 17, 22]  # the 19th is a holiday


def test_nobody_is_chased_who_has_said_that_it_is_done(app, configure, webhook):
    configure()
    assign(app)
    assert reminded(app, webhook, [2, 3]) == []
    say(app, "2026-06-04 08:30", "马骁", "报价单已经发给客户了")
    assert reminded(app, webhook, [4, 8]) == []


@pytest.mark.parametrize("watched", [[], [2, 3, 4, 5, 8]])
def test_imported_todos_that_were_already_late_get_none(app, configure, webhook, watched):
    group = configure()
    reminded(app, webhook, watched)
    app.clock.set("2026-06-09 08:00")
    history = [("06-02 10:00", "@马骁 周四前把报价单发给客户"), ("06-02 11:00", "@林晓 下周三前把演示环境搭好")]
    intake.import_messages(app, group, [Incoming(local(f"2026-{at}"), "周岚", text) for at, text in history])

    assert reminded(app, webhook, [9, 10, 11]) == [9, 11]
    assert not any("报价单" in post for post in webhook.posts["k1"])


@pytest.mark.parametrize(("imported", "days"), [("06-04 17:00", [5]), ("06-05 08:00", [])])
def test_the_moment_of_the_import_decides_whether_a_todo_was_already_late(app, configure, webhook, imported, days):
    group = configure()
    reminded(app, webhook, [4])
    app.clock.set(f"2026-{imported}")
    intake.import_messages(app, group, [Incoming(local("2026-06-02 10:00"), "周岚", "@马骁 周四前把报价单发给客户")])

    assert reminded(app, webhook, [5]) == days


def test_a_live_todo_that_fell_due_while_the_service_was_down_is_chased(app, configure, webhook):
    configure()
    say(app, "2026-06-01 10:00", "周岚", "@马骁 周二前把报价单发给客户")
    assert reminded(app, webhook, [5]) == [5]


def test_a_deadline_that_comes_and_goes_between_two_looks_is_chased(app, configure, webhook):
    configure()
    reminded(app, webhook, [1])
    say(app, "2026-06-01 15:00", "周岚", "@马骁 今天下班前把报价单发给客户")
    assert reminded(app, webhook, [2]) == [2]


def test_a_dormant_todo_gets_none(app, configure, webhook):
    configure()
    assign(app)
    assert reminded(app, webhook, [2, 16, 17]) == []


@pytest.mark.parametrize(
    "config",
    [{"reminders": {"enabled": False}}, {"members": [MEMBERS[0], MEMBERS[1] | {"left": True}]}],
    ids=["switched off", "owner has left"],
)
def test_some_groups_and_owners_get_none(app, configure, webhook, config):
    assign(app)
    configure(**config)
    assert reminded(app, webhook, [4, 8]) == []


@ON_BOTH
def test_private_reminders_go_by_each_owners_own_platform_and_the_rest_to_the_group(make_app, clock):
    open_id = "ou_" + "0f" * 16
    owners = {
        "马骁": (["wecom:ma.xiao"], "把报价单发给客户"),
        "林晓": (["lin.xiao", "feishu:ou_lin"], "把演示环境搭好"),
        "叶帆": ([open_id], "整理一下验收报告"),
        "周岚": (["zhou.lan"], "把发票寄给客户"),
        "田婷": (["dingtalk:ma.xiao"], "把会议室订好"),
    }
    with FakeWeCom(clock) as wecom, FakeFeishu(clock) as feishu:
        feishu.chats["oc_1"].members[open_id] = "叶帆"
        app = make_app(**wecom.app_env, **feishu.settings)
        roster = [{"name": name, "id": ids} for name, (ids, _) in owners.items()]
        settings = {"reminders": {"private": True}, "schedule": {"enabled": False}}
        make_group(app, members=roster, destinations=[wecom.destination()], **settings)
        for hour, (name, (_, task)) in enumerate(owners.items(), 10):
            say(app, f"2026-06-01 {hour}:00", "王总", f"@{name} 周五前{task}")
        wake(app, "2026-06-04 09:31")

    def named(posts):
        return {reader: re.findall(r"#\d (\w+)", "".join(texts)) for reader, texts in posts.items()}

    assert named(wecom.private) == {"ma.xiao": ["马骁"], "zhou.lan": ["周岚"]}
    assert named({reader: feishu.texts(reader) for reader in feishu.sent}) == {"ou_lin": ["林晓"], open_id: ["叶帆"]}
    assert named(wecom.posts) == {"k1": ["田婷"]}
    assert "<@" not in wecom.posts["k1"][0]
