"""How a post words a todo: who does what, by when, and what has happened to it."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from enum import StrEnum

from bot.delivery.post import Line
from bot.minutes import wording
from bot.minutes.view import Minutes
from rules.checks.wording import share, terms
from rules.ledger import Action, Due, Item, Kind, Origin, Status, Step, fold
from rules.members import Roster
from rules.script import plain
from rules.workdays import add_workdays

SOON_WORKDAYS = 2
MAX_REMARKS = 2
_TOLD = 0.65
"""The share of a text's words that other lines must hold for it to be a repeat."""
_NAMES_THE_WORK = 0.35
_FIGURE = re.compile("[0-9]+")
_FOR_ALL = re.compile("^全(?:[员員]|[体體](?:[同职職员員人][事工员員])?)|（全[员員体體][^（）]{0,4}）$")
_EXPLAINED = {Action.NOTED: "", Action.DUE_MOVED: "改期", Action.REASSIGNED: "换人", Action.REOPENED: "返工"}
_EVERYONE = re.compile("大家|各位(?=[, :]|同[事志仁]|$)|所有人|全[员体]|每个?人|@all|人人")
_EACH_UNIT = re.compile("各(?:部门|科室|门?店|班组|小?组|班|单位|项目部?)")
_SEVERAL = re.compile("各[位自]|^.{1,5}们[, ]|都[得要给交发填报把]")
_HAS_SUBJECT = re.compile(r"各|(?!每人|全[员体])\w{2,8}[将须需]")
_NEAR_DAYS = {0: "今天", 1: "明天"}


class State(StrEnum):
    """Why a post lists a todo, most pressing first."""

    LATE = "已逾期"
    REPORTED = "待确认"
    NEW = "新增"
    DELAYED = "延期"
    HANDED = "换人"
    TAKEN = "已认领"
    CHANGED = "变更"
    PROGRESS = "进展"
    TODAY = "今日到期"
    TOMORROW = "明日到期"
    SOON = "即将到期"
    OPEN = "进行中"


def repeats(text: str, evidence: Collection[int], lines: Iterable[Line], roster: Roster) -> bool:
    """Whether lines that rest on the same messages already say this."""
    told = "\n".join(
        row for line in lines if not set(evidence).isdisjoint(line.evidence) for row in (line.text, *line.details)
    )
    return share(text, plain(told), roster) >= _TOLD and all(figure in told for figure in _FIGURE.findall(text))


class TodoLines:
    def __init__(self, minutes: Minutes) -> None:
        self._minutes, self._roster, self._now = minutes, minutes.roster, minutes.period.end
        self._today = self._now.date()
        self._soon = add_workdays(self._today, SOON_WORKDAYS)
        self._departments = list(dict.fromkeys(member.department for member in self._roster if member.department))

    def state(self, item: Item) -> State | None:
        """None for an open todo that is neither news nor near its deadline."""
        changes, due = self.news(item), item.due.day if item.due else None
        if not changes and item.dormant(self._now):
            return None
        if item.overdue(self._now):
            return State.REPORTED if _reported(item) else State.LATE
        if item.created in changes:
            return State.NEW
        if any(step.action is not Action.NOTED for step in changes):
            before = self._before(item)
            was, former = before.due, before.owner
            if was and was.day and due and was.day < due:
                return State.DELAYED
            return State.CHANGED if former == item.owner else State.TAKEN if former is None else State.HANDED
        if changes:
            return State.PROGRESS
        if due is None or due > self._soon:
            return None
        days = (due - self._today).days
        return (State.TODAY, State.TOMORROW)[days] if days in _NEAR_DAYS else State.SOON

    def news(self, item: Item) -> list[Step]:
        """The period's steps that this todo's line would tell of, and no other line does."""
        sure = (step for step in self._minutes.changes(item) if not step.doubtful or step.action is Action.CREATED)
        return [step for step in sure if step.action is not Action.NOTED or self._remark(step, item)]

    def place(self, item: Item) -> tuple[int, bool, datetime, int]:
        """A key that sorts by department, in the roster's order, and then by deadline."""
        department = [*self._departments, None].index(self._department(item))
        return department, item.owner is None, wording.by_deadline(item), item.number

    def listed(self, item: Item, state: State | None) -> Line:
        """The line of an open todo, headed by `state`, or without one by its department."""
        tag = state or (self._departments and (self._department(item) or wording.NO_DEPARTMENT))
        before = self._before(item)
        owner = self._owner(item, before, with_department=state is not None)
        row = f"负责人：{owner}；期限：{self._deadline(item, before)}"
        details = (row + "；已重新打开" * self._did(item, Action.REOPENED), *self._progress(item, before))
        called = any(step.action is not Action.NOTED and not step.doubtful for step in self.news(item))
        text = f"{f'【{tag}】' if tag else '· '}{self.number(item)}{_task(item)}"
        return Line(text, item.evidence, item.owner if called else None, item.key, details=details)

    def closed(self, item: Item) -> Line:
        """The line of a finished or cancelled todo. A result that names the work stands in for the task."""
        step = item.last(Action.DONE, Action.CANCELLED)
        task, remark = _task(item), self._remark(step, item) if step else ""
        shared = terms(item.text, self._roster) & terms(remark, self._roster)
        names_it = len(shared) > 1 or share(item.text, plain(remark), self._roster) >= _NAMES_THE_WORK
        if item.status is Status.DONE and names_it:
            task, remark = remark, ""
        people = "，".join(self._credits(item, step, task + remark))
        text = f"· {self.number(item)}{task}" + (f"（{people}）" if people else "")
        return Line(text, item.evidence, item=item.key, details=(remark,) if remark else ())

    def number(self, item: Item) -> str:
        return f"#{item.number} " if item.kind is Kind.TODO and self._minutes.group.config.todo_numbers else ""

    def _department(self, item: Item) -> str | None:
        owner = self._roster.get(item.owner)
        return (owner.department or None) if owner else None

    def _before(self, item: Item) -> Item:
        """The todo as it stood before the period, or as it is if it is new."""
        return fold(step for step in item.steps if not self._minutes.period.holds(step)).get(item.key, item)

    def _did(self, item: Item, *actions: Action) -> bool:
        return any(step.action in actions for step in self.news(item))

    def _owner(self, item: Item, before: Item, *, with_department: bool) -> str:
        name, former = self._roster.name(item.owner), self._roster.name(before.owner)
        if name is None:
            source = self._minutes.sources.get(item.created.evidence[0]) if item.created.evidence else None
            said = plain(source.text) if source and not former else ""
            if units := _EACH_UNIT.search(said):
                return units[0]
            if _EVERYONE.search(said) and not _HAS_SUBJECT.match(plain(item.text)):
                return "全员"
            return "相关人员" if _EVERYONE.search(said) or _SEVERAL.search(said) else "待定"
        department = self._department(item) if with_department else None
        owner = f"{name}（{department}）" if department else name
        return f"由{former}改为{owner}" if former and former != name else owner

    def _deadline(self, item: Item, before: Item) -> str:
        """A deadline is given in the speaker's words while it is news, and by its date from then on."""
        due, former = item.due, before.due
        was = former.day if former and former.day != (due and due.day) else None
        if due is None:
            return f"未定（原为{self._day(was)}）" if was else "未定"
        if due.day and not due.inferred and not self._did(item, Action.CREATED, Action.DUE_MOVED):
            words = self._named(due.day, due)
        else:
            words = wording.deadline(due, wording.due_said_on(item), self._today)
        late = "是否完成待确认" if _reported(item) else wording.lateness(item, self._now)
        return (f"由{self._day(was)}改为" if was else "") + "，".join(filter(None, [words, late]))

    def _day(self, day: date) -> str:
        return wording.day(day, self._today)

    def _named(self, day: date, due: Due) -> str:
        clock = f"{due.at:%H:%M}" if due.at else "".join(wording.PART_OF_DAY.findall(due.text)[:1])
        if near := _NEAR_DAYS.get((day - self._today).days):
            return f"{near}（{self._day(day)}）{clock}"
        return f"{self._day(day)}（{wording.weekday(day)}）{clock}"

    def _progress(self, item: Item, before: Item) -> list[str]:
        """Why it changed in the period, and the latest word on how far it is. A task for several has each one's."""
        remarked = [step for step in item.steps if step.action in _EXPLAINED and self._remark(step, item)]
        reason = next((step for step in reversed(remarked) if step.action is not Action.NOTED), None)
        reports = [s for s in remarked if s.action is Action.NOTED and (reason is None or s.time >= reason.time)]
        latest = (
            list({step.by: step for step in reports}.values())[-MAX_REMARKS:] if item.owner is None else reports[-1:]
        )
        rows = []
        if before.text != item.text:
            rows.append(f"原为：{before.text}")
        if reason and self._minutes.period.holds(reason):
            rows.append(self._remark(reason, item))
        elif reason and not latest:
            rows.append(f"{self._day(reason.time.date())}{_EXPLAINED[reason.action]}：{self._remark(reason, item)}")
        if latest:
            day = max(step.time for step in latest).date()
            dated = "" if day == self._today else f"截至{self._day(day)}，"
            rows.append(dated + "；".join(dict.fromkeys(self._remark(step, item) for step in latest)))
        return rows

    def _credits(self, item: Item, closing: Step | None, told: str) -> Iterator[str]:
        """The owner, a former one, and whoever else closed it, but for those whom the line has named."""
        owner, former = self._roster.name(item.owner), self._roster.name(item.created.owner)
        if owner and owner not in told:
            yield owner
        if former and former != owner and former not in told and self._did(item, Action.REASSIGNED):
            yield f"原由{former}负责"
        sources = self._minutes.sources
        if closing and item.owner not in (
            closing.by,
            *(sources[seq].author for seq in closing.evidence if seq in sources),
        ):
            other = self._roster.name(closing.by)
            if other and other not in told:
                yield f"{other}确认完成" if item.status is Status.DONE else f"由{other}取消"

    def _remark(self, step: Step, item: Item) -> str:
        """What the model wrote about a change, once checked against its messages, unless a topic says the same."""
        if step.origin is not Origin.MODEL or step.doubtful or not step.text or step.text == item.text:
            return ""
        topics = (Line(topic.summary, topic.evidence) for topic in self._minutes.topics)
        told = step.action is Action.NOTED and repeats(step.text, step.evidence, topics, self._roster)
        return "" if told else step.text.rstrip("。")


def _reported(item: Item) -> bool:
    """Whether somebody has said that it is done, and that awaits confirmation."""
    return item.doubt is not None and item.doubt.action is Action.DONE


def _task(item: Item) -> str:
    return _FOR_ALL.sub("", item.text.rstrip("。")) + wording.unsure(item)
