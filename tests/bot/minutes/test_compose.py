from bot import groups
from bot.minutes.digest import digest
from bot.minutes.view import Period
from tests.fakes.model import FakeModel
from tests.support import local, make_group, say


def todo_lines(app, day):
    post = digest(app, groups.load(app, "g"), Period(local(day), local(f"{day} 18:00"))).post
    return [line.text for section in post.sections if "待办" in (section.title or "") for line in section.lines]


def test_a_line_says_what_changed_and_why_and_new_todos_are_marked_among_old_ones(make_app):
    todo = {
        "op": "todo",
        "id": "N1",
        "msgs": [1],
        "quote": "把样机寄给客户",
        "text": "给客户寄样机",
        "owner": "马骁",
        "due": "周三前",
    }
    move = {"op": "due", "id": "T1", "msgs": [2], "quote": "改到周五", "due": "周五", "text": "供应商缺料"}
    for_all = {"op": "todo", "id": "N1", "msgs": [3], "quote": "把周报交了", "text": "交周报", "due": "周四前"}
    with FakeModel([{"changes": [todo]}, {"changes": [move, for_all]}]) as model:
        app = make_app(**model.env)
        make_group(app)
        say(app, "2026-06-01 09:00", "周岚", "@马骁 周三前把样机寄给客户")
        assert todo_lines(app, "2026-06-01") == ["【销售】#1 马骁 给客户寄样机 · 周三前（6月3日）"]
        say(app, "2026-06-02 09:00", "马骁", "供应商缺料，样机改到周五寄")
        say(app, "2026-06-02 10:00", "周岚", "大家周四前把周报交了")

        assert todo_lines(app, "2026-06-02") == [
            "【销售】#1 马骁 给客户寄样机 · 周五（6月5日） · 已改期（原定6月3日） · 供应商缺料",
            "【全员】#2 交周报 · 周四前（6月4日） · 新增",
        ]
        assert todo_lines(app, "2026-06-04")[0].endswith("周五（6月5日） · 供应商缺料（6月2日）")
