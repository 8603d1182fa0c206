"""Knowing our own posts when they come back, forwarded, quoted or pasted."""

import re

UNDO_HINT = "（有误可说“撤销”）"

_MARKS = re.compile(
    r"""
      ^\W{0,4}基[于於]\ .{5,40}\ 的\ \d{1,9}\ [条條]群聊[记記][录錄]          # the opening of minutes
    | \ ·\ \d{1,2}月\d{1,2}日.{0,24}\ (?:[纪紀]要|周报|待办提醒)\W{0,4}(?:\d{1,3}/\d{1,3}\W{0,4})?$   # a title
    | ^(?:·\ |【[^】\n]{1,20}】)[#＃]\d{1,9}\ \S              # a todo's line
    | ^【(?:已逾期|已[认認][领領]|新增|延期|[换換]人|[变變]更|[进進]展|[今明]日到期|即[将將]到期|[进進]行中)】
      .{1,400}\n\s{1,4}[负負][责責]人：
    | [（，]规则模式）\s{0,4}$ | ^群聊记录里没有找到答案      # an answer...
    | ^·\ .{1,200}（[^（）\n]{1,30}\ (?:\d{1,2}月\d{1,2}日|\d\d:\d\d)）$   # ...and one of its sources
    | ^\W{0,4}定时提醒\ ·\ \S | ^·\ 提醒\d{1,9}\ ·\            # a member's reminder, sent or listed
    | ^[#＃]\d{1,9}“ | ^可以这样@我：$ | [？。]@我回复.{1,30}即可     # a refusal, the help, a question back
    | ^已(?:撤销你的上一条命令：|暂停.{2,6}。.{0,60}说“恢复|恢复记录。暂停期间) | ^只有群管理员（.{1,200}）可以暂停
    """,
    re.MULTILINE | re.VERBOSE,
)
_SUGGESTION = re.compile("(?:可以说|比如)“([^”\\n]{1,30})”")


def is_own_post(text: str) -> bool:
    if UNDO_HINT in text or _MARKS.search(text):
        return True
    suggestion = _SUGGESTION.search(text)  # most other replies end by saying which command to use
    if suggestion is None:
        return False
    from rules.commands import looks_like_command  # its patterns are slow to compile, and seldom needed here

    return looks_like_command(suggestion[1])
