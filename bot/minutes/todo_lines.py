"""How a post words a todo: who does what, by when, and what has happened to it."""

import re
from collections.abc import Collection, Iterable
from datetime import date, datetime, timedelta
from enum import StrEnum

from bot.delivery.post import Line
from bot.minutes import wording
from bot.minutes.view import Minutes
from rules.checks.wording import share
from rules.ledger import Action, Due, Item, Origin, Status, Step, fold
from rules.members import Roster
from rules.script import plain
from rules.workdays import add_workdays

SOON_WORKDAYS = 3
MAX_REMARKS = 3
FRESH = timedelta(days=3, hours=12)
"""How long a report of progress is repeated beside a todo that is not late."""
_TOLD = 0.8
"""The share of a text's words that other lines must hold for it to be a repeat."""
_EXPLAINED = (Action.NOTED, Action.DUE_MOVED, Action.REASSIGNED, Action.REOPENED)
_EVERYONE = re.compile(
    "大家|各位|所有人|全[员体]|每个?人|各(?:自|部门|科室|门?店|组|班)|@all|人人|^.{1,5}们[, ]|都[得要给交发填报把]"
)
_NEAR_DAYS = {0: "今天", 1: "明天"}


class State(StrEnum):
    """Why a post lists a todo, most pressing first."""

    LATE = "已逾期"
    NEW = "新增"
    DELAYED = "延期"
    CHANGED = "变更"
    PROGRESS = "进展"
    TODAY = "今日到期"
    SOON = "即将到期"
    CANCELLED = "已取消"


def repeats(text: str, evidence: Collection[int], lines: Iterable[Line], roster: Roster) -> bool:
    """Whether lines that rest on the same messages already say this."""
    told = "\n".join(line.text for line in lines if any(seq in evidence for seq in line.evidence))
    return share(text, plain(told), roster) >= _TOLD


class TodoLines:
    def __init__(self, minutes: Minutes) -> None:
        self._minutes, self._roster, self._now = minutes, minutes.roster, minutes.period.end
        self._today = self._now.date()
        self._soon = add_workdays(self._today, SOON_WORKDAYS)
        self._departments = list(dict.fromkeys(member.department for member in self._roster if member.department))

    def state(self, item: Item) -> State | None:
        """None for an open todo that is neither news nor near its deadline."""
        if item.status is Status.CANCELLED:
            return State.CANCELLED
        changes, due = self.news(item), item.due.day if item.due else None
        if not changes and item.dormant(self._now):
            return None
        if item.overdue(self._now):
            return State.LATE
        if item.created in changes:
            return State.NEW
        if any(step.action is not Action.NOTED for step in changes):
            was = self._before(item).due
            return State.DELAYED if was and was.day and due and was.day < due else State.CHANGED
        if changes:
            return State.PROGRESS
        return None if due is None or due > self._soon else State.TODAY if due == self._today else State.SOON

    def news(self, item: Item) -> list[Step]:
        """The period's steps that this todo's line would tell of, and no other line does."""
        sure = (step for step in self._minutes.changes(item) if not step.doubtful or step.action is Action.CREATED)
        return [step for step in sure if step.action is not Action.NOTED or self._remark(step, item)]

    def place(self, item: Item) -> tuple[int, bool, datetime, int]:
        """A key that sorts by department, in the roster's order, and then by deadline."""
        department = [*self._departments, None].index(self._department(item))
        return department, item.owner is None, wording.by_deadline(item), item.number

    def listed(self, item: Item, state: State | None) -> Line:
        """The line of an open or cancelled todo, headed by `state`, or without one by its department."""
        tag = state or (self._departments and (self._department(item) or wording.NO_DEPARTMENT))
        terms = [f"负责人：{self._owner(item, with_department=state is not None)}"]
        if item.status is Status.OPEN:
            terms += filter(None, [self._deadline(item), "已重新打开" * self._did(item, Action.REOPENED)])
        remarks = self._progress(item) if item.status is Status.OPEN else [self._outcome(item)]
        text = "。".join(filter(None, [_task(item), "；".join(terms), *remarks]))
        called = item.status is Status.OPEN and any(
            s.action is not Action.NOTED and not s.doubtful for s in self.news(item)
        )
        opening = f"【{tag}】" if tag else "· "
        return Line(f"{opening}#{item.number} {text}", item.evidence, item.owner if called else None, item.key)

    def finished(self, item: Item) -> Line:
        name, task = self._roster.name(item.owner) or "", _task(item)
        # Only the model's wording is sure to open with a verb.
        done = (
            f"{name}已{task}" if name and item.created.origin is Origin.MODEL else " ".join(filter(None, [name, task]))
        )
        return Line(
            f"· #{item.number} {'。'.join(filter(None, [done, self._outcome(item)]))}", item.evidence, item=item.key
        )

    def _department(self, item: Item) -> str | None:
        owner = self._roster.get(item.owner)
        return (owner.department or None) if owner else None

    def _before(self, item: Item) -> Item:
        """The todo as it stood before the period, or as it is if it is new."""
        return fold(step for step in item.steps if not self._minutes.period.holds(step)).get(item.key, item)

    def _did(self, item: Item, *actions: Action) -> bool:
        return any(step.action in actions for step in self.news(item))

    def _owner(self, item: Item, *, with_department: bool) -> str:
        name, former = self._roster.name(item.owner), self._roster.name(self._before(item).owner)
        if name is None:
            source = self._minutes.sources.get(item.created.evidence[0]) if item.created.evidence else None
            return "全员" if source and not former and _EVERYONE.search(plain(source.text)) else "待定"
        department = self._department(item) if with_department else None
        owner = f"{name}（{department}）" if department else name
        return f"由{former}改为{owner}" if former and former != name else owner

    def _deadline(self, item: Item) -> str:
        """A deadline is given in the speaker's words while it is news, and by its date from then on."""
        due, former = item.due, self._before(item).due
        was = former.day if former and former.day != (due and due.day) else None
        if due is None:
            return f"期限：不再限于{self._day(was)}" if was else ""
        if due.day and not due.inferred and not self._did(item, Action.CREATED, Action.DUE_MOVED):
            words = self._named(due.day, due)
        else:
            words = wording.deadline(due, (item.last(Action.DUE_MOVED) or item.created).time.date(), self._today)
        reported = item.doubt is not None and item.doubt.action is Action.DONE
        late = "是否完成待确认" if reported else wording.lateness(item, self._now)
        return "期限：" + (f"由{self._day(was)}改为" if was else "") + "，".join(filter(None, [words, late]))

    def _day(self, day: date) -> str:
        return wording.day(day, self._today)

    def _named(self, day: date, due: Due) -> str:
        clock = f"{due.at:%H:%M}" if due.at else ""
        if near := _NEAR_DAYS.get((day - self._today).days):
            return f"{near}（{self._day(day)}）{clock}"
        return f"{self._day(day)}（{wording.weekday(day)}）{clock}"

    def _progress(self, item: Item) -> list[str]:
        """Why it changed in the period, and the latest word on how far it is. A task for several has each one's."""
        remarked = [step for step in item.steps if step.action in _EXPLAINED and self._remark(step, item)]
        reasons = [step for step in remarked if step.action is not Action.NOTED and self._minutes.period.holds(step)]
        since = datetime.min if item.overdue(self._now) else min(self._now - FRESH, self._minutes.period.start)
        since = max([since, *(step.time for step in reasons)])
        reports = [step for step in remarked if step.action is Action.NOTED and step.time >= since]
        latest = (
            list({step.by: step for step in reports}.values())[-MAX_REMARKS:] if item.owner is None else reports[-1:]
        )
        steps = sorted([*reasons[-1:], *latest], key=lambda step: step.time)
        if not steps:
            return []
        day = steps[-1].time.date()
        dated = f"截至{self._day(day)}，" if latest and day != self._today else ""
        return [dated + "；".join(dict.fromkeys(self._remark(step, item) for step in steps))]

    def _outcome(self, item: Item) -> str:
        step = item.last(Action.DONE, Action.CANCELLED)
        if step is None:
            return ""
        done, remark = item.status is Status.DONE, self._remark(step, item)
        handed = done and self._did(item, Action.REASSIGNED) and item.created.owner != item.owner
        former = self._roster.name(item.created.owner) if handed else None
        speakers = {self._minutes.sources[seq].author for seq in step.evidence if seq in self._minutes.sources}
        other = None if item.owner in (step.by, *speakers) else self._roster.name(step.by)
        credit = "" if not other or other in remark else f"{other}确认完成" if done else f"由{other}取消"
        return "；".join(filter(None, [f"原由{former}负责" if former and former not in remark else "", remark, credit]))

    def _remark(self, step: Step, item: Item) -> str:
        """What the model wrote about a change, once checked against its messages, unless a topic says the same."""
        if step.origin is not Origin.MODEL or step.doubtful or not step.text or step.text == item.text:
            return ""
        topics = (Line(topic.summary, topic.evidence) for topic in self._minutes.topics)
        told = step.action is Action.NOTED and repeats(step.text, step.evidence, topics, self._roster)
        return "" if told else step.text.rstrip("。")


def _task(item: Item) -> str:
    return item.text.rstrip("。").removesuffix("（全员）") + wording.unsure(item)
