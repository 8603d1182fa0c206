"""Reading what the bot has just been told, and saying exactly what the ledger made of it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from bot.answers.request import Reply, Request
from bot.answers.settings import settings
from bot.commands import regrets
from bot.commands.turn import Turn
from bot.delivery.post import Line, Post, Section
from bot.minutes import wording
from bot.minutes.reader import catch_up
from bot.runs import Run
from rules.ledger import Action, Item, Key, Kind, Status, Step
from rules.members import Roster
from rules.messages import Message
from rules.times import find_times
from storage import ledger, members, messages
from storage.tables.messages import Reader

NOTED = "记下了，没有新增或改动待办。"
HINT = "如果是要跟进的事，可以说“记一下 谁 什么时候前 做什么”。"
PAUSED = "本群的记录已暂停，这条我没有记。@我说“恢复记录”后再发一次就行。"
OPENINGS = ("记下了：", "记下了，没有", "按引用的原话", "这条之前已")
"""How our receipts begin, by which they are known when a member quotes one."""
_KINDS = {Kind.TODO: "待办", Kind.DECISION: "结论", Kind.CONFLICT: "待确认", Kind.QUESTION: "问题"}
_CHANGES = {
    Action.DONE: "已完成",
    Action.CANCELLED: "已取消",
    Action.REOPENED: "重新打开",
    Action.DUE_MOVED: "已改期",
    Action.REASSIGNED: "已换人",
    Action.REWORDED: "已更正",
    Action.OVERTURNED: "已作废",
    Action.SETTLED: "已确认",
    Action.ANSWERED: "已有答复",
    Action.ASKED: "又有人问",
    Action.WITHDRAWN: "已移除",
}


def says(text: str) -> Reply:
    return Reply(Post.of(text), "command")


def noted(text: str, now: datetime, opening: str = NOTED) -> str:
    """Words with a time to come were probably meant as a task, so the way to make one is shown."""
    return opening + HINT if any(span.day >= now.date() for span in find_times(text, now)) else opening


def allow_undo(run: Run, request: Request, message: Message) -> None:
    """撤销 now takes back what this message did, and no longer an earlier command."""
    items = changed_by(run, message, request.now)
    with run.app.db.write() as session:
        turn = Turn(run.app, session, run.group, request)
        turn.effects.steps += [
            (step.key, step.id) for item in items for step in item.steps if step.id and message.seq in step.evidence[:1]
        ]
        regrets.remember(turn)


def read(run: Run, request: Request, since: datetime | None = None) -> None:
    catch_up(run, request.now, since, hurry=settings(run.app).answer_timeout)


def changed_by(run: Run, message: Message, now: datetime) -> list[Item]:
    """The items with a step that this message caused. It is asked of the ledger, so a rerun says the same."""
    with run.app.db.read() as session:
        steps = ledger.steps_between(session, run.group, message.time, message.time)
        keys: set[Key] = {step.key for step in steps if message.seq in step.evidence}
        return list(ledger.items(session, run.group, keys, now).values())


def receipt(
    run: Run, request: Request, message: Message, *, noted: str, opening: str = "记下了：", notes: Sequence[str] = ()
) -> Reply:
    """The changes stand between `opening` and `notes`. `noted` is said instead where there are none."""
    items = changed_by(run, message, request.now)
    with run.app.db.read() as session:
        roster = members.roster(session, run.group)
        readers = messages.readers(session, run.group, message.time, message.time)
    mode: Literal["rules", "model"] = "model" if readers.get(Reader.MODEL) else "rules"
    lines = [line for item in items if (line := _line(item, message, roster, request))]
    lines = [Line(opening), *lines, *map(Line, notes)] if lines else [Line(noted, (message.seq,))]
    return Reply(Post(None, [Section(None, lines)]), "command", mode=mode)


def _line(item: Item, message: Message, roster: Roster, request: Request) -> Line | None:
    steps = [step for step in item.steps if message.seq in step.evidence]
    created = any(step.action is Action.CREATED for step in steps)
    if created and item.status is Status.WITHDRAWN:
        return None
    if item.kind is Kind.TODO:
        text = wording.todo(item, roster, request.now) + (" · 还没有负责人" if created and item.owner is None else "")
    else:
        text = f"{_KINDS[item.kind]}：{item.text.rstrip('。')}"
    calls = item.owner if item.status is Status.OPEN and item.owner != request.asker.id else None
    return Line(f"· {text}{_remark(steps, created=created)}", item.evidence, calls, item.key)


def _remark(steps: Sequence[Step], *, created: bool) -> str:
    if created:
        return "（待确认）" if steps[0].doubtful else ""
    words = [
        f"是否{_CHANGES[step.action]}，待确认" if step.doubtful else _CHANGES[step.action]
        for step in steps
        if step.action in _CHANGES
    ]
    return " · " + ("、".join(dict.fromkeys(words)) or "之前已记过，没有改动")
