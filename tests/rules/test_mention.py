import pytest

from rules.members import Member, Roster
from rules.mention import addressed

ROSTER = Roster([Member(1, "马骁")])


@pytest.mark.parametrize(
    ("text", "name", "left"),
    [
        ("@群聊管家\u2005我的待办", "群聊管家", "我的待办"),
        ("＠群聊管家，我的待办", "群聊管家", "我的待办"),
        ("我的待办@群聊管家", "群聊管家", "我的待办"),
        ("请问 @群聊管家 合同定了没", "群聊管家", "请问  合同定了没"),
        ("@team\u00a0bot 我的待办", "Team Bot", "我的待办"),
        ("@Bot @Botany 的待办", "Bot", "@Botany 的待办"),
        ("@纪要 小助手\u2005我的待办", "群聊管家", "我的待办"),
        ("@马骁 的待办", "群聊管家", "@马骁 的待办"),
        ("@群聊管家 记一下\n第一条", "群聊管家", "记一下\n第一条"),
    ],
)
def test_only_the_bots_own_mention_is_taken_out(text, name, left):
    assert addressed(text, name, ROSTER) == left
