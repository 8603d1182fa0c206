"""撤销 and 不对: taking back one's own command, and faulting something that the bot said."""

from datetime import timedelta

from pydantic import TypeAdapter

from bot import feedback
from bot.commands import reminders, switches, todos
from bot.commands.edits import EditError
from bot.commands.notes import item_line
from bot.commands.turn import Effects, Turn
from bot.delivery.post import Line
from bot.minutes import wording
from rules.commands import Command
from rules.ledger import Action, Key, Kind
from storage import hiding, runs, shared
from storage.tables.runs import RunRow

UNDO_WITHIN = timedelta(days=1)
_EFFECTS = TypeAdapter(Effects)
_OUTPUTS = {"answer": "回答", "minutes": "纪要", "weekly": "周报", "reminders": "待办提醒"}


def remember(turn: Turn) -> None:
    value, expires = _EFFECTS.dump_python(turn.effects, mode="json"), turn.app.clock() + UNDO_WITHIN
    shared.put(turn.session, turn.key("last-command"), value, group_id=turn.group.id, expires=expires)


def undo(turn: Turn, command: Command) -> list[Line]:
    stored = shared.get(turn.session, turn.key("last-command"), turn.app.clock())
    effects = _EFFECTS.validate_python(stored or {})
    for number in command.numbers:
        if {key for key, _ in effects.steps} != {Key(Kind.TODO, number)}:
            raise EditError(f"“撤销”只还原你的上一条命令。要改 #{number}，可以说“取消 {number}”或“{number} 还没做完”。")
    lines = [line for key, step_id in effects.steps for line in _take_back(turn, key, step_id)]
    lines += reminders.take_back(turn, effects.reminder_added, effects.reminders_removed)
    if effects.omitted:
        hiding.unhide(turn.session, turn.group, effects.omitted)
        lines.append(Line("那条消息重新计入记录。"))
    if effects.switched:
        lines += switches.set_switch(turn, effects.switched[0], on=not effects.switched[1])
    if effects.faulted:
        feedback.record(turn.app, turn.session, effects.faulted, "withdrawn", via="chat", by=turn.asker.name)
        lines.append(Line("你的反馈已收回。"))
    if not lines:
        raise EditError("没有可以撤销的操作。“撤销”只还原你自己24小时内的上一条命令。")
    shared.drop(turn.session, turn.key("last-command"))
    return [Line("已撤销你的上一条命令："), *lines]


def _take_back(turn: Turn, key: Key, step_id: int) -> list[Line]:
    made = turn.editor.take_back(key, step_id)
    if made is None or made.before is None:
        return []
    if made.step.action is Action.CREATED:
        return [Line(f"{item_line(turn, made.before).text}（已删除）")]
    return todos.describe(turn, made, unchanged="之后又有过更新，以后来的为准")


def wrong(turn: Turn, command: Command) -> list[Line]:
    """Feedback changes nothing that the group sees, so the reply says how to."""
    if command.numbers:
        item = turn.editor.item(Key(Kind.TODO, command.numbers[0]))
        return [turn.line(item), Line(f"哪里不对？{_how_to_correct(str(item.number))}")]
    run = _faulted(turn)
    if run is None:
        raise EditError(f"我最近没有在本群发过回答或纪要。要更正待办，{_how_to_correct('12')}")
    feedback.record(turn.app, turn.session, run.id, "wrong", via="chat", by=turn.asker.name, comment=command.value)
    turn.effects.faulted = run.id
    when = wording.moment(turn.group.local(run.started), turn.now.date())
    return [
        Line(f"已把 {when} 的那条{_OUTPUTS[run.kind]}标记为有误，管理员可以查看；待办和结论没有改动。"),
        Line(f"要更正待办，{_how_to_correct('12')}"),
    ]


def _faulted(turn: Turn) -> RunRow | None:
    """The post that is quoted, or else the asker's last answer, or else the group's latest output."""
    latest = [
        run
        for run in runs.latest(turn.session, turn.group.id, limit=30)
        if run.kind in _OUTPUTS and run.output and run.request.get("route") != "command"
    ]
    if opening := "".join(filter(str.isalnum, turn.quoted))[:30]:
        for run in latest:
            if opening in "".join(filter(str.isalnum, run.output)):
                return run
    own = shared.get(turn.session, turn.key("last-answer"), turn.app.clock())
    return (runs.get(turn.session, own["request_id"]) if own else None) or next(iter(latest), None)


def _how_to_correct(number: str) -> str:
    return f"可以说“{number} 转给某人”“{number} 改到周五”“{number} 内容改成…”或“{number} 不是待办”。"
