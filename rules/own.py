"""Knowing our own posts when they come back, forwarded, quoted or pasted."""

import re

_MARKS = re.compile(
    r"""
      ^\W{0,4}基于\ .{5,40}\ 的\ \d{1,9}\ 条群聊记录          # the opening of minutes
    | \ ·\ \d{1,2}月\d{1,2}日.{0,24}\ (?:纪要|周报)\W{0,4}(?:\d{1,3}/\d{1,3}\W{0,4})?$   # a title
    | ^(?:·\ |【[^】\n]{1,20}】)[#＃]\d{1,9}\ \S              # a todo's line
    """,
    re.MULTILINE | re.VERBOSE,
)


def is_own_post(text: str) -> bool:
    return _MARKS.search(text) is not None
