"""A small group with a week of talk, and asking it things."""

from datetime import timedelta

from bot import groups, intake
from bot.answers.pipeline import answer, request_from
from rules.messages import Incoming
from tests.support import local, make_group, say

TALK = [
    ("m1", "06-01 09:00", "周岚", "@马骁 周五前把青禾的报价单发给客户"),
    ("m2", "06-01 09:01", "马骁", "好的"),
    ("m3", "06-01 10:00", "林晓", "云岭的投标保证金要3万"),
    ("m4", "06-01 10:20", "林晓", "说错了 是5万"),
    ("m5", "06-01 14:00", "马骁", "仓库门禁找谁开 有电话吗"),
    ("m6", "06-01 14:02", "林晓", "物业的老赵 13800138000"),
    ("m7", "06-02 09:00", "周岚", "@林晓 明天把演示环境搭好"),
    ("m8", "06-02 09:02", "林晓", "收到"),
    ("m9", "06-02 11:00", "周岚", "定了 客户沙龙就在望江楼办 场地费6800"),
    ("m10", "06-02 15:00", "马骁", "差旅补贴是按天算的吗"),
]


def talked(app, group_id="g", **config):
    make_group(app, group_id, **config)
    for key, when, sender, text in TALK:
        say(app, f"2026-{when}", sender, text, group=group_id, id=key)
    app.clock.set("2026-06-04 10:00")


def ask(app, text, asker="周岚", group_id="g"):
    group = groups.load(app, group_id)
    return answer(app, group, request_from(app, group, asker, text))


def mention(app, text, destination, sender="周岚", *, source=intake.NATIVE, **fields):
    """Receive a message that is addressed to the bot, a minute from now."""
    app.clock.advance(minutes=1)
    message = Incoming(app.clock(), sender, text, **{"id": f"q{app.clock():%d%H%M}"} | fields)
    (stored,) = intake.receive(app, "g", source, [intake.Arrival(message, request=True, reply=[destination])])
    return stored.seq


def chatter(app, start, count, text="第{}车货已经装好，司机在门口等"):
    """Later talk that pushes the rest out of the recent messages."""
    first = local(start)
    said = [Incoming(first + timedelta(seconds=n), "林晓", text.format(n), id=f"{start}/{n}") for n in range(count)]
    intake.import_messages(app, groups.load(app, "g"), said)
