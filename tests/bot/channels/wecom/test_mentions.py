import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.channels.wecom.mentions import addressed
from rules.members import Member, Roster

ROSTER = Roster([Member(1, "马骁", aliases=("小马",)), Member(2, "Nina 柏")])


@pytest.mark.parametrize(
    ("said", "rest"),
    [
        ("@群聊管家 今天定了什么", "今天定了什么"),
        ("@群聊管家今天定了什么", "今天定了什么"),
        ("＠群聊管家，我的待办", "我的待办"),
        ("今天定了什么 @群聊管家", "今天定了什么"),
        ("@马骁 @群聊管家 记一下", "@马骁 记一下"),
        ("@小助手 完成 3", "完成 3"),
        ("@群聊管家Pro 完成 3", "完成 3"),
        ("@AI 小助手\u2005完成 3", "完成 3"),
        ("@小马助手 完成 3", "完成 3"),
        ("@Nina 柏 的待办 @小助手", "@Nina 柏 的待办"),
        ("@所有人 @小助手 纪要", "@所有人 纪要"),
        ("问下 @老葛 的报价 @小助手", "问下 @老葛 的报价"),
        ("发到 li@example.com 了吗 @小助手 查一下", "发到 li@example.com 了吗 查一下"),
        ("@小助手\n周岚 10:00\n周五上线", "周岚 10:00\n周五上线"),
        ("没有提到谁", "没有提到谁"),
    ],
)
def test_the_bots_mention_is_rewritten_whatever_its_name_or_place(said, rest):
    assert addressed(said, "群聊管家", ROSTER) == f"@群聊管家 {rest}"


def test_a_configured_name_may_have_spaces():
    assert addressed("@AI 小助手 完成 3", "AI 小助手", ROSTER) == "@AI 小助手 完成 3"


@given(st.text("@＠ \u2005\n，马骁管家a3"))
def test_rewriting_twice_changes_nothing_more(text):
    once = addressed(text, "群聊管家", ROSTER)
    assert addressed(once, "群聊管家", ROSTER).replace("，", "").split() == once.replace("，", "").split()
