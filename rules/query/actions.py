"""Claims to have done something, which only code may make."""

import re
from collections.abc import Iterable

from rules.script import plain

_DEED = (
    "(?:记录|记下|记入|登记|提醒|通知|转告|转达|转发|转给|发送|发给|创建|新建|添加|加入|修改|更新|改[到成为好]|标记|标为|设置|设定|设好"
    "|删除|取消|关闭|安排|预订|预约|催|联系|保存|同步|提交|处理|办好|完成)"
)
_OWN = re.compile(
    rf"(?:已经?|会|将|这就|马上)(?:为|帮|给|替)[你您]|[帮给替为][你您].{{0,8}}{_DEED}好?了|提醒[你您]"
    rf"|(?:好的|收到|没问题)[,!。 ]{{1,2}}已经?.{{0,12}}{_DEED}|已经?[把将].{{1,20}}(?:标记|标为|记入|加入待办)"
    r"|已经?(?:记下|记入|记录在案|设置提醒|设好提醒|创建待办|加入待办|添加到待办|标记为)"
)
_FIRST_PERSON = re.compile(rf"我(?:已经?|会|将|这就|马上|稍后|来|刚)(?:[把将给向跟].{{1,20}}?)?{_DEED}")
_QUOTED = re.compile(r"“[^“”]{0,400}”|「[^「」]{0,400}」")


def claimed_action(reply: str, said: Iterable[str], *, drafting: bool = False) -> str | None:
    """The words in which a reply says that the bot did or will do something, unless a member said them.

    A draft speaks in the asker's voice, so there 我 is not the bot.
    """
    text, sources = plain(_QUOTED.sub(" ", reply) if drafting else reply), plain("\n".join(said))
    patterns = (_OWN,) if drafting else (_OWN, _FIRST_PERSON)
    return next((m[0] for pattern in patterns for m in pattern.finditer(text) if m[0] not in sources), None)
