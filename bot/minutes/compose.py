"""The post: what changed, what is due soon or newly late, and a count of the rest."""

import re
from collections.abc import Iterator
from datetime import timedelta

from bot.delivery.post import Line, Post, Section
from bot.minutes import wording
from bot.minutes.view import Minutes
from rules.ledger import Action, Item, Kind, Origin, Status, Step, fold
from rules.workdays import add_workdays
from storage.tables.messages import Reader

MAX_TOPICS = 8
SOON_WORKDAYS = 3
STILL_NEWS = timedelta(days=3, hours=12)
"""How long a late todo, an open conflict or an unanswered question stays in the post without changing."""
NO_DEPARTMENT = "其他"
_EVERYONE = re.compile("大家|各位|所有人|全[员員体體]|每个?人|各(?:部门|科室|门?店|组|班)|@all", re.IGNORECASE)
_EXPLAINED = (Action.NOTED, Action.DUE_MOVED, Action.REASSIGNED, Action.REOPENED)
_DOUBTS = {
    Action.DONE: "是否已完成",
    Action.CANCELLED: "是否已取消",
    Action.DUE_MOVED: "是否改期",
    Action.REASSIGNED: "是否换人",
    Action.REOPENED: "是否要返工",
    Action.OVERTURNED: "是否已推翻",
}


def compose(minutes: Minutes, request_id: str | None = None) -> Post:
    writer = _Writer(minutes)
    sections = [section for section in writer.sections() if section.lines]
    return Post(writer.title(), [writer.opening(empty=not sections), *sections], request_id).reworded(
        minutes.group.mask
    )


class _Writer:
    def __init__(self, minutes: Minutes) -> None:
        self._minutes, self._roster, self._now = minutes, minutes.roster, minutes.period.end
        self._today = self._now.date()
        period = minutes.period
        self._first, self._last = (period.day, period.day) if period.day else (period.start.date(), self._today)
        said_on = {message.time.date() for message in minutes.messages}
        self._one_day = self._first == self._last and said_on <= {self._first}

    def title(self) -> str:
        first, last = wording.day(self._first, self._today), wording.day(self._last, self._today)
        dates = f"{last} {wording.weekday(self._last)}" if first == last else f"{first}–{last}"
        return f"{self._minutes.group.name} · {dates} 纪要"

    def opening(self, *, empty: bool) -> Section:
        minutes, talk = self._minutes, self._minutes.messages
        if talk:
            span = wording.span(talk[0].time, talk[-1].time, self._today)
            lines = [f"基于 {span} 的 {len(talk)} 条群聊记录{self._mode_note()}"]
        else:
            lines = [] if minutes.eventful or minutes.partial else ["这段时间我没有收到群聊记录。"]
        if minutes.partial:
            lines.append("我只能看到@我或引用给我的消息，群里的其他讨论不在其中。")
        if minutes.incomplete:
            lines.append("模型的回复不完整，本期可能有遗漏。")
        if empty and (talk or minutes.partial):
            lines.append("其中没有需要记录的事项。")
        return Section(None, [Line(line) for line in lines])

    def _mode_note(self) -> str:
        readers = self._minutes.readers
        by_rules = readers.get(Reader.RULES, 0) + readers.get(Reader.REFUSED, 0)
        if not self._minutes.model_named:
            return "" if readers.get(Reader.MODEL) and not by_rules else "（规则模式）"
        if by_rules and readers.get(Reader.MODEL):
            return f"（其中 {by_rules} 条模型未能处理，由规则模式整理）"
        return "（模型暂不可用，本期为规则模式）" if by_rules else ""

    def sections(self) -> Iterator[Section]:
        today = "今日" if self._one_day else ""
        yield Section("待确认", [*self._conflicts(), *self._doubts()])
        yield Section(f"{today}话题", self._topics())
        yield Section("结论", self._decisions())
        yield self._open_todos()
        yield Section("今日完成" if self._one_day else "已完成", self._closed(Status.DONE, Action.DONE))
        yield Section("已取消", self._closed(Status.CANCELLED, Action.CANCELLED))
        yield Section("群里的问题", self._questions())

    def _news(self, item: Item) -> bool:
        return bool(self._minutes.changes(item)) or (
            item.status is Status.OPEN and self._now - item.touched < STILL_NEWS
        )

    def _who_when(self, step: Step) -> str:
        return " ".join(filter(None, [self._roster.name(step.by), wording.moment(step.time, self._today)]))

    def _conflicts(self) -> list[Line]:
        return [_line(item, f"· {item.text}") for item in self._minutes.of(Kind.CONFLICT) if self._news(item)]

    def _doubts(self) -> Iterator[Line]:
        for item in self._minutes.items:
            step = item.doubt
            if step and step.action in _DOUBTS and self._minutes.period.holds(step):
                name = f"#{item.number} {item.text}" if item.kind is Kind.TODO else item.text
                said = next(
                    (self._minutes.sources[seq].text for seq in step.evidence if seq in self._minutes.sources), ""
                )
                basis = f"{self._roster.name(step.by) or '有人'}说“{_clipped(said)}”" if said else ""
                yield Line(f"· {name}：{_DOUBTS[step.action]}？{basis}", step.evidence, item.owner, item.key)

    def _topics(self) -> list[Line]:
        topics = self._minutes.topics
        largest = sorted(topics, key=lambda topic: len(topic.evidence), reverse=True)[:MAX_TOPICS]
        lines = []
        for topic in (topic for topic in topics if topic in largest):
            dated = "" if self._one_day else f"（{wording.day(topic.time.date(), self._today)}）"
            text = "：".join(filter(None, [topic.title, topic.summary.rstrip("。")]))
            lines.append(Line(f"· {text}{dated}", topic.evidence))
        return lines + ([Line(f"· 另有{len(topics) - MAX_TOPICS}个话题未列出")] if len(topics) > MAX_TOPICS else [])

    def _decisions(self) -> list[Line]:
        return [
            _line(
                item,
                f"· {item.text.rstrip('。')}（{self._decided_by(item)}）{_unsure(item)}",
            )
            for item in self._minutes.of(Kind.DECISION)
            if self._minutes.changes(item)
        ]

    def _decided_by(self, item: Item) -> str:
        amended = item.last(Action.REWORDED)
        return self._who_when(item.created) + (f"，{self._who_when(amended)} 更新" if amended else "")

    def _open_todos(self) -> Section:
        todos = [item for item in self._minutes.of(Kind.TODO) if item.status is Status.OPEN]
        soon = add_workdays(self._today, SOON_WORKDAYS)

        def pressing(item: Item) -> bool:
            limit = item.due.limit if item.due else None
            return limit is not None and self._now - STILL_NEWS < limit and limit.date() <= soon

        shown = [item for item in todos if self._minutes.changes(item) or pressing(item)]
        keys = {item.key for item in shown}
        rest = [item for item in todos if item.key not in keys and not item.dormant(self._now)]
        late = sum(item.overdue(self._now) for item in rest)
        count = f"{len(rest)}项进行中" + (f"，其中{late}项已逾期" if late else "")
        if not shown:
            return Section("待办", [Line(f"· 没有变化，{count}")] if rest else [])
        departments = {item.key: self._department(item) for item in shown}
        order = list(dict.fromkeys([*(member.department for member in self._roster if member.department), None]))
        shown.sort(key=lambda item: (order.index(departments[item.key]), item.owner is None, item.number))
        by_department = any(departments.values())
        mixed = not all(self._minutes.period.holds(item.created) for item in shown)
        lines = [self._todo(item, departments[item.key], by_department=by_department, mark_new=mixed) for item in shown]
        return Section(f"待办（另有{count}）" if rest else "待办", lines)

    def _department(self, item: Item) -> str | None:
        owner = self._roster.get(item.owner)
        return (owner.department or None) if owner else None

    def _todo(self, item: Item, department: str | None, *, by_department: bool, mark_new: bool) -> Line:
        if item.owner is None:
            said = [
                self._minutes.sources[seq].text for seq in item.created.evidence[:1] if seq in self._minutes.sources
            ]
            bullet = "【全员】" if any(map(_EVERYONE.search, said)) else "【未指定到人】"
        else:
            bullet = f"【{department or NO_DEPARTMENT}】" if by_department else "· "
        changes = [step for step in self._minutes.changes(item) if not step.doubtful]
        new = self._minutes.period.holds(item.created)
        notes = ["新增"] * mark_new if new else self._what_changed(item, changes)
        text = " · ".join([wording.todo(item, self._roster, self._now), *notes, *self._progress(item)]) + _unsure(item)
        called = any(step.action is not Action.NOTED for step in changes)
        return Line(bullet + text, item.evidence, item.owner if called else None, item.key)

    def _what_changed(self, item: Item, changes: list[Step]) -> list[str]:
        before = fold(step for step in item.steps if step not in changes).get(item.key, item)
        was_due = before.due.day if before.due and before.due.day != (item.due and item.due.day) else None
        was_with = self._roster.name(before.owner) if before.owner != item.owner else None
        remarks = {
            Action.DUE_MOVED: f"已改期（原定{wording.day(was_due, self._today)}）" if was_due else "已改期",
            Action.REASSIGNED: f"已换人（原为{was_with}）" if was_with else "已换人",
            Action.REOPENED: "重新打开",
        }
        return [words for action, words in remarks.items() if any(step.action is action for step in changes)]

    def _progress(self, item: Item) -> list[str]:
        """The latest word on why it moved or how far it is, while that is news."""
        last = next((step for step in reversed(item.steps) if step.action is not Action.NOTED or step.text), None)
        if last is None or last.action not in _EXPLAINED or not (words := _remark(last, item)):
            return []
        if self._minutes.period.holds(last):
            return [words]
        fresh = self._now - last.time < STILL_NEWS
        return [f"{words}（{wording.day(last.time.date(), self._today)}）"] if fresh else []

    def _closed(self, status: Status, action: Action) -> list[Line]:
        lines = []
        for item in self._minutes.of(Kind.TODO):
            step = item.last(action)
            if item.status is status and step and self._minutes.period.holds(step):
                reporter = self._roster.name(step.by) if step.by != item.owner else None
                verb = "报告完成" if status is Status.DONE else "取消"
                said = f"（{reporter}{verb}）" if reporter else ""
                outcome = "：".join(filter(None, [wording.todo(item, self._roster, self._now), _remark(step, item)]))
                lines.append(_line(item, f"· {outcome}{said}"))
        return lines

    def _questions(self) -> list[Line]:
        questions = [item for item in self._minutes.of(Kind.QUESTION) if self._news(item)]
        questions.sort(key=lambda item: item.status is not Status.OPEN)
        return [_line(item, f"· {item.text.rstrip('?？。')}？{self._background(item)}") for item in questions]

    def _background(self, item: Item) -> str:
        askers = [self._roster.name(step.by) for step in item.steps if step.action in (Action.CREATED, Action.ASKED)]
        names = list(dict.fromkeys(filter(None, askers)))
        asked = f"{'、'.join(names)}都问过" if len(names) > 1 else ""
        answer = item.last(Action.ANSWERED)
        if answer is None or item.status is not Status.ANSWERED:
            days = (self._today - item.created.time.date()).days
            waiting = f"{days}天没人回答" if days else "还没人回答"
            return "，".join(filter(None, [asked or (f"{names[0]}问的" if names else ""), waiting]))
        source = self._minutes.sources.get(answer.evidence[0]) if answer.evidence else None
        text = (answer.text or (_clipped(source.text) if source else "")).rstrip("。")
        label = "答复" if self._minutes.period.holds(answer) else "此前答复"
        return "，".join(filter(None, [asked, f"{label}：{text}（{self._who_when(answer)}）"]))


def _line(item: Item, text: str) -> Line:
    return Line(text, item.evidence, item=item.key)


def _remark(step: Step, item: Item) -> str:
    """What the model wrote about a change, once checked against its messages."""
    sure = step.origin is Origin.MODEL and not step.doubtful and step.text != item.text
    return (step.text or "").rstrip("。") if sure else ""


def _unsure(item: Item) -> str:
    return "（待确认）" if item.doubt and item.doubt.action is Action.CREATED else ""


def _clipped(text: str, length: int = 40) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"
