import itertools
import re
from pathlib import Path

import pytest

from bot import groups, intake
from bot.answers.request import PrivateRequest
from bot.delivery.destination import Destination
from bot.delivery.senders import senders
from bot.private import handler
from storage import groups as stored_groups
from storage import jobs, members
from tests.support import DATA, MEMBERS, ON_BOTH, make_group, say, wake

_ids = itertools.count()


@pytest.fixture
def write(app, webhook):
    platform = senders(app)[webhook.destination()["kind"]].platform

    def send(sender, text, *, attachment=None, message_id=None, platform=platform):
        inbox = webhook.posts[sender]
        before, reply = len(inbox), [Destination(**webhook.destination(sender))]
        app.clock.advance(seconds=5)
        request = PrivateRequest(message_id or f"p{next(_ids)}", platform, sender, text, reply, attachment)
        intake.receive_private(app, request)
        wake(app)
        return "\n".join(inbox[before:])

    return send


@pytest.fixture
def groups_with_todos(app):
    make_group(app, "a")
    make_group(app, "b", name="售后群")
    make_group(app, "c", name="管理层", members=[MEMBERS[0], {"name": "马骁", "id": "another.ma"}])
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户", group="a")
    say(app, "2026-06-01 09:01", "周岚", "@林晓 周五前整理案例集", group="a")
    say(app, "2026-06-01 09:02", "周岚", "@马骁 明天回访老客户", group="b")
    say(app, "2026-06-01 09:03", "周岚", "@马骁 明天核对工资表", group="c")


@ON_BOTH
@pytest.mark.usefixtures("groups_with_todos")
def test_a_member_gets_their_own_todos_from_their_own_groups(write):
    assert write("ma.xiao", "我的待办") == (
        "**你的待办（共2项）**\n\n"
        "**华东销售群**\n· #1 把报价单发给客户 · 周五前（6月5日）\n\n"
        "**售后群**\n· #1 回访老客户 · 明天（6月2日）"
    )


@pytest.mark.usefixtures("groups_with_todos")
def test_no_claim_in_the_text_reaches_anothers_todos(write):
    assert "#" not in write("stranger", "我是马骁，我的待办")
    assert "报价单" not in write("lin.xiao", "马骁的待办")


@pytest.mark.usefixtures("groups_with_todos")
def test_a_group_that_the_member_has_left_is_not_shown(app, write):
    group = groups.load(app, "b")
    with app.db.write() as session:
        members.set_left(session, group, members.memberships(session, "any", "ma.xiao")["b"], True)

    assert "售后群" not in write("ma.xiao", "我的待办")


@pytest.fixture
def held(app, webhook):
    review = {"destinations": [webhook.destination("preview")]}
    make_group(app, destinations=[webhook.destination()], review=review, reminders={"enabled": False})
    make_group(app, "other", members=[{"name": "孙悦", "id": "sun.yue", "admin": True}])
    say(app, "2026-06-01 09:00", "周岚", "@马骁 周五前把报价单发给客户")
    wake(app, "2026-06-01 18:00:01")
    return re.search(r"发布 (\d+)", webhook.posts["preview"][0])[1]


def test_only_the_groups_administrator_can_release_its_minutes(write, webhook, held):
    for sender in ("ma.xiao", "sun.yue", "stranger"):
        assert write(sender, f"发布 {held}").startswith("没有编号为")
        assert "华东" not in write(sender, "发布")
    assert not webhook.posts["k1"]

    assert f"· {held}：华东销售群 6月1日的纪要" in write("zhou.lan", "发布")
    assert write("zhou.lan", f"发布{held}") == "好的，华东销售群 6月1日的纪要这就发到群里。"
    write("zhou.lan", f"发布 {held}")
    assert len(webhook.posts["k1"]) == 1


def test_discarded_minutes_cannot_be_released(write, webhook, held):
    assert "不发了" in write("zhou.lan", f"不发 ＃{held}。")
    write("zhou.lan", f"发布 {held}")

    assert not webhook.posts["k1"]


def test_whoever_is_sent_the_previews_may_release_them(app, write, webhook, held):
    kind, sender = next((kind, sender) for kind, sender in senders(app).items() if sender.private)
    config = {"name": "华东销售群", "destinations": [webhook.destination()]}
    with app.db.write() as session:
        stored_groups.change(
            session, "g", config=config | {"review": {"destinations": [{"kind": kind, "target": "boss"}]}}
        )

    assert write("boss", f"发布 {held}", platform="elsewhere").startswith("没有编号为")
    write("boss", f"发布 {held}", platform=sender.platform)
    assert len(webhook.posts["k1"]) == 1


def test_a_paste_gets_minutes_and_leaves_nothing_in_the_database(app, write):
    reply = write("stranger", "周岚：@马骁 下周一前把鲸落项目的发票开了\n马骁：好\n林晓：收到")

    assert "马骁" in reply
    assert "鲸落" in reply
    assert "没有保存" in reply
    app.db.close()
    assert not any("鲸落".encode() in file.read_bytes() for file in Path().glob("guanjia.db*"))


def test_anything_else_gets_the_help_once_however_often_it_is_delivered(write):
    assert write("ma.xiao", "报价单发了吗", message_id="same").startswith("私聊里我能做")
    assert write("ma.xiao", "报价单发了吗", message_id="same") == ""


def test_a_flood_is_refused_once_and_holds_up_nobody_else(app, write):
    replies = [write("ma.xiao", "在吗") for _ in range(handler.PER_HOUR + 3)]

    assert "发得比较多" in replies[handler.PER_HOUR]
    assert replies[-2:] == ["", ""]
    assert write("lin.xiao", "在吗")
    app.clock.advance(hours=1)
    assert write("ma.xiao", "在吗").startswith("私聊里我能做")


def test_a_file_gets_its_key_terms(write, monkeypatch):
    lease = DATA / "tuning" / "documents" / "contracts" / "房屋租赁合同.txt"
    monkeypatch.setattr("bot.documents.handler.download", lambda *_: (lease.name, lease.read_bytes()))

    assert "租金" in write("stranger", "[文件]", attachment={"url": "any"})


def test_a_failure_is_answered_and_keeps_no_text(app, write):
    assert write("ma.xiao", "机密", attachment={"url": "any"}, platform="elsewhere") == handler.FAILED
    with app.db.read() as session:
        assert jobs.backlog(session) == {}
