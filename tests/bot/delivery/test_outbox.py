import re

from bot import groups
from bot.delivery import outbox
from bot.delivery.alerts import alert, recent
from bot.delivery.post import Line, Post, Section
from bot.service.jobs import SENDS
from bot.service.worker import Worker
from storage import jobs
from storage.tables.work import State
from tests.fakes.server import Response
from tests.support import ON_BOTH, make_group, wake


def post(app, content, key="p1", *, repeatable=False):
    group = groups.load(app, "g")
    content = Post.of(content) if isinstance(content, str) else content
    with app.db.write() as session:
        outbox.enqueue(app, session, group, outbox.Parcel(key, content, group.destinations, repeatable))


def failed(app):
    with app.db.read() as session:
        return jobs.listed(session, State.FAILED)


@ON_BOTH
def test_sixty_todos_with_emoji_arrive_whole_and_in_order_past_a_failure(app, webhook, clock):
    make_group(app, destinations=[webhook.destination()])
    lines = [Line(f"· #{number} 马骁 核对👨‍👩‍👧第{number}批{'出口订单的报关资料' * 4}🎉") for number in range(1, 61)]
    post(app, Post("纪要", [Section("待办", lines)]))
    webhook.failing["k1"] = Response("Bad Gateway", 502)
    wake(app)
    assert len(webhook.requests) == 1

    webhook.failing.clear()
    clock.advance(seconds=5)
    wake(app)
    parts = webhook.posts["k1"]
    assert len(parts) > 1
    assert re.findall("^· .*", "\n".join(parts), re.MULTILINE) == [line.text for line in lines]


def test_sending_keeps_within_the_rate_limit(app, webhook, clock):
    make_group(app, destinations=[webhook.destination()])
    for number in range(25):
        post(app, f"第{number}条", f"p{number}")
    wake(app)
    assert len(webhook.requests) == 20
    clock.advance(seconds=63)
    wake(app)

    assert webhook.posts["k1"] == [f"第{number}条" for number in range(25)]
    assert len(webhook.requests) == 25


def test_one_occasion_is_sent_once(app, webhook):
    make_group(app, destinations=[webhook.destination()])
    for text in ("原文", "重做的" * 2000):
        post(app, text)
        wake(app)
    assert webhook.posts["k1"] == ["原文"]


def test_a_retry_after_the_address_was_corrected_goes_to_the_new_one(app, webhook):
    webhook.failing["revoked"] = 93000
    make_group(app, destinations=[webhook.destination("revoked")])
    post(app, "纪要")
    wake(app)
    (job,) = failed(app)
    assert "revoked" not in job.error

    make_group(app, destinations=[webhook.destination("fresh")])
    with app.db.write() as session:
        jobs.retry(session, job.id, app.clock())
    wake(app)
    assert webhook.posts["fresh"] == ["纪要"]


@ON_BOTH
def test_after_a_kill_between_sending_and_recording_only_a_repeatable_post_is_sent_again(app, webhook, clock):
    make_group(app, destinations=[webhook.destination()], alerts=[webhook.destination("admin")])
    for key, repeatable in (("纪要", False), ("回答", True)):
        post(app, key, key, repeatable=repeatable)
        outbox.send(app, Worker(app).claim(SENDS))
        clock.advance(seconds=30)
        wake(app)

    assert webhook.posts["k1"] == ["纪要", "回答", "回答"]
    assert [job.error for job in failed(app)] == [outbox.UNKNOWN_OUTCOME]
    assert len(webhook.posts["admin"]) == 1


def test_an_alert_is_sent_once_a_day(app, webhook, clock):
    group = make_group(app, alerts=[webhook.destination("admin")])
    for hours in (0, 1, 24):
        clock.advance(hours=hours)
        alert(app, group, "model", "模型调用失败")
    wake(app)

    assert webhook.posts["admin"] == ["**群聊管家提醒 · 华东销售群**\n模型调用失败"] * 2
    assert [(entry.group_id, entry.text) for entry in recent(app)] == [("g", "模型调用失败")]
