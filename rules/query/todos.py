"""Which todos a request for a list means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from rules.checks.names import loosely
from rules.extract.words import any_of
from rules.ledger import Action, Item, Status
from rules.members import Member, Roster
from rules.query import words
from rules.query.question import MAX_CHARS, Question, parse
from rules.script import plain
from rules.times import find_period, find_times

LATELY = timedelta(days=7)

_FOR_ME = any_of(
    "(?:帮|替|告诉|麻烦)我 (?:^|[请你\\s,])给我(?![派分安布的]) [发列]给?我 我(?:想|要|来)?(?:看|问|知道|查) 我们 咱们?"
)
_ME = any_of("我 俺 本人 自己 (?<![a-z])my(?![a-z])")
_ASSIGNS = re.compile(r"(?:给.{1,4}?)?(?:派|分配|分(?=[给出的])|安排|布置|交代|交办|交给)")
_OVERDUE = any_of(
    "[逾过超延拖误]了?期 overdue 超时 拖[着了延] 过了?(?:截止|时间|期限) 没按时 晚了 迟了 到期了?还?[没未]"
)
_UNOWNED = any_of("[没无未]有?人(?:认领|接|管|负责|跟|做|领) [待未没]认领 没有?(?:负责人|主|指定|分配|分出去) 无主")
_UNDATED = any_of("[没无未]有?[定写设]?(?:截止|期限|时间|日期|deadline|ddl)")
_DONE = re.compile(r"(?:完成|[做干办弄搞]完|搞定|办结|关掉)(?:了(?![吗没])|的)|已经?(?:完成|办)|(?<![a-z])done")
_NOT_YET = re.compile(r"[没未待要得该需]有?.?(?:完成|[做干办弄搞]完|搞定)")
_CANCELLED = any_of("取消 不做了 砍掉")
_SOON = any_of("快到期 即将到期 快要?截止 马上到期 临期 要到期")
_UP_TO = re.compile(r"(?:之|以)?前|为止")
_WHOSE = re.compile(r"的(?:待办|任务|活|todo)|手[上头里]|名下|[这那]边|相关|有关|关于|还欠")
_UNIT = re.compile(r"(?:部门|部|组|团队|中心|科|室)$")


@dataclass(frozen=True)
class Wanted:
    """Each field that is set narrows the list."""

    status: Status = Status.OPEN
    owners: frozenset[int] | None = None
    whose: str = ""
    """The people or the department, as the heading names them."""
    assigners: frozenset[int] | None = None
    by_whom: str = ""
    overdue: bool = False
    unowned: bool = False
    undated: bool = False
    days: tuple[date, date] | None = None
    """When an open todo is due, or a closed one was closed."""
    days_text: str = ""
    given: bool = False
    """`days` is when it was given instead."""
    subject: Question | None = None
    """What is left of the request, which may name a matter or be mere talk."""
    insists: bool = False
    """The subject is worded as the list's owner or matter."""

    def admits(self, item: Item, now: datetime) -> bool:
        day = item.due.day if item.due else None
        return (
            item.status is self.status
            and (self.owners is None or item.owner in self.owners)
            and (self.assigners is None or (item.created.by in self.assigners and item.owner != item.created.by))
            and (not self.overdue or item.overdue(now))
            and (not self.unowned or item.owner is None)
            and (not self.undated or day is None)
            and self._in_days(item, day, now)
        )

    def _in_days(self, item: Item, due: date | None, now: datetime) -> bool:
        if self.days is None:
            return True
        first, last = self.days
        step = item.created if self.given else item.last(Action.DONE, Action.CANCELLED)
        if step and (self.given or self.status is not Status.OPEN):
            return first <= step.time.date() <= last
        # What is late already is still to be done in a period that includes today.
        return due is not None and due <= last and (first <= due or first <= now.date() <= last)


def wanted(text: str, asker: Member, roster: Roster, now: datetime, glossary: Sequence[str] = ()) -> Wanted:
    said = plain(text[:MAX_CHARS])
    status = _status(said)
    named = [(naming.start, naming.end, naming.members) for naming in loosely(roster).find(said)]
    mine = _FOR_ME.sub(lambda match: " " * len(match[0]), said)
    myself = (asker,) if roster.get(asker.id) else roster.called(asker.name) or (asker,)
    me = [(match.start(), match.end(), myself) for match in _ME.finditer(mine)]
    giving = [person for person in [*named, *me] if _ASSIGNS.match(said, person[1]) and said[: person[0]][-1:] != "给"]
    assigners = [member for _, _, members in giving for member in members]
    owners = [
        member
        for person in ([p for p in named if p not in giving] or me)
        if person not in giving
        for member in person[2]
    ]
    whose = _names(owners, asker)
    department = "" if owners else _department(said, asker, roster)
    if department:
        whose, owners = department, [member for member in roster if member.department == department]
        said = said.replace(plain(_UNIT.sub("", department)), " ")
    given = status is Status.OPEN and _ASSIGNS.search(said) is not None
    days, days_text = _days(said, now, backwards=given or status is not Status.OPEN)
    if days is None and status is not Status.OPEN:
        days, days_text = ((now - LATELY).date(), now.date()), f"最近{LATELY.days}天"
    subject = parse(said if department else text, roster, now, glossary, words.LIST_FILLER)
    letters = sum(len(term.text) for term in subject.terms if term.force == 1)
    insists = not (owners or assigners) and any(_stands_for_list(said, phrase) for phrase in subject.phrases)
    return Wanted(
        status=status,
        owners=frozenset(member.id for member in owners) if owners else None,
        whose=whose,
        assigners=frozenset(member.id for member in assigners) if assigners else None,
        by_whom=_names(assigners, asker),
        overdue=status is Status.OPEN and _OVERDUE.search(said) is not None,
        unowned=_UNOWNED.search(said) is not None,
        undated=_UNDATED.search(said) is not None,
        days=days,
        days_text=days_text,
        given=given and days is not None and days[1] <= now.date(),
        subject=subject if letters > (0 if insists else 1) else None,
        insists=insists,
    )


def _status(said: str) -> Status:
    if _CANCELLED.search(said):
        return Status.CANCELLED
    return Status.DONE if _DONE.search(_NOT_YET.sub("", said)) else Status.OPEN


def _names(members: Sequence[Member], asker: Member) -> str:
    return "、".join(dict.fromkeys("你" if member == asker else member.name for member in members))


def _department(said: str, asker: Member, roster: Roster) -> str:
    if asker.department and re.search("(?:我们|咱们?|本)(?:部门?|组)", said):
        return asker.department
    known = {member.department for member in roster if member.department}
    named = [
        name
        for name in known
        if plain(name) in said or (len(short := _UNIT.sub("", name)) > 1 and plain(short) in said)
    ]
    return max(named, key=lambda name: (len(name), name), default="")


def _days(said: str, now: datetime, *, backwards: bool) -> tuple[tuple[date, date] | None, str]:
    if backwards:
        period = find_period(said, now)
        return ((period.first, period.last), period.text) if period else (None, "")
    if spans := find_times(said, now):
        span = spans[0]
        up_to = span.deadline or _UP_TO.match(said, span.end)
        return (min(now.date(), span.day) if up_to else span.day, span.last_day or span.day), span.text
    return ((now.date(), now.date() + timedelta(days=3)), "三天内") if _SOON.search(said) else (None, "")


def _stands_for_list(said: str, phrase: str) -> bool:
    start = said.find(plain(phrase))
    return start >= 0 and (_WHOSE.match(said, start + len(phrase)) is not None or said[:start].endswith("关于"))
