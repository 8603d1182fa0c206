"""Setting, listing and cancelling members' reminders."""

from collections.abc import Sequence
from typing import Any

from bot.commands.edits import MAX_TEXT, TOO_LONG, EditError, NotAllowedError
from bot.commands.turn import AskBack, Turn
from bot.delivery.post import Line
from bot.delivery.senders import senders
from bot.minutes import wording
from bot.reminders.personal import REPEATS, addressees, repeat_of
from rules.commands import Command
from rules.commands.choices import Question, Want, matching
from rules.commands.reminders import Hours, Wish, read_wish
from rules.script import plain
from storage import reminders
from storage.tables.reminders import ReminderRow

MAX_PER_MEMBER = 20
_EVERY_ONE = ("所有", "全部", "我的所有", "我所有", "我的全部")


def add(turn: Turn, command: Command) -> list[Line]:
    config = turn.group.config.reminders
    wish = read_wish(command.subject, command.value, turn.roster, turn.asker, turn.now, Hours(config.start, config.end))
    text = " ".join((wish.text or turn.quoted).split())
    if not text:
        raise EditError("要提醒什么事？请连同时间再说一次，比如“明早九点提醒我交周报”。")
    if len(text) > MAX_TEXT:
        raise EditError(TOO_LONG)
    if wish.first is None or wish.first <= turn.now:
        raise AskBack(Question(command, Want.TIMING), Line(_asking_when(command, wish)))
    people = list(dict.fromkeys(turn.one_of(namesakes, command).id for namesakes in wish.people))
    row = ReminderRow(
        group_id=turn.group.id,
        number=0,
        creator=turn.asker.id,
        people=people,
        text=text,
        repeat=REPEATS.dump_python(wish.repeat, mode="json") if wish.repeat else None,
        next_at=turn.group.instant(wish.first),
    )
    _store(turn, row)
    turn.effects.reminder_added = row.id
    return [Line("已设好提醒：" if _deliverable(turn) else "提醒已记下："), line(turn, row), *_cautions(turn)]


def _asking_when(command: Command, wish: Wish) -> str:
    if wish.first:
        trouble = "这个时间已经过了。"
    else:
        trouble = "重复提醒可以按每天、每个工作日、每周几或每月几号来设。" if "每" in command.subject else ""
    return f"{trouble}什么时候提醒？@我回复“明早九点”“每周五下午三点”这样的时间即可。"


def _store(turn: Turn, row: ReminderRow) -> None:
    own = [other for other in reminders.of_group(turn.session, turn.group) if other.creator == row.creator]
    for other in own:
        if (other.text, other.people, other.next_at, other.repeat) == (row.text, row.people, row.next_at, row.repeat):
            raise EditError(f"这个提醒已经设过了，是提醒{other.number}。")
    if len(own) >= MAX_PER_MEMBER:
        raise EditError(f"每人最多设{MAX_PER_MEMBER}个提醒，你已经设满了。可以说“我的提醒”，再取消不用的。")
    reminders.add(turn.session, turn.group, row)


def _deliverable(turn: Turn) -> bool:
    known = senders(turn.app)
    return any(place.kind in known and known[place.kind].configured for place in turn.group.destinations)


def _cautions(turn: Turn) -> list[Line]:
    if not _deliverable(turn):
        return [Line("但我还不能主动往本群发消息，到时会发不出来。请管理员在此之前为本群配置发送渠道。")]
    return [Line("本群正在暂停，恢复之后才会发提醒。")] if turn.group.paused else []


def show(turn: Turn, _: Command) -> list[Line]:
    rows = reminders.of_group(turn.session, turn.group)
    shown = [row for row in rows if _may_cancel(turn, row) or not row.people or turn.asker.id in row.people]
    if not shown:
        return [Line("你现在没有定时提醒。可以说“明早九点提醒我交周报”来设一个。")]
    closing = Line(f"不需要的可以说“取消提醒 {shown[0].number}”。")
    return [Line("现有的定时提醒："), *(line(turn, row) for row in shown), closing, *_cautions(turn)]


def cancel(turn: Turn, command: Command) -> list[Line]:
    rows = _meant(turn, command, reminders.of_group(turn.session, turn.group))
    for row in rows:
        if not _may_cancel(turn, row):
            raise NotAllowedError(f"提醒{row.number}只能由{turn.roster.name(row.creator)}或群管理员取消。")
    for row in rows:
        turn.effects.reminders_removed.append(row.model_dump(mode="json", exclude={"id"}))
        reminders.remove(turn.session, row)
    return [Line("已取消提醒："), *(line(turn, row) for row in rows)]


def _meant(turn: Turn, command: Command, rows: Sequence[ReminderRow]) -> list[ReminderRow]:
    if command.numbers:
        if missing := set(command.numbers) - {row.number for row in rows}:
            raise EditError(f"没有提醒{min(missing)}，它可能已经发出或取消了。可以说“我的提醒”查看。")
        return [row for row in rows if row.number in command.numbers]
    found = [row for row in rows if _may_cancel(turn, row) and (command.subject or _is_own(turn, row))]
    sure = True
    if everything := plain(command.subject) in _EVERY_ONE:
        found = [row for row in found if _is_own(turn, row)]
    elif command.subject not in ("", "我", "这个", "那个"):
        numbers, sure = matching(command.subject, {row.number: line(turn, row).text for row in found})
        found = [row for row in found if row.number in numbers]
    if not found:
        raise EditError("没有找到你可以取消的定时提醒。要关掉待办的到期提醒，可以说“暂停提醒”。")
    if everything or (sure and len(found) == 1):
        return found
    question = Question(command, Want.NUMBER, [(row.number, row.text) for row in found])
    raise AskBack(question, Line("要取消哪个提醒？@我回复编号即可。"), *(line(turn, row) for row in found))


def take_back(turn: Turn, added: int | None, removed: list[dict[str, Any]]) -> list[Line]:
    lines = []
    for row in reminders.of_group(turn.session, turn.group):
        if row.id == added:
            reminders.remove(turn.session, row)
            lines += [Line("这个提醒不会再发："), line(turn, row)]
    for row in map(ReminderRow.model_validate, removed):
        _store(turn, row)
        lines.append(Line(f"{line(turn, row).text}（已恢复）"))
    return lines


def _is_own(turn: Turn, row: ReminderRow) -> bool:
    return row.creator == turn.asker.id or row.people == [turn.asker.id]


def _may_cancel(turn: Turn, row: ReminderRow) -> bool:
    return turn.asker.admin or _is_own(turn, row)


def line(turn: Turn, row: ReminderRow) -> Line:
    then, repeat = turn.group.local(row.next_at), repeat_of(row)
    day = f"{wording.day(then.date(), turn.now.date())} {wording.weekday(then.date())}"
    when = f"{repeat.words}（下一次 {day}）" if repeat else f"{day} {then:%H:%M}"
    return Line(f"· 提醒{row.number} · {when} · {addressees(row, turn.roster)}：{row.text}")
