"""Carrying out commands about todos, and saying what changed."""

import re
from dataclasses import replace

from bot.commands.edits import Change, EditError
from bot.commands.turn import AskBack, NoCommand, Turn
from bot.delivery.post import Line
from bot.minutes import wording
from bot.minutes.reader import HORIZON
from rules.commands import Command, Verb
from rules.commands.choices import Question, Want, matching
from rules.commands.deadlines import new_due
from rules.ledger import Action, Due, Item, Key, Kind, Status
from rules.script import plain
from storage import ledger

MAX_CHOICES = 6
_ACTIONS = {
    Verb.DONE: Action.DONE,
    Verb.REOPEN: Action.REOPENED,
    Verb.CANCEL: Action.CANCELLED,
    Verb.WITHDRAW: Action.WITHDRAWN,
    Verb.UNDATE: Action.DUE_MOVED,
    Verb.RELEASE: Action.REASSIGNED,
}
_STATES = {Status.OPEN: "进行中", Status.DONE: "已完成", Status.CANCELLED: "已取消", Status.WITHDRAWN: "已移除"}
_ASKED = {
    Verb.DONE: "标记完成",
    Verb.REOPEN: "重新打开",
    Verb.CANCEL: "取消",
    Verb.WITHDRAW: "移除",
    Verb.CLAIM: "认领",
}


def change(turn: Turn, command: Command) -> list[Line]:
    """Of several todos, each is changed or refused by itself."""
    command = replace(command, numbers=command.numbers or _find(turn, command), subject="", loose=False)
    lines: list[Line] = []
    for number in command.numbers:
        try:
            lines += confirm(turn, _edit(turn, command, turn.editor.item(Key(Kind.TODO, number))))
        except EditError as error:
            if len(command.numbers) == 1:
                raise
            lines.append(Line(str(error)))
    return lines


def hand_over(turn: Turn, command: Command) -> list[Line]:
    if not turn.named(command.subject):  # 报价单的事转给小罗
        return change(turn, replace(command, verb=Verb.REASSIGN))
    leaver, successor = (turn.person(words, command) for words in (command.subject, command.value))
    changes = turn.editor.hand_over(leaver.id, successor.id)
    for made in changes:
        turn.keep(made)
    heading = Line(f"已把{leaver.name}的{len(changes)}项待办转给{successor.name}：", calls=successor.id)
    return [heading, *(turn.line(made.after) for made in changes)]


def confirm(turn: Turn, made: Change) -> list[Line]:
    turn.keep(made)
    return describe(turn, made)


def describe(turn: Turn, made: Change, unchanged: str = "已确认") -> list[Line]:
    """The todo, and under it each thing that differs, old and new. An owner who is not the asker is called."""
    old, new = made.before or made.after, made.after
    facets = [
        ("状态", _STATES[old.status], _STATES[new.status]),
        ("内容", old.text, new.text),
        ("负责人", *(wording.owner_of(item, turn.roster) for item in (old, new))),
        ("期限", *(_due(turn, item) for item in (old, new))),
    ]
    differences = [f"{name}：{was} → {now}" for name, was, now in facets if was != now]
    if made.step.action is Action.DONE and new.status is Status.DONE and new.owner != turn.asker.id:
        differences = [f"{difference}（{turn.asker.name}报告完成）" for difference in differences]
    shown = turn.line(replace(new, due=None) if old.due != new.due else new)
    return [
        replace(shown, calls=new.owner if new.owner != turn.asker.id else None),
        *(Line(f"　{text}") for text in differences or [unchanged]),
    ]


def _due(turn: Turn, item: Item) -> str:
    due, today = item.due, turn.now.date()
    if due is None or due.day is None:
        return due.text if due else "未定"
    return f"{wording.day(due.day, today)} {wording.weekday(due.day)}" + (f" {due.at:%H:%M}" if due.at else "")


def _edit(turn: Turn, command: Command, item: Item) -> Change:
    verb, edit = command.verb, turn.editor.edit
    if verb is Verb.CHANGE:
        verb, command = _kind_of_change(turn, command, item)
    if verb is Verb.CONFIRM:
        return turn.editor.confirm(item.key)
    if verb in _ACTIONS:
        return edit(item.key, _ACTIONS[verb])
    if verb is Verb.REWORD:
        return edit(item.key, Action.REWORDED, text=command.value)
    if item.status is not Status.OPEN:
        raise EditError(f"#{item.number}“{item.text}”{_STATES[item.status]}。要继续跟进，请先说“重开 {item.number}”。")
    if verb is Verb.MOVE:
        return edit(item.key, Action.DUE_MOVED, due=_deadline(turn, command, item))
    if verb is Verb.REASSIGN and not command.value:
        raise AskBack(Question(command, Want.PERSON), Line("转给谁？@我回复名字即可。"), turn.line(item))
    owner = turn.asker if verb is Verb.CLAIM else turn.person(command.value, command)
    return edit(item.key, Action.REASSIGNED, owner=owner.id)


def _kind_of_change(turn: Turn, command: Command, item: Item) -> tuple[Verb, Command]:
    first = re.split("[,，。]", command.value)[0].strip()
    if turn.named(first):
        return Verb.REASSIGN, replace(command, value=first)
    if (due := new_due(first, item.due, turn.now)) and due.day:
        return Verb.MOVE, replace(command, value=first)
    # Two or three characters are more likely an unknown name or a vague date than a todo's whole wording.
    if len(command.value) <= 3:
        number = item.number
        raise EditError(
            f"#{number}“{item.text}”要改什么？可以说“{number} 改到周五”“{number} 转给某人”或“{number} 内容改成…”。"
        )
    return Verb.REWORD, command


def _deadline(turn: Turn, command: Command, item: Item) -> Due:
    due = new_due(command.value, item.due, turn.now)
    if due and not (due.limit and due.limit < turn.now):
        return due
    trouble = f"“{command.value}”{'已经过了' if due else '我没看懂是哪天'}。" if command.value else ""
    question = Line(f"{trouble}改到哪天？@我回复“周五”“6月20日”这样的时间即可。")
    raise AskBack(Question(command, Want.DATE), question, turn.line(item))


def _find(turn: Turn, command: Command) -> tuple[int, ...]:
    """The todo that is named by its words, pointed at by a quote, or the only one that the asker could mean."""
    items = ledger.current(turn.session, turn.group, turn.now - HORIZON, turn.now).values()
    todos = [item for item in items if item.kind is Kind.TODO]
    pool = [item for item in todos if (item.status is Status.OPEN) != (command.verb is Verb.REOPEN)]
    owner = None if command.verb is Verb.CLAIM else turn.asker.id
    if command.subject:
        found, sure = _by_words(turn, command.subject, pool)
        if not sure and (elsewhere := _by_words(turn, command.subject, todos))[1]:
            found, sure = elsewhere
        if command.loose and not sure:
            raise NoCommand
        sure = sure and (command.verb is Verb.DONE or not command.loose)
    elif turn.quoted:
        found, sure = _by_quote(turn, todos), True
    elif command.loose:
        raise NoCommand
    else:
        found = [item for item in pool if item.owner == owner]
        sure = command.verb is Verb.DONE
    if not found:
        about = f"和“{command.subject}”对得上的" if command.subject else "你说的这条"
        raise EditError(f"没有找到{about}待办。请带上编号再说一次，编号可以问我“我的待办”。")
    found = [item for item in found if item in pool] or found
    own = [item for item in found if item.owner == owner]
    if sure and (len(found) == 1 or (len(own) == 1 and command.verb in (Verb.DONE, Verb.CLAIM))):
        return ((own or found)[0].number,)
    raise _which(turn, command, own + [item for item in found if item not in own])


def _by_words(turn: Turn, words: str, todos: list[Item]) -> tuple[list[Item], bool]:
    if owners := [member.id for member in turn.named(words)]:  # 小马那个
        return [item for item in todos if item.owner in owners], True
    wordings = {item.number: f"{turn.roster.name(item.owner) or ''} {item.text}" for item in todos}
    numbers, whole = matching(words, wordings)
    return [item for item in todos if item.number in numbers], whole


def _by_quote(turn: Turn, todos: list[Item]) -> list[Item]:
    """A post names its todos by number, and other talk is their evidence. Any other quote is new material."""
    numbers = {int(number) for number in re.findall("#([0-9]{1,6})(?=[ “])", plain(turn.quoted))}
    keys = [Key(Kind.TODO, number) for number in sorted(numbers)[:200]]
    found = list(ledger.items(turn.session, turn.group, keys, turn.now).values())
    if not found and (source := turn.source):
        found = [item for item in todos if source.seq in item.evidence]
    if not found:
        raise NoCommand
    return found


def _which(turn: Turn, command: Command, found: list[Item]) -> AskBack:
    shown, doing = found[:MAX_CHOICES], _ASKED.get(command.verb, "修改")
    opening = f"要{doing}的是这条吗？@我回复“是”即可。" if len(found) == 1 else f"要{doing}哪一条？@我回复编号即可。"
    rest = [Line(f"另有{len(found) - len(shown)}项未列出。")] if len(found) > len(shown) else []
    choices = [(item.number, f"{turn.roster.name(item.owner) or ''} {item.text}") for item in shown]
    return AskBack(Question(command, Want.NUMBER, choices), Line(opening), *map(turn.line, shown), *rest)
