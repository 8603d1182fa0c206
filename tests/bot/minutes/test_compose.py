"""What a post says, and in which order."""

import pytest

from bot import groups
from bot.delivery.markup import Markup
from bot.minutes.digest import digest
from bot.minutes.view import Period
from rules.own import is_own_post
from tests.fakes.model import FakeModel
from tests.support import local, make_group, say

ORDER = "@马骁 周三前把样机寄给客户"


def entry(op, name, messages, quote, **fields):
    return {"op": op, "id": name, "msgs": messages, "quote": quote, **fields}


TODO = entry("todo", "N1", [1], "把样机寄给客户", text="给客户寄样机", owner="马骁", due="周三前")


def post(app, day, first=None):
    return digest(app, groups.load(app, "g"), Period(local(first or day), local(f"{day} 18:00"))).post


def body(app, day, first=None):
    """The post's rows after its opening, with a space for the indent."""
    return post(app, day, first).text.partition("\n\n")[2].replace("\u3000", " ").splitlines()


@pytest.fixture
def after_the_order(make_app):
    """The application once Monday's order is in the ledger, and the model will next give this reply."""
    replies = []
    with FakeModel(lambda _: replies.pop(0)) as model:

        def start(*changes, topics=()):
            replies.extend([{"changes": [TODO]}, {"changes": changes, "topics": topics}])
            app = make_app(**model.env)
            make_group(app)
            say(app, "2026-06-01 09:00", "周岚", ORDER)
            assert body(app, "2026-06-01") == [
                "待办",
                "【新增】#1 给客户寄样机",
                " 负责人：马骁（销售）；期限：周三前（6月3日）",
            ]
            return app

        yield start


def test_a_todo_is_headed_by_what_happened_to_it_and_its_deadline_turns_into_a_date(after_the_order):
    app = after_the_order(
        entry("due", "T1", [2], "改到周五", due="周五", text="供应商缺料"),
        entry("todo", "N1", [3], "把周报交了", text="交周报", due="周四前"),
    )
    say(app, "2026-06-02 09:00", "马骁", "供应商缺料，样机改到周五寄")
    say(app, "2026-06-02 10:00", "周岚", "大家周四前把周报交了")

    assert body(app, "2026-06-02")[1:] == [
        "【新增】#2 交周报",
        " 负责人：全员；期限：周四前（6月4日）",
        "【延期】#1 给客户寄样机",
        " 负责人：马骁（销售）；期限：由6月3日改为周五（6月5日）",
        " 供应商缺料",
    ]
    assert body(app, "2026-06-04")[1:] == [
        "【今日到期】#2 交周报",
        " 负责人：全员；期限：今天（6月4日）",
        "【明日到期】#1 给客户寄样机",
        " 负责人：马骁（销售）；期限：明天（6月5日）",
        " 6月2日改期：供应商缺料",
    ]
    assert body(app, "2026-06-08")[1:4] == [
        "【已逾期】#1 给客户寄样机",
        " 负责人：马骁（销售）；期限：6月5日（周五），已逾期3天",
        " 6月2日改期：供应商缺料",
    ]
    assert body(app, "2026-06-02", first="2026-06-01")[1] == "【销售】#1 给客户寄样机"


def test_a_topic_that_a_todos_line_has_told_is_left_out(after_the_order):
    topics = [
        {"title": "马骁出差", "summary": "马骁明天出差", "msgs": [2]},
        {"title": "运费", "summary": "运费涨到80元", "msgs": [4]},
    ]
    app = after_the_order(entry("owner", "T1", [2, 3], "样机我来寄", owner="林晓", text="马骁明天出差"), topics=topics)
    say(app, "2026-06-02 09:00", "马骁", "我明天出差")
    say(app, "2026-06-02 09:01", "林晓", "样机我来寄")
    say(app, "2026-06-02 09:02", "林晓", "运费涨到80元了")

    assert body(app, "2026-06-02") == [
        "一、情况通报",
        "· 运费涨到80元",
        "",
        "二、待办",
        "【换人】#1 给客户寄样机",
        " 负责人：由马骁改为林晓（售前）；期限：明天（6月3日）",
        " 马骁明天出差",
    ]


@pytest.mark.parametrize(
    ("result", "rows"),
    [
        ("样机已寄给客户，单号8841", ["· #1 样机已寄给客户，单号8841（马骁）"]),
        ("单号8841", ["· #1 给客户寄样机（马骁）", " 单号8841"]),
    ],
)
def test_a_result_that_names_the_work_stands_in_for_the_task(after_the_order, result, rows):
    app = after_the_order(entry("done", "T1", [2], "样机寄了", text=result))
    say(app, "2026-06-02 09:00", "马骁", "样机寄了，单号8841")
    assert body(app, "2026-06-02") == ["今日完成", *rows]


def test_a_todo_that_is_said_to_be_done_is_not_called_late(after_the_order):
    app = after_the_order(entry("done", "T1", [2], "样机寄了"))
    say(app, "2026-06-02 09:00", "林晓", "听说样机寄了")
    assert body(app, "2026-06-02")[1] == "· #1 给客户寄样机：是否已完成？林晓说“听说样机寄了”"
    assert "逾期" not in post(app, "2026-06-04").text and "是否完成待确认" in post(app, "2026-06-04").text


def test_a_question_asked_again_is_shown_in_its_latest_words(after_the_order):
    app = after_the_order(
        entry("question", "N1", [2], "打车能报吗", text="打车费能否报销"),
        entry("ask", "N1", [3], "去机场打车给报不", text="去机场的打车费能否报销"),
    )
    say(app, "2026-06-02 09:00", "林晓", "打车能报吗")
    say(app, "2026-06-02 15:00", "马骁", "去机场打车给报不")
    assert body(app, "2026-06-02")[-1] == "· 去机场的打车费能否报销？林晓今天提出，马骁今天再问，尚无答复"


def test_a_password_is_not_repeated_in_minutes(after_the_order):
    app = after_the_order(
        entry("question", "N1", [2], "门禁密码多少", text="门禁密码是多少"),
        entry("answer", "N1", [3], "7731", text="7731"),
    )
    say(app, "2026-06-02 09:00", "林晓", "门禁密码多少")
    say(app, "2026-06-02 09:01", "周岚", "7731")
    assert body(app, "2026-06-02")[-1] == "· 门禁密码是多少？答复：见群聊（周岚 09:01）"


@pytest.mark.parametrize(("count", "heading"), [(4, "待办"), (5, "待办（另有5项进行中）")])
def test_a_few_idle_todos_are_listed_and_more_are_counted(app, count, heading):
    make_group(app)
    for minute, thing in enumerate(["报价单", "合同", "发票", "样品", "手册"][:count]):
        say(app, f"2026-06-01 09:0{minute}", "周岚", f"@马骁 下周五前把{thing}发给客户")
    say(app, "2026-06-02 09:00", "周岚", "@林晓 明天订会议室")
    rows = body(app, "2026-06-02")
    assert (rows[0], sum(row.startswith("【进行中】") for row in rows)) == (heading, count % 5)


def test_a_group_may_do_without_the_numbers_and_a_quoted_todo_is_still_known_as_ours(app):
    make_group(app, todo_numbers=False)
    say(app, "2026-06-01 09:00", "周岚", ORDER)
    assert body(app, "2026-06-01")[1] == "【新增】把样机寄给客户"
    assert is_own_post(post(app, "2026-06-01").text.partition("待办\n")[2])


def test_an_unanswered_question_stays_until_it_goes_dormant(app):
    make_group(app)
    say(app, "2026-06-01 09:00", "林晓", "出差的住宿费标准是多少？")
    assert body(app, "2026-06-08")[-1] == "· 出差的住宿费标准是多少？林晓6月1日提出，尚无答复"
    assert "住宿费" not in post(app, "2026-06-15").text


def test_a_group_that_writes_in_traditional_characters_reads_them_and_the_post_is_known_as_ours(app):
    make_group(app)
    say(app, "2026-06-01 09:00", "周岚", "@林晓 麻煩週五前把這份報價單發給客戶，記得蓋章，謝謝")
    title, opening, *rows = post(app, "2026-06-01").text.splitlines()
    assert (title, opening) == ("華東銷售群 · 6月1日 周一 紀要", "基於 6月1日 09:00 的 1 條群聊記錄（規則模式）")
    assert rows[-1].startswith("\u3000負責人：") and is_own_post(title) and is_own_post(opening)


def test_the_rows_under_a_todo_are_text_and_stay_with_it(after_the_order):
    app = after_the_order(entry("note", "T1", [2], "样机在打包", text="样机在打包**<@all>**"))
    say(app, "2026-06-02 09:00", "马骁", "样机在打包**<@all>**")
    made = post(app, "2026-06-02")
    assert Markup(4096).parts(made, {})[0].endswith("\n\u3000样机在打包＊＊＜@all＞＊＊")
    parts = Markup(260).parts(made, {})
    assert all(len(part.encode()) <= 260 for part in parts) and "#1" in parts[-1] and "打包" in parts[-1]
