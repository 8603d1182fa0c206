"""Telling a statement from a question or a request.

A swallowed question goes unanswered and ends up in the minutes, while a missed statement only gets a useless answer.
So a statement needs a positive sign, and any sign of asking outranks it.
"""

import re
from collections.abc import Sequence
from datetime import datetime

from rules.commands.words import ASKS
from rules.extract import is_acknowledgement
from rules.extract.clauses import Clause
from rules.extract.lines import Line, Parser
from rules.extract.words import any_of, cues
from rules.members import Roster
from rules.messages import Message
from rules.routing import Route, question_route
from rules.script import plain

MAX_CHARS = 2000
"""A longer text is material to work on."""


def _in_any_line(words: str) -> re.Pattern[str]:
    return re.compile(any_of(words).pattern, re.MULTILINE)


_OPENING = r"(?:^|[,。;!:\s])(?:那么?|再|先|就|顺便|另外|然后|快|赶紧)?"
_LINK = re.compile(r"https?://[!-~]+")
_ASKING = _in_any_line(r"""
什么 怎 咋 为[啥何什] 到底 好[远久] 何[时处人地] 几(?![乎何]) 多[久大长高远重宽] 与否 能否 可否 有无 干嘛
神马 啷个 [点边][样个度]$ 咩
(?:[嘛伐未不]|[了好完到]没有?)(?:$|[\s,]) 在那[里儿]$ 是[^\s,]{1,16}吧(?:$|\W)
是.{1,16}还是 还是.{0,8}$(?<![了吧]) (?:[对是没]|好?了|不会|应该.{1,12})吧(?:$|\W)
对不对 没错吧 [是有在为叫]$ [改推延挪]到$
不知 不清楚 不确定 [没不]记得 记不[清得住] 忘(?:记|了)
(?<![a-z])(?:what|when|where|who|why|how|which|any|status|eta)(?![a-z])
^(?:is|are|do|does|did|can|could|has|have|will)\s
""")
_REQUESTING = _in_any_line(rf"""
{_OPENING}(?:请|麻烦|劳驾|能|可以)?你?(?:帮|给我|替我|告诉我|发我|教|求)
{_OPENING}(?:请|麻烦|你)?[查找搜看列写算说讲念问翻想编拟理捋来出发给做改](?:一?[下个份句段条版点]|[查找看说讲算列想])
{_OPENING}(?:请|麻烦)?(?:查|搜|列|总结|汇总|概括|归纳|整理|梳理|翻译|润色|改写|起草|生成)
{_OPENING}(?:请|麻烦)?(?:解释|分析|介绍|推荐|统计|对比|比较|计算|显示|导出|回顾)
{_OPENING}(?:你|您) 我想要
我们?(?:也|还|就)?(?:想|要|需要)(?:知道|了解|问|看|查|找|确认|一[份个下段])
我[问看查]一?下 {_OPENING}我们?(?:在找|找不到|没找到)
(?:发|给|告诉|念给|列给|整理给)我(?:看|一?下|一份)看?$
翻译?成 排一[排下] ^(?:谢|多谢|辛苦) [说提发讲]过
(?:[列找查搜翻]出来|[列查搜找翻]一?下|[总汇][结总]一?下)$ (?:看看|说说|讲讲)$
(?<![a-z])(?:show|list|tell|summari[sz]e|find|translate|help)(?![a-z])
""")
_SUBJECT_OF_INQUIRY = re.compile(
    "(?:待办|代办|todos?|进[度展]|情况|状态|结果|结论|[未没]完成?的?(?:事项|任务|工作)|负责人|截止(?:日期|时间)?|的(?:任务|事情?|事项|活儿?|工作|安排|东西))$"
)
_NAMES_A_DIGEST = re.compile("纪要|总结|摘要|小结|汇总|聊天记录|消息|讨论")
_SETTLING = _in_any_line("""
决定(?!的) 定了 敲定 拍板 说定 定[在为于成下] 确定(?!的)
就[按用走选定] 就这[么样][定办] 继续用 照[常旧] 统一[用按走] 一律
以后都? 今后 即日起 [起开]始?(?:执行|实行|生效) 为准
[改换调挪延推提][到成为至] (?:推迟|延期|取消|作废|暂停|暂缓)(?:[了到至]|$) 提前到
不[用做搞发要]了 先不 不再 [涨降][到至价]
""")
_DEFINING = re.compile(r"\w{2}[^\S\n]?(?:(?<![但要于就还可总])是|:(?!\d\d)|=|(?<![现正实存])在|叫)[^\S\n]?[^\s的]{2}")
_VALUE = re.compile(
    r"(?:密码|电话|手机|号码?|地址|账号|邮箱|链接|[单售总底报]价|预算|金额|库存|数量)为?[^\S\n]?[a-z\d¥]{2}"
)
_EVENT = re.compile(
    "开会|[例周晨早年]会|评审|培训|上线|发版|放假|停[电水网]|到货|出差|请假|休假|验收|截止|来访|团建|聚餐"
)


def is_statement(text: str, roster: Roster, glossary: Sequence[str], now: datetime) -> bool:
    """Whether text said to the bot tells it something, and wants nothing back."""
    if len(text) > MAX_CHARS or is_acknowledgement(text) or asks(text):
        return False
    line = _line(text, roster, glossary, now)
    if not line.clauses or line.idle or _wants_something(line):
        return False
    # With a deadline, 整理 and 纪要 are somebody's work and not a request for minutes.
    pressed = any(clause.deadline and clause.deadline.deadline for clause in line.clauses)
    if not pressed and question_route(text) in (Route.TODOS, Route.MINUTES, Route.PROGRESS):
        return False
    said = plain(text)
    return bool(_DEFINING.search(said) or _VALUE.search(said)) or _assigns(line) or any(map(_tells, line.clauses))


def asks(text: str) -> bool:
    """Whether anything in the text reads as a question."""
    said = _LINK.sub("链接", plain(text)).strip(" \n。.!~…啊呀哈哦")
    return any(pattern.search(said) for pattern in (ASKS, cues.ASKING, _ASKING))


def _line(text: str, roster: Roster, glossary: Sequence[str], now: datetime) -> Line:
    return Parser(roster, glossary).line(Message(0, "", now, 0, "", text))


def _wants_something(line: Line) -> bool:
    """An order with no other addressee is for the bot, and a bare subject such as 小马的进度 is a search."""
    last = line.clauses[-1]
    if _SUBJECT_OF_INQUIRY.search(last.plain) and not (_promises(last) and "K" not in last.shape[-3:]):
        return True
    return _REQUESTING.search(line.plain.strip(" \n。.!~")) is not None and not _calls_a_member(line)


def _calls_a_member(line: Line) -> bool:
    """Whether it opens by addressing somebody, whom its orders are then for: @小马 查一下, or 小马，你查一下."""
    naming = line.words[0].naming
    following = line.plain[naming.end :].lstrip(" ,") if naming else ""
    return naming is not None and (following.startswith(("你", "您")) or (naming.at and not following.startswith("的")))


def _assigns(line: Line) -> bool:
    """A member is called by name, or listed, with work to do: 小马 清单下周一给我."""
    naming = line.words[0].naming
    set_off = naming is not None and re.match("[ ,](?!的)", line.plain[naming.end :])
    called = set_off or _calls_a_member(line) or any(clause.listed and "N" in clause.shape for clause in line.clauses)
    acts = any(clause.head is not None and not clause.past for clause in line.clauses)
    pressed = any(clause.deadline or re.search("[YPSB]", clause.shape) for clause in line.clauses)
    return bool(called) and acts and pressed and not _NAMES_A_DIGEST.fullmatch(line.words[-1].plain)


def _tells(clause: Clause) -> bool:
    return _promises(clause) or _reports(clause) or _settles(clause) or _announces(clause)


def _promises(clause: Clause) -> bool:
    """Somebody is to do something: there is a doer, a verb, and a time or a word of intent."""
    if clause.head is None or clause.shape.endswith("K"):
        return bool(cues.TAKING.match(clause.plain))
    doer = re.search("[INUAY]", clause.front) or re.match("[GP]N", clause.shape)
    intent = clause.deadline or re.search("[MSLBP]", clause.shape) or clause.verb in ("负责", "跟进", "牵头")
    if _NAMES_A_DIGEST.fullmatch(clause.verb) and clause.head == len(clause.words) - 1:  # 小马今天总结
        return False
    limit = clause.deadline is not None and clause.deadline.deadline
    describes = "K" in clause.shape[clause.head : clause.head + 3]  # 小马今天发的报价
    return bool(((doer and intent) or limit or clause.entrusts or clause.under_way) and not describes)


def _reports(clause: Clause) -> bool:
    finished = re.search("[VCxg]E[Zm]?$|VC?E|H[^K]*V|XV", clause.shape) or re.search(
        "(?:完毕|完成|搞定|done)$", clause.plain
    )
    return bool(finished) and "K" not in clause.shape[-2:] and not re.match("[TA]*[HX]|I?c[^V]", clause.shape)


def _settles(clause: Clause) -> bool:
    found = _SETTLING.search(clause.plain)
    return found is not None and "的" not in clause.plain[found.end() : found.end() + 1] and len(clause.plain) > 4


def _announces(clause: Clause) -> bool:
    """An event with the time that it is set for: 周四下午三点开会."""
    span, event = clause.deadline, _EVENT.search(clause.plain)
    return span is not None and event is not None and (span.at is not None or clause.plain.endswith(event[0]))
