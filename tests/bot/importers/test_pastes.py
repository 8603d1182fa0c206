from datetime import date, datetime

import pytest

from bot.importers import UnreadableChat, looks_like_chat
from bot.importers.native import MAX_TEXT
from tests.bot.importers.support import read, said, times


@pytest.mark.parametrize(
    "form",
    [
        "[2026-06-03 {}] {}: {}",
        "[2026/6/3, {}:00] {}：{}",
        "【6月3日 {}】{}：{}",
        "2026-06-03 {} {}: {}",
        "{1} [2026-06-03 {0}]: {2}",
        "{1}（6/3 {0}）：{2}",
        "{1} 2026-06-03 {0}: {2}",
        "{1} 2026年6月3日 星期三 {0}\n{2}",
        "{1} 前天 {0}\n{2}",
        "{1} 星期三 {0}\n{2}",
        "{1} Jun 3, 2026 {0} AM\n{2}",
        "2026-06-03 {}:00 AM {}\n{}",
        "·{1}\n2026-6-3 {0}\n{2}",
        "2026年6月3日\n[{}] {}: {}",
        "6月3日 {}\n{}：{}",
    ],
)
def test_usual_ways_of_writing_a_header_agree(form):
    rows = [("10:15", "周岚", "会议改到 14:30，地点：三楼"), ("10:16", "Amy Li", "好")]
    text = "\n".join(form.format(*row) for row in rows)
    assert said(text) == [row[1:] for row in rows]
    assert times(text) == ["2026-06-03 10:15:00", "2026-06-03 10:16:00"]


@pytest.mark.parametrize("header", ["{}：", "{}:\n", "[10:15] {}: ", "{} 6/3 10:15:00\n", "{}\n2026年6月3日 10:15\n"])
@pytest.mark.parametrize(
    "body",
    [
        "评审会\n时间：周五\n会议地点：三楼\nhttps://example.com/a\n1. 内托：纸浆",
        "议程如下\n09:00 开场\n09:30 演示\n14:00 讨论",
        "我的想法是：\n先做样品\n\n注意：\n别超预算",
        "改到\n6月5日",
        "排期\n\n样品验收 6/5 14:30:00\n批量交货 6/9 09:00:00\n别迟到",
    ],
)
def test_lists_and_agendas_stay_inside_their_message(header, body):
    rows = [("周岚", body), ("马骁", "好"), ("田婷", "收到")]
    assert said("\n\n".join(header.format(name) + text for name, text in rows)) == rows


def test_pictures_from_new_senders_are_messages_of_their_own():
    text = "周岚 6/3 10:15:00\n早\n\n马骁 6/3 10:16:00\n\n\n田婷@泊远科技 6/3 10:17:00\n\n\n叶帆 6/3 10:18:00\n"
    assert said(text) == [("周岚", "早"), ("马骁", ""), ("田婷", ""), ("叶帆", "")]


def test_a_nested_forward_stays_in_its_message():
    text = "·周岚\n2026年6月3日 10:15\n[聊天记录]\n    ·客户\n    2026年6月1日 09:00\n    太贵\n\n"
    text += "·马骁\n2026年6月3日 10:16\n[Photo] a.jpg"
    assert said(text) == [("周岚", "[聊天记录]\n    ·客户\n    2026年6月1日 09:00\n    太贵"), ("马骁", "[图片]")]


def test_a_caption_is_not_taken_for_a_file_name():
    assert said("周岚：[图片] 这是现场\n马骁：[File] 报价.xlsx") == [
        ("周岚", "[图片] 这是现场"),
        ("马骁", "[文件] 报价.xlsx"),
    ]


def test_a_feishu_document_saved_as_markdown_loses_its_escapes():
    chat, messages = read("# 周会\n查看原消息记录，可点击回到会话\n周岚 2026年6月3日 10:15\n1\\. 单价1\\.35")
    assert (chat.title, messages[0].text) == ("周会", "1. 单价1.35")


def test_a_department_in_brackets_is_no_account():
    _, messages = read("周岚(Sales) 06-03 10:15:00\n早\n\n马骁(Sales) 06-03 10:16:00\n早")
    assert [(message.sender, message.sender_id) for message in messages] == [
        ("周岚(Sales)", None),
        ("马骁(Sales)", None),
    ]


def test_unreadable_parts_are_named_and_the_rest_is_read():
    headers = [
        "周岚 2026/6/3 10:15\n早",
        "马骁 2026/6/31 10:16\n好",
        "田婷 2026/6/3 10:17\n" + "长\n" * MAX_TEXT + "长",
    ]
    chat, messages = read("\n\n".join(["上一条的后半句", *headers, "叶帆 2026/6/3 10:18\n行"]))
    assert [message.sender for message in messages] == ["周岚", "叶帆"]
    assert [problem.line for problem in chat.problems] == [1, 6, 9]
    assert chat.problems[1].chinese.startswith("第6行：看不懂时间“2026/6/31 10:16”")


def dated(*days):
    return "\n\n".join(f"周岚 {day} 10:00:00\n早" for day in days)


@pytest.mark.parametrize(
    ("days", "now", "years"),
    [
        (["12/30", "12/31", "1/2"], datetime(2027, 1, 4), [2026, 2026, 2027]),
        (["12/30", "1/2"], datetime(2026, 12, 31), [2026, 2027]),
        (["1/2", "12/30"], datetime(2027, 1, 4), [2027, 2026]),
        (["11/20"], datetime(2026, 6, 5), [2025]),
        (["6/3", "6/9"], datetime(2026, 6, 4), [2026, 2026]),
        (["3/1", "9/1", "2/1", "5/1"], datetime(2026, 6, 5), [2025, 2025, 2026, 2026]),
        (["2025/12/30", "1/2"], datetime(2026, 6, 5), [2025, 2026]),
    ],
)
def test_missing_years_follow_from_the_clock_and_the_order(days, now, years):
    chat, messages = read(dated(*days), now=now)
    assert [message.time.year for message in messages] == years
    assert [("--year" in made.english, made.missing) for made in chat.assumptions] == [(True, "year")]


def test_a_given_year_is_the_first_messages_and_needs_no_assumption():
    chat, messages = read(dated("12/31", "1/1"), year=2023)
    assert ([message.time.year for message in messages], chat.assumptions) == ([2023, 2024], [])
    with pytest.raises(UnreadableChat, match="2000 to 2099"):
        read(dated("1/1"), year=23)


def test_times_without_dates_end_by_now_and_cross_midnight():
    text = "[23:50] 周岚: 发版了\n[00:10] 马骁: 好"
    assert times(text) == ["2026-06-04 23:50:00", "2026-06-05 00:10:00"]
    assert times(text, day=date(2026, 5, 1)) == ["2026-05-01 23:50:00", "2026-05-02 00:10:00"]
    assert times("[19:00] 周岚: 早") == ["2026-06-04 19:00:00"]
    assert "--date" in read(text)[0].assumptions[0].english


def test_after_yesterday_a_bare_time_is_today():
    assert times("周岚 昨天 09:00\n早\n\n马骁 10:00\n早") == ["2026-06-04 09:00:00", "2026-06-05 10:00:00"]


def test_untimed_lines_get_the_same_time_all_day_and_repeats_are_kept():
    text = "周岚：收到\n马骁：好\n周岚：收到"
    assert times(text, now=datetime(2026, 6, 5, 0, 1)) == times(text) == ["2026-06-05 00:00:00"] * 3
    assert times(text, day=date(2026, 6, 1)) == ["2026-06-01 00:00:00"] * 3
    assert [made.missing for made in read(text)[0].assumptions] == ["time"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("周岚：报价单发我\n马骁：好\n周岚：周五前", True),
        ("帮我总结一下：\n周岚 6/3 10:15:00\n报价单发我\n\n马骁 6/3 10:16:00\n好", True),
        ("[10:15] 周岚: 报价单发我\n[10:16] 马骁: 好", True),
        ("报价单进度怎么样了？", False),
        ("提醒我：明天 10:00 开会", False),
        ("周岚说：周五前发，对吗？", False),
        ("会议通知\n时间：周五 14:00\n地点：三楼\n参会人：全体\n议程：复盘", False),
        ("明天的安排\n09:00 开场\n09:30 演示\n10:00 讨论", False),
        ("样品验收 6/5 14:30\n批量交货 6/9 09:00\n这两个时间谁定的？", False),
        ("", False),
    ],
)
def test_a_pasted_conversation_is_told_from_an_ordinary_message(text, expected):
    assert looks_like_chat(text) is expected
