"""Answers that rest on a matter's thread, where the words of the question are not in the message that answers."""

import pytest

from tests.bot.answers.support import ask, talked
from tests.support import say


@pytest.fixture
def week(app):
    talked(app)
    return app


def said(app, *lines):
    for when, sender, text in lines:
        say(app, f"2026-06-{when}", sender, text)


def test_the_reply_to_a_nudge_is_the_latest_word(week):
    said(
        week,
        ("02 16:00", "周岚", "北区的消防年检也该办了"),
        ("03 15:00", "周岚", "消防年检咋样了"),
        ("03 15:05", "林晓", "听物业说排到下个月了，还没给准信"),
    )
    result = ask(week, "北区消防年检有进展吗")
    assert "排到下个月" in result.text.splitlines()[0] and result.reply.status == "ok"


def test_a_matter_is_followed_under_the_name_that_it_goes_by_later(week):
    said(
        week,
        ("02 16:00", "马骁", "样机在海关被扣了，缺一份原产地证"),
        ("03 09:00", "周岚", "今天天气不错"),
        ("03 17:00", "马骁", "原产地证补交了，还在等放行"),
    )
    assert "还在等放行" in ask(week, "样机的事怎么样了").text


def test_a_ticket_number_ties_a_report_to_its_matter(week):
    said(week, ("02 16:00", "林晓", "导出报表乱码 已提BUG-2087"), ("03 17:00", "马骁", "2087搞定"))
    assert "2087搞定" in ask(week, "报表乱码解决了吗").text


def test_the_ruling_on_a_delay_comes_with_it(week):
    said(week, ("03 15:00", "马骁", "展架厂家说周五做不完"), ("03 15:02", "周岚", "最迟下周二"))
    text = ask(week, "展架做得怎么样了").text
    assert "周五" in text and "下周二（6月9日）" in text


def test_a_colleagues_correction_outranks_the_figure(week):
    said(week, ("03 15:00", "马骁", "五月新签客户43家"), ("03 15:06", "林晓", "不好意思纠正一下，去重以后是38家"))
    first, second, *_ = ask(week, "五月新签多少家").text.splitlines()
    assert "38家" in first and second.startswith("此前的说法：")


def test_a_thing_of_the_same_kind_does_not_open_the_answer(week):
    said(week, ("02 16:00", "马骁", "东区机房巡检做完了，没有异常"), ("03 17:00", "林晓", "西区机房巡检还没做"))
    assert "东区" in ask(week, "东区机房巡检做了没").text.splitlines()[0]


@pytest.mark.parametrize("text", ["什么时候到货", "哪天寄到", "ddl 哪天"])
def test_a_verb_after_the_question_word_is_no_new_subject(week, text):
    said(week, ("03 15:00", "马骁", "新工牌订好了，厂家说 12 号到"))
    ask(week, "新工牌订了没")
    assert "12 号" in ask(week, text).text


def test_the_unit_asked_for_picks_the_figure(week):
    said(week, ("03 15:00", "马骁", "答谢宴订了18桌"), ("03 15:30", "林晓", "答谢宴的伴手礼买了200份"))
    assert "18桌" in ask(week, "答谢宴一共几桌").text.splitlines()[0]


def test_a_draft_is_searched_by_its_subject_and_not_by_its_style(week):
    text = ask(week, "帮我写条俏皮点的朋友圈预告客户沙龙，写明时间地点").text
    assert "望江楼" in text


def test_a_recurring_weekday_gets_no_date(week):
    said(week, ("03 15:00", "周岚", "定了 销售例会固定周四上午开"))
    assert "固定周四上午开" in ask(week, "销售例会周几开").text


@pytest.mark.parametrize("text", ["青禾的报价单发出去没🙏", "青禾的报价单发出去没[捂脸]", "青禾嘅报价单去到边"])
def test_a_picture_or_a_dialect_does_not_hide_a_progress_question(week, text):
    result = ask(week, text)
    assert result.reply.route == "progress" and "马骁负责" in result.text
