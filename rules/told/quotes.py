"""A quote comes without author or time. What that leaves open, and how a member fills it in."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from rules.commands.words import ASKS
from rules.ledger import Due
from rules.members import Member, Roster
from rules.script import plain
from rules.times import TimeSpan, as_due, find_period, find_times

MAX_ANSWER_CHARS = 60
_PERSON = re.compile("我(?![们司方])|你(?!们)|您")
_SAYING = "(?:说|发|讲|写|提|答应|承诺|回)"
_ME = re.compile("我(?:自己|本人)?")
_NOW = re.compile("刚才|刚刚|方才|刚")
_FILLER = re.compile(rf"这[句条段个]?话?|那|就?是|在?群里|原话|截止|期限|{_SAYING}的|[的啊呀哈哦呢啦在]|[\W_]")
_SURNAME = (
    "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪"
    "范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤常温康施文牛樊葛邢安齐易乔伍庞"
    "颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳管柴蒙鲍华]"
)
_UNLISTED = re.compile(
    rf"[老小阿]{_SURNAME}|{_SURNAME}(?:总|哥|姐|工|老师|经理|主任|师傅)|(?P<bare>{_SURNAME}[\u4e00-\u9fff]{{1,2}})"
)
_OUTSIDER = re.compile("客户|[甲乙对]方|房东|供应商|厂家|别人|人家|他|她|同事|领导|老板|物业")
_GIVING_UP = re.compile(r"我?也?(?:不知道|不清楚|不记得|记不清|忘了|忘记|算了|不用)了?(?:是?谁说的)?了?\W{0,3}")
_FAR = timedelta(days=40)
"""Longer than any month, so that no relative day means the same at both ends."""


@dataclass(frozen=True)
class Attribution:
    """What a member says about a quote."""

    members: tuple[Member, ...] = ()
    """Everybody who goes by the name given."""
    stranger: str | None = None
    """A colleague whom the bot has not met."""
    said: datetime | None = None
    due: Due | None = None
    unknown: bool = False
    """They cannot tell, or the speaker is not of the group."""

    @property
    def names_speaker(self) -> bool:
        return bool(self.members or self.stranger)


def is_personal(quote: str) -> bool:
    return _PERSON.search(plain(quote)) is not None


def needs_speaker(quote: str, roster: Roster) -> bool:
    """Whether the words mean something else in another mouth."""
    return is_personal(quote) or not roster.find(quote)


def needs_day(quote: str, now: datetime) -> bool:
    """Whether the words mean something else on another day."""
    then, today = ([f"{span.day:%m%d}" for span in find_times(quote, moment)] for moment in (now - _FAR, now))
    return then != today


def read_attribution(text: str, roster: Roster, asker: Member, now: datetime) -> Attribution | None:
    """小马 昨天说的, 是我 or 周五. None if the text says anything beyond who and when."""
    text = text.strip()
    said = plain(text)
    if _GIVING_UP.fullmatch(said):
        return Attribution(unknown=True)
    if not said or len(said) > MAX_ANSWER_CHARS or ASKS.search(said):
        return None
    spans, namings = find_times(text, now), roster.find(text)
    rest = said
    for start, end in [(span.start, span.end) for span in spans] + [(name.start, name.end) for name in namings]:
        rest = rest[:start] + " " * (end - start) + rest[end:]
    moment, due = _when(spans, said, now)
    moment = moment or (now if _NOW.search(rest) else None)
    rest = _FILLER.sub("", _NOW.sub("", rest))
    if len(namings) > 1 or (namings and rest):
        return None
    if namings or _ME.fullmatch(rest):
        return Attribution(namings[0].members if namings else (asker,), said=moment, due=due)
    if not rest:
        return Attribution(said=moment, due=due) if moment or due else None
    saying = re.search(f"{_SAYING}的", said)
    if saying and _OUTSIDER.fullmatch(rest):
        return Attribution(unknown=True)
    name = _UNLISTED.fullmatch(rest)
    return Attribution(stranger=rest, said=moment, due=due) if name and (saying or not name["bare"]) else None


def _when(spans: list[TimeSpan], said: str, now: datetime) -> tuple[datetime | None, Due | None]:
    """When it was said, and any deadline. A bare weekday is the deadline if it is still to come this week."""
    moment = due = None
    monday = now.date() - timedelta(days=now.weekday())
    for span in spans:
        period = find_period(span.text, now)
        day = period.first if period and period.first == period.last else None
        saying = re.match(rf"[^,]{{0,6}}{_SAYING}的", said[span.end :])
        past = day and day <= now.date() and (saying or day >= monday or span.day <= now.date())
        if day and past and not span.deadline:
            # Midnight is how a stored message says that its time of day is not known.
            clock = span.at or (now.time() if day == now.date() else time.min)
            moment = moment or min(datetime.combine(day, clock), now)
        elif (span.last_day or span.day) >= now.date():
            due = due or as_due(span)
    return moment, due
