"""The ways in which colleagues may name a member, beyond the configured aliases."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from rules.members import Member, Roster
from rules.script import plain

SURNAMES = (
    "王李张刘陈杨黄赵吴徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡杜叶苏魏吕丁沈姚卢姜崔钟谭陆汪范廖贾夏韦邹孟熊秦邱"
    "尹薛闫雷侯陶贺顾郝龚邵钱覃戴莫孔汤"
)
"""Common ones, but for those that are also everyday words before a title (于总部, 向经理, 项目经理)."""
_CALL = re.compile(
    rf"(?<![0-9A-Za-z])[@＠](?:([^\s@＠]{{2,12}})\u2005"
    rf"|([{SURNAMES}周高方任金石白江余于小老阿][一-鿿]{{1,2}}|[A-Z][a-z]{{2,11}})[ ,，:：])"
)
_NOBODY = re.compile("所有|全[体员]|大家|助[手理]|机器人|管家|^all$|^everyone$|bot$|[部组科店群们层]$")
TITLES = ("总", "哥", "姐", "工", "老师", "经理", "主任", "师傅", "医生", "律师", "会计", "店长", "教练")
"""What follows a surname in a nickname. The rules find owners by the same list."""


@lru_cache(maxsize=8)
def loosely(roster: Roster) -> Roster:
    """The same members, also known as 建国, 老王 or 王总 in plain form. A guess never takes somebody's real name."""
    taken = {plain(name) for member in roster for name in member.names}
    return Roster(
        replace(member, aliases=(*map(plain, member.names), *(name for name in _guesses(member) if name not in taken)))
        for member in roster
    )


def strangers(texts: Iterable[str], roster: Roster) -> list[str]:
    """The people whom these texts @-mention and the roster lacks, by any name."""
    called = dict.fromkeys(match[1] or match[2] for text in texts for match in _CALL.finditer(text))
    return [name for name in called if not _NOBODY.search(plain(name)) and not loosely(roster).find(plain(name))]


def _guesses(member: Member) -> list[str]:
    name = plain(member.name)
    if not 2 <= len(name) <= 3 or not all("\u3400" <= char <= "\u9fff" for char in name):
        return []
    surname, given = name[0], name[1:]
    familiar = [f"小{surname}", f"老{surname}", f"阿{name[-1]}", f"{name[-1]}哥", f"{name[-1]}姐"]
    return [*familiar, *(surname + title for title in TITLES), *([given] if len(given) == 2 else [])]
