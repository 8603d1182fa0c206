"""A real server process, between a fake model and a fake WeCom."""

from datetime import datetime, timedelta

from bot.minutes.wording import day, weekday
from tests.fakes.model import FakeModel
from tests.fakes.webhook import FakeWebhook
from tests.support import ON_BOTH, SHANGHAI, Service, eventually, make_group

REPLY = {
    "changes": [
        {
            "op": "todo",
            "id": "N1",
            "msgs": [1, 2],
            "quote": "把报价单发给客户",
            "text": "给客户发报价单",
            "owner": "马骁",
            "due": "明天",
        },
        {"op": "decision", "id": "N2", "msgs": [3], "quote": "就按1280定", "text": "专业版定价1280"},
    ],
    "topics": [],
}


@ON_BOTH
def test_messages_posted_over_http_become_the_minutes_that_the_group_reads(app, clock):
    now = datetime.now(SHANGHAI).replace(tzinfo=None)
    if now.hour == 23 and now.minute > 55:
        eventually(lambda: datetime.now(SHANGHAI).hour == 0, 400)
        now = datetime.now(SHANGHAI).replace(tzinfo=None)
    talk = [("周岚", "@马骁 明天把报价单发给客户"), ("马骁", "收到"), ("周岚", "专业版就按1280定")]
    batch = [
        {"id": f"m{n}", "time": now.isoformat(), "sender": sender, "text": text}
        for n, (sender, text) in enumerate(talk)
    ]

    with FakeModel(REPLY) as model, FakeWebhook() as wecom, Service(model.env) as service:
        assert service.http.post("/api/v1/groups/g/messages", json=batch).status_code == 200
        clock.set(now - timedelta(seconds=1))
        make_group(app, destinations=[wecom.destination()], schedule={"time": f"{now:%H:%M:%S}", "days": "daily"})
        eventually(lambda: wecom.posts["k1"])

        service.process.terminate()
        service.process.wait(60)
        service.start()
        assert service.http.post("/api/v1/groups/g/messages", json=batch).json() == {"stored": 0, "known": 3}

    today, tomorrow = now.date(), now.date() + timedelta(days=1)
    assert wecom.posts["k1"] == [
        f"**华东销售群 · {day(today, today)} {weekday(today)} 纪要**\n"
        f"基于 {day(today, today)} {now:%H:%M} 的 3 条群聊记录\n\n"
        f"**一、结论**\n· 专业版定价1280（周岚 {now:%H:%M}）\n\n"
        f"**二、待办**\n【新增】#1 给客户发报价单 <@ma.xiao>\n"
        f"\u3000负责人：马骁（销售）；期限：明天（{day(tomorrow, today)}）"
    ]
    assert len(model.requests) == 1
    assert "key=k1" not in service.log
    assert "报价单" not in service.log
