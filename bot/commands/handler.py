"""The entry point that the answering path calls."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from pydantic import TypeAdapter

from bot import groups
from bot.answers.request import Reply, Request
from bot.answers.settings import settings
from bot.commands import notes, regrets, reminders, switches, todos
from bot.commands.edits import EditError, UnknownItemError
from bot.commands.turn import AskBack, Effects, NoCommand, Turn
from bot.delivery.post import Line, Post, Section
from bot.minutes.reader import catch_up
from bot.reminders.weekly import weekly_report
from bot.runs import Run
from rules.commands import Command, Verb, parse
from rules.commands.choices import Question, completed, declines
from rules.own import UNDO_HINT
from storage import members, shared

ANSWER_WITHIN = timedelta(minutes=10)
"""How long a question back waits."""
REPLY_KEPT = timedelta(days=7)
"""How long a job that is run again can still find the reply that it gave."""
HELP = """\
可以这样@我：
· 问：报价单发了没 / 我的待办 / 昨天的纪要 / 周报
· 改：完成 12 / 12 改到周五 / 12 转给小王 / 认领 12 / 确认 12 / 取消 12 / 12 不是待办
· 记：记一下 小王周五前发合同 / 别记
· 提醒：明早九点提醒我… / 每周五提醒大家… / 我的提醒
· 纠错：撤销 / 不对
· 管理：暂停 / 恢复 / 暂停提醒
12 是待办的编号，负责人、交办人和群管理员可以改。"""

_HANDLERS: dict[Verb, Callable[[Turn, Command], list[Line]]] = {
    Verb.NOTE: notes.note,
    Verb.OMIT: notes.omit,
    Verb.HAND_OVER: todos.hand_over,
    Verb.UNDO: regrets.undo,
    Verb.WRONG: regrets.wrong,
    Verb.PAUSE: switches.switch,
    Verb.RESUME: switches.switch,
    Verb.REMIND: reminders.add,
    Verb.LIST_REMINDERS: reminders.show,
    Verb.CANCEL_REMINDER: reminders.cancel,
}
"""Every other verb changes a todo."""
_QUESTIONS, _REPLIES = TypeAdapter(Question), TypeAdapter(Reply)


def handle(run: Run, request: Request) -> Reply | None:
    """None if the request is no command. Its effects and its reply are committed together, so it can be repeated."""
    app, group = run.app, run.group
    with app.db.read() as session:
        turn = Turn(app, session, group, request)
        if given := _given(turn):
            return given
        waiting = shared.get(session, turn.key("command-question"), app.clock())
        answered = waiting and completed(
            _QUESTIONS.validate_python(waiting), request.text, members.roster(session, group), request.now
        )
    commands = [answered] if answered else parse(request.text)
    if waiting and declines(request.text):
        return _commit(run, request, lambda _: _reply([Line("好的，没有改动。")]))
    try:
        reply = _respond(run, request, commands) if commands else None
    except NoCommand:
        reply = None
    if waiting and reply is None:  # the asker has moved on
        with app.db.write() as session:
            shared.drop(session, turn.key("command-question"))
    return reply


def _respond(run: Run, request: Request, commands: Sequence[Command]) -> Reply:
    first, hurry = commands[0], settings(run.app).answer_timeout
    if first.verb is Verb.HELP:
        return Reply(Post.of(HELP), "command")
    if first.verb is Verb.WEEKLY:
        catch_up(run, request.now, hurry=hurry)
        day = request.now.date() - timedelta(weeks=first.value.startswith("上"))
        with run.app.db.read() as session:
            return Reply(weekly_report(session, run.group, day, request.now), "minutes")
    if first.verb is Verb.NOTE:
        notes.check_is_note(first, request.message)
    # 别记 in particular must not show the model the message that it is about to leave out.
    if first.verb not in _HANDLERS or first.verb in (Verb.NOTE, Verb.HAND_OVER) or first.numbers:
        catch_up(run, request.now, hurry=hurry)
    return _commit(run, request, lambda turn: _carry_out(turn, commands))


def _commit(run: Run, request: Request, work: Callable[[Turn], Reply]) -> Reply:
    app = run.app
    with app.db.write() as session:
        turn = Turn(app, session, groups.ensure(app, session, run.group.id), request)
        if given := _given(turn):  # by another process, while this one was reading
            return given
        shared.drop(session, turn.key("command-question"))
        reply = work(turn)
        if request.message:
            value, expires = _REPLIES.dump_python(reply, mode="json"), app.clock() + REPLY_KEPT
            shared.put(session, f"command-reply:{request.message.seq}", value, group_id=turn.group.id, expires=expires)
    return reply


def _given(turn: Turn) -> Reply | None:
    message = turn.request.message
    stored = message and shared.get(turn.session, f"command-reply:{message.seq}", turn.app.clock())
    return _REPLIES.validate_python(stored) if stored else None


def _carry_out(turn: Turn, commands: Sequence[Command]) -> Reply:
    if turn.roster.get(turn.asker.id) is None:
        if commands[0].loose:
            raise NoCommand
        return _reply([Line("我没能确认你是本群的哪位成员，所以没有执行这条命令。")])
    lines: list[Line] = []
    asked: AskBack | None = None
    unknown = False
    for command in commands:
        steps = len(turn.effects.steps)
        try:
            with turn.session.begin_nested():  # a command that stops halfway leaves nothing behind
                lines += _HANDLERS.get(command.verb, todos.change)(turn, command)
        except (EditError, AskBack) as stop:
            del turn.effects.steps[steps:]
            unknown = isinstance(stop, UnknownItemError) and len(commands) == 1
            if isinstance(stop, EditError):
                lines.append(Line(str(stop)))
            elif asked:
                lines.append(Line("还有一处没说清楚，没有改，请稍后单独再说一次。"))
            else:
                asked = stop
    lines = _each_todo_once(lines)
    if turn.effects != Effects():
        regrets.remember(turn)
        lines += [] if turn.effects.faulted or turn.effects.switched else [Line(UNDO_HINT)]
    if asked:
        value, expires = _QUESTIONS.dump_python(asked.question, mode="json"), turn.app.clock() + ANSWER_WITHIN
        shared.put(turn.session, turn.key("command-question"), value, group_id=turn.group.id, expires=expires)
        lines += asked.lines
    return replace(_reply(lines), status="not_found" if unknown else "ok")


def _each_todo_once(lines: Sequence[Line]) -> list[Line]:
    """A todo that is changed twice running is shown as it ends up, above both changes."""
    merged: list[Line] = []
    last = None
    for line in lines:
        if last is not None and line.item == merged[last].item:
            merged[last] = line
            continue
        last = len(merged) if line.item else last
        merged.append(line)
    return merged


def _reply(lines: Sequence[Line]) -> Reply:
    return Reply(Post(None, [Section(None, lines)]), "command")
