"""A week of a group whose bot hears only @-mentions."""

from tests.bot.capture.room import Room
from tests.support import ON_BOTH, wake

PASTE = """\
周岚 6/3 09:10:00
@林晓 周四前把演示环境搭好
林晓 6/3 09:12:00
好的
周岚 6/3 09:20:00
续费折扣就按九折，定了"""
WEEK = {
    1: [
        ("09:10", "马骁", "我明天把报价单发给客户"),
        ("09:30", "周岚", "林晓周五前整理案例集"),
        ("11:00", "林晓", "会议室密码是8812"),
        ("14:00", "周岚", "定了用A方案"),
    ],
    2: [
        ("09:00", "周岚", "", "我后天把样品寄给海川"),
        ("09:01", "周岚", "小马 昨天说的"),
        ("10:00", "马骁", "报价单发了"),
        ("16:00", "周岚", "样品寄了吗"),
    ],
    3: [("10:00", "林晓", PASTE), ("10:05", "周岚", PASTE), ("15:00", "周岚", "小马说的", "样品已经寄给海川了")],
    4: [("10:00", "马骁", "会议室密码是多少")],
    5: [
        ("10:00", "林晓", "演示环境搭好了"),
        ("14:00", "周岚", "小马下周三前做竞品分析"),
        ("15:00", "林晓", "我的待办"),
    ],
    6: [],
    7: [],
}


@ON_BOTH
def test_a_week_of_mentions_gives_a_true_ledger_and_honest_posts(app, webhook):
    room = Room(app, webhook, reminders={"enabled": False, "weekly_report": False}, alerts=[webhook.destination("a")])
    replies, posts = {}, {}
    for day, said in WEEK.items():
        for clock, *message in said:
            replies[day, clock] = room.tell(f"{day} {clock}", *message)
        webhook.posts["k1"].clear()
        wake(app, f"2026-06-0{day} 18:00:01")
        posts[day] = "\n".join(webhook.posts["k1"])

    assert [(owner, due, status) for owner, _, due, status in room.todos()] == [
        ("马骁", "2026-06-02", "done"),
        ("林晓", "2026-06-05", "open"),
        ("马骁", "2026-06-03", "done"),
        ("林晓", "2026-06-04", "done"),
        ("马骁", "2026-06-10", "open"),
    ]
    assert all(replies.values())
    assert "8812" in replies[4, "10:00"]
    assert "案例集" in replies[5, "15:00"]
    assert [day for day, post in posts.items() if post] == [1, 2, 3, 5]
    assert all("我只能看到@我或引用给我的消息" in post for post in posts.values() if post)
    assert "A方案" in posts[1]
    assert "九折" in posts[3]
    assert "@群聊管家" not in "".join(posts.values())
    assert not webhook.posts["a"]
