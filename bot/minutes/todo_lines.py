"""How a post words a todo: who does what, by when, and what has happened to it."""

import re
from collections.abc import Collection, Iterable
from datetime import date, datetime

from bot.delivery.post import Line
from bot.minutes import wording
from bot.minutes.view import Minutes
from rules.checks.wording import share
from rules.ledger import Action, Due, Item, Origin, Status, Step, fold
from rules.members import Roster
from rules.script import plain

MAX_REMARKS = 3
_TOLD = 0.8
"""The share of a text's words that other lines must hold for it to be a repeat."""
_EXPLAINED = (Action.NOTED, Action.DUE_MOVED, Action.REASSIGNED, Action.REOPENED)
_EVERYONE = re.compile("大家|各位|所有人|全[员員体體]|每个?人|各(?:部门|科室|门?店|组|班)|@all", re.IGNORECASE)
_NEAR_DAYS = {0: "今天", 1: "明天"}


def repeats(text: str, evidence: Collection[int], lines: Iterable[Line], roster: Roster) -> bool:
    """Whether lines that rest on the same messages already say this."""
    told = "\n".join(line.text for line in lines if any(seq in evidence for seq in line.evidence))
    return share(text, plain(told), roster) >= _TOLD


class TodoLines:
    def __init__(self, minutes: Minutes) -> None:
        self._minutes, self._roster, self._now = minutes, minutes.roster, minutes.period.end
        self._today = self._now.date()
        self._departments = list(dict.fromkeys(member.department for member in self._roster if member.department))

    def of(self, todos: list[Item]) -> list[Line]:
        """By department, in the roster's order, and then by deadline."""
        order = [*self._departments, None]

        def place(todo: Item) -> tuple[int, bool, datetime, int]:
            return order.index(self._department(todo)), todo.owner is None, wording.by_deadline(todo), todo.number

        return [self.line(todo) for todo in sorted(todos, key=place)]

    def has_news(self, item: Item) -> bool:
        """Whether its line would tell of a change that no other line does."""
        return any(step.action is not Action.NOTED or self._remark(step, item) for step in self._changes(item))

    def _changes(self, item: Item) -> list[Step]:
        return [s for s in self._minutes.changes(item) if not s.doubtful or s.action is Action.CREATED]

    def _department(self, item: Item) -> str | None:
        owner = self._roster.get(item.owner)
        return (owner.department or None) if owner else None

    def line(self, item: Item) -> Line:
        changes = self._changes(item)
        task = item.text.rstrip("。").removesuffix("（全员）") + wording.unsure(item)
        if item.status is Status.OPEN:
            sentences = ["，".join(filter(None, [task, *self._terms(item, changes)])), *self._progress(item)]
        else:
            sentences = [task, self._outcome(item)]
        called = item.status is Status.OPEN and any(s.action is not Action.NOTED and not s.doubtful for s in changes)
        text = f"{self._who(item)}{'。'.join(filter(None, sentences))}{wording.number(item)}"
        return Line(text, item.evidence, item.owner if called else None, item.key)

    def _who(self, item: Item) -> str:
        if name := self._roster.name(item.owner):
            return (
                f"【{self._department(item) or wording.NO_DEPARTMENT}】{name}：" if self._departments else f"· {name}："
            )
        source = self._minutes.sources.get(item.created.evidence[0]) if item.created.evidence else None
        return "【全员】" if source and _EVERYONE.search(source.text) else "【未指定到人】"

    def _terms(self, item: Item, changes: list[Step]) -> list[str]:
        """Its deadline, and how that and the owner differ from before the period."""
        before = fold(step for step in item.steps if step not in changes).get(item.key, item)
        actions = {step.action for step in changes}
        was_with = self._roster.name(before.owner) if before.owner != item.owner else None
        return [
            "重新打开" if Action.REOPENED in actions else "",
            "内容有更新" if before.text != item.text else "",
            f"原由{was_with}负责" if was_with else "",
            self._deadline(item, before.due, is_news=not actions.isdisjoint((Action.CREATED, Action.DUE_MOVED))),
        ]

    def _deadline(self, item: Item, former: Due | None, *, is_news: bool) -> str:
        """A deadline is given in the speaker's words while it is news, and by its date from then on."""
        due, was = item.due, former.day if former else None
        if due is None:
            return f"不再限定{self._day(was)}完成" if was else ""
        reported = item.doubt is not None and item.doubt.action is Action.DONE
        late = "是否完成待确认" if reported else wording.lateness(item, self._now)
        if due.day and not is_news and not due.inferred:
            return f"{self._named(due.day, due)}到期" + (f"，{late}" if late else "")
        words = wording.deadline(due, (item.last(Action.DUE_MOVED) or item.created).time.date(), self._today)
        if was and was != due.day:
            verb = "改为" if due.day is None else "延至" if was < due.day else "提前至"
            words = f"期限由{self._day(was)}{verb}{words}"
        else:
            words = f"期限{words}" if due.day else f"时间：{words}"
        return words + (f"，{late}" if late else "")

    def _day(self, day: date) -> str:
        return wording.day(day, self._today)

    def _named(self, day: date, due: Due) -> str:
        clock = f"{due.at:%H:%M}" if due.at else ""
        if near := _NEAR_DAYS.get((day - self._today).days):
            return f"{near}（{self._day(day)}）{clock}"
        return f"{self._day(day)}（{wording.weekday(day)}）{clock}"

    def _progress(self, item: Item) -> list[str]:
        """The latest word on why it moved or how far it is. A task for several has each one's."""
        explained = [step for step in item.steps if step.action in _EXPLAINED and self._remark(step, item)]
        news = [step for step in explained if self._minutes.period.holds(step)]
        if item.owner is None:
            steps = list({step.by: step for step in explained}.values())[-MAX_REMARKS:]
        else:
            steps = [step for step in news if step.action is not Action.NOTED][-1:]
            steps += [step for step in explained[-1:] if step not in steps]
        by_day: dict[date, list[str]] = {}
        for step in sorted(steps, key=lambda step: step.time):
            by_day.setdefault(step.time.date(), []).append(self._remark(step, item))
        return [
            ("" if day == self._today else f"{self._day(day)}情况：") + "；".join(dict.fromkeys(remarks))
            for day, remarks in by_day.items()
        ]

    def _outcome(self, item: Item) -> str:
        step = item.last(Action.DONE, Action.CANCELLED)
        if step is None:
            return ""
        handover = item.last(Action.REASSIGNED)
        former = item.created.owner if handover and self._minutes.period.holds(handover) else None
        was_with = self._roster.name(former) if former != item.owner else None
        speakers = {self._minutes.sources[seq].author for seq in step.evidence if seq in self._minutes.sources}
        other = None if item.owner in (step.by, *speakers) else self._roster.name(step.by)
        credit = f"{other}确认完成" if item.status is Status.DONE else f"由{other}取消"
        parts = [f"原由{was_with}负责" if was_with else "", self._remark(step, item), credit if other else ""]
        return "，".join(filter(None, parts))

    def _remark(self, step: Step, item: Item) -> str:
        """What the model wrote about a change, once checked against its messages, unless a topic says the same."""
        if step.origin is not Origin.MODEL or step.doubtful or not step.text or step.text == item.text:
            return ""
        topics = (Line(topic.summary, topic.evidence) for topic in self._minutes.topics)
        told = step.action is Action.NOTED and repeats(step.text, step.evidence, topics, self._roster)
        return "" if told else step.text.rstrip("。")
