"""The post: what changed, what is due soon or newly late, and a count of the rest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from bot.delivery.post import Line, Post, Section
from bot.minutes import wording
from bot.minutes.todo_lines import State, TodoLines, repeats
from bot.minutes.view import MAX_IDLE, Minutes
from rules.ledger import Action, Item, Kind, Origin, Status, Step, Topic
from rules.members import Roster
from rules.script import is_traditional, traditional
from storage.tables.messages import Reader

MAX_TOPICS = 8
MAX_STANDING = 5
"""How many late todos, open conflicts or unanswered questions stay in the post without changing. The newest do."""
_NUMERALS = "一二三四五六七"
_SECRET = re.compile("(?:密[码碼]|口令|password)[是为為：: ]{0,3}(?:多少|什[么麼]|啥|[0-9a-z]{4})", re.IGNORECASE)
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
    if len(sections) > 1:
        sections = [replace(s, title=f"{numeral}、{s.title}") for numeral, s in zip(_NUMERALS, sections, strict=False)]
    post = Post(writer.title(), [writer.opening(empty=not sections), *sections], request_id).reworded(
        minutes.group.mask
    )
    cited = (minutes.sources.get(seq) for section in sections for line in section.lines for seq in line.evidence)
    talk = "".join(message.text for message in {*minutes.messages, *filter(None, cited)})
    return _in_traditional(post, talk, minutes.roster) if is_traditional(talk) else post


def _in_traditional(post: Post, talk: str, roster: Roster) -> Post:
    """For a group that writes so, whose words would otherwise stand among ours in another script."""
    change = partial(traditional, written=set(talk).union(*(name for member in roster for name in member.names)))
    sections = [replace(section, title=section.title and change(section.title)) for section in post.sections]
    return replace(post, title=post.title and change(post.title), sections=sections).reworded(change)


class _Writer:
    def __init__(self, minutes: Minutes) -> None:
        self._minutes, self._roster, self._now = minutes, minutes.roster, minutes.period.end
        self._today = self._now.date()
        period = minutes.period
        self._first, self._last = (period.day, period.day) if period.day else (period.start.date(), self._today)
        said_on = {message.time.date() for message in minutes.messages}
        self._todos = TodoLines(minutes)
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
        decisions = Section("结论", self._decisions())
        todos = self._open_todos()
        done = Section("今日完成" if self._one_day else "已完成", self._closed(Status.DONE, Action.DONE))
        cancelled = Section("已取消", self._closed(Status.CANCELLED, Action.CANCELLED))
        yield Section("待确认", [*self._conflicts(), *self._doubts()])
        yield decisions
        yield Section("情况通报", self._topics([*decisions.lines, *todos.lines, *done.lines, *cancelled.lines]))
        yield from (todos, done, cancelled)
        yield Section("群里的问题", self._questions(decisions.lines))

    def _current(self, kind: Kind) -> list[Item]:
        """Those that changed, and a few that are still open."""
        items = self._minutes.of(kind)
        idle = [item for item in items if not self._minutes.changes(item)]
        standing = [item for item in idle if item.status is Status.OPEN and not item.dormant(self._now)]
        left_out = {item.key for item in idle} - {item.key for item in standing[-MAX_STANDING:]}
        return [item for item in items if item.key not in left_out]

    def _who_when(self, step: Step) -> str:
        return " ".join(filter(None, [self._roster.name(step.by), wording.moment(step.time, self._today)]))

    def _conflicts(self) -> list[Line]:
        return [
            _line(
                item,
                f"· {item.text}"
                + ("" if self._minutes.changes(item) else f"（{self._when(item.created)}提出，尚无结论）"),
            )
            for item in self._current(Kind.CONFLICT)
        ]

    def _doubts(self) -> Iterator[Line]:
        for item in self._minutes.items:
            step = item.doubt
            if step and step.action in _DOUBTS and self._minutes.period.holds(step):
                name = self._todos.number(item) + item.text
                said = next(
                    (self._minutes.sources[seq].text for seq in step.evidence if seq in self._minutes.sources), ""
                )
                basis = f"{self._roster.name(step.by) or '有人'}说“{_clipped(said)}”" if said else ""
                yield Line(f"· {name}：{_DOUBTS[step.action]}？{basis}", step.evidence, item.owner, item.key)

    def _topics(self, told: Sequence[Line]) -> list[Line]:
        topics = [t for t in self._minutes.topics if not repeats(t.summary, t.evidence, told, self._roster)]
        largest = sorted(topics, key=lambda topic: len(topic.evidence), reverse=True)[:MAX_TOPICS]
        lines = []
        for topic in (topic for topic in topics if topic in largest):
            dated = "" if self._one_day else f"（{wording.day(topic.time.date(), self._today)}）"
            lines.append(Line(f"· {_headed(topic)}{dated}", topic.evidence))
        return lines + ([Line(f"· 另有{len(topics) - MAX_TOPICS}个话题未列出")] if len(topics) > MAX_TOPICS else [])

    def _decisions(self) -> list[Line]:
        return [
            _line(
                item,
                f"· {item.text.rstrip('。')}（{self._decided_by(item)}）{wording.unsure(item)}",
            )
            for item in self._minutes.of(Kind.DECISION)
            if self._minutes.changes(item)
        ]

    def _decided_by(self, item: Item) -> str:
        amended = item.last(Action.REWORDED)
        return self._who_when(item.created) + (f"，{self._who_when(amended)} 更新" if amended else "")

    def _open_todos(self) -> Section:
        """A day's post heads each todo with what happened to it. Minutes of a longer period go by department."""
        lines, todos = self._todos, [item for item in self._minutes.of(Kind.TODO) if item.status is Status.OPEN]
        states = {item.key: state for item in todos if (state := lines.state(item))}
        stale = [item for item in todos if states.get(item.key) is State.LATE and not lines.news(item)]
        for item in sorted(stale, key=wording.by_deadline)[:-MAX_STANDING]:
            del states[item.key]
        rest = [item for item in todos if item.key not in states and not item.dormant(self._now)]
        if len(rest) + self._minutes.distant <= MAX_IDLE:
            sure = (item for item in rest if not wording.unsure(item))
            states |= {item.key: State.LATE if item.overdue(self._now) else State.OPEN for item in sure}
            rest = []
        shown = sorted((item for item in todos if item.key in states), key=lines.place)
        daily = self._one_day or self._minutes.period.day is not None
        if daily:
            shown.sort(key=lambda item: _urgency(item, states[item.key]))
        listed = [lines.listed(item, states[item.key] if daily else None) for item in shown]
        others, late = len(rest) + self._minutes.distant, sum(item.overdue(self._now) for item in rest)
        count = f"{others}项进行中" + (f"，其中{late}项已逾期" if late else "")
        if not listed:
            return Section("待办", [Line(f"· 没有变化，{count}")] if others else [])
        return Section(f"待办（另有{count}）" if others else "待办", listed)

    def _closed(self, status: Status, action: Action) -> list[Line]:
        steps = ((item, item.last(action)) for item in self._minutes.of(Kind.TODO) if item.status is status)
        todos = [item for item, step in steps if step and self._minutes.period.holds(step)]
        return [self._todos.closed(item) for item in sorted(todos, key=self._todos.place)]

    def _questions(self, decisions: Sequence[Line]) -> list[Line]:
        """Open ones first. One that a decision answers is told there."""
        decided = {line.evidence[0] for line in decisions if line.evidence}
        questions = [
            item for item in self._current(Kind.QUESTION) if decided.isdisjoint(item.answers) or len(item.asked) > 1
        ]
        questions.sort(key=lambda item: item.status is not Status.OPEN)
        return [_line(item, f"· {_as_last_asked(item)}？{self._background(item)}") for item in questions]

    def _background(self, item: Item) -> str:
        askings = [step for step in item.steps if step.action in (Action.CREATED, Action.ASKED)]
        names = list(dict.fromkeys(filter(None, (self._roster.name(step.by) for step in askings))))
        asked = f"{'、'.join(names)}都问过" if len(names) > 1 else ""
        answer = item.last(Action.ANSWERED)
        if answer is None or item.status is not Status.ANSWERED:
            return f"{self._raised(askings)}，尚无答复"
        source = self._minutes.sources.get(answer.evidence[0]) if answer.evidence else None
        text = (answer.text or (_clipped(source.text) if source else "")).rstrip("。")
        if _SECRET.search(f"{item.text}\n{text}"):  # minutes get forwarded
            text = "见群聊"
        label = "答复" if self._minutes.period.holds(answer) else "此前答复"
        return "，".join(filter(None, [asked, f"{label}：{text}（{self._who_when(answer)}）"]))

    def _raised(self, askings: list[Step]) -> str:
        """Who asked first and when, and who has asked since."""
        first, again = (
            askings[0],
            [s for s in askings[1:] if s.by != askings[0].by or s.time.date() > askings[0].time.date()],
        )
        names = "、".join(dict.fromkeys(filter(None, (self._roster.name(s.by) for s in again if s.by != first.by))))
        opening = f"{self._roster.name(first.by) or ''}{self._when(first)}提出"
        return f"{opening}，{names}{self._when(again[-1])}再问" if again else opening

    def _when(self, step: Step) -> str:
        day = step.time.date()
        return "今天" if day == self._today and self._one_day else wording.day(day, self._today)


def _urgency(item: Item, state: State) -> tuple[int, datetime]:
    """Todos with no news come in the order in which they fall due."""
    return list(State).index(state), wording.by_deadline(item) if state in (State.SOON, State.OPEN) else datetime.max


def _line(item: Item, text: str) -> Line:
    return Line(text, item.evidence, item=item.key)


def _as_last_asked(question: Item) -> str:
    again = question.last(Action.ASKED)
    worded = again.text if again and again.origin is Origin.MODEL else None
    return (worded or question.text).rstrip("?？。")


def _headed(topic: Topic) -> str:
    """A summary under its title, unless it names its own subject."""
    summary = topic.summary.rstrip("。")
    opening = summary[: 2 * len(topic.title) + 4]
    named = sum(char in opening for char in topic.title) >= 0.6 * len(topic.title)
    return summary if named else ("，" if "：" in opening else "：").join(filter(None, [topic.title, summary]))


def _clipped(text: str, length: int = 40) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 1] + "…"
