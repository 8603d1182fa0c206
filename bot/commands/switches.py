"""暂停 and 恢复, of everything or of one kind of post."""

from bot.commands.edits import NoChangeError, NotAllowedError
from bot.commands.turn import Turn
from bot.delivery.post import Line
from rules.commands import Command, Switch, Verb
from storage import groups

_SETTINGS = {
    Switch.REMINDERS: ("reminders", "enabled"),
    Switch.MINUTES: ("schedule", "enabled"),
    Switch.WEEKLY: ("reminders", "weekly_report"),
}
_NAMES = {Switch.ALL: "记录", Switch.REMINDERS: "待办到期提醒", Switch.MINUTES: "定时纪要", Switch.WEEKLY: "周报"}
_WHEN_OFF = {
    Switch.ALL: "从现在起的聊天我不记录，也不主动发纪要和提醒，@我仍会回答，直到有人说“恢复”。",
    Switch.REMINDERS: "大家自己设的定时提醒不受影响。说“恢复提醒”重新开启。",
    Switch.MINUTES: "周报也随之停发。聊天照常记录，随时可以@我要纪要。说“恢复纪要”重新开启。",
    Switch.WEEKLY: "说“恢复周报”重新开启。",
}


def switch(turn: Turn, command: Command) -> list[Line]:
    which, on = Switch(command.subject), command.verb is Verb.RESUME
    lines = set_switch(turn, which, on=on)
    turn.effects.switched = which, on
    return lines


def set_switch(turn: Turn, which: Switch, *, on: bool) -> list[Line]:
    admins = [member.name for member in turn.roster if member.admin and not member.left]
    if admins and not turn.asker.admin:
        raise NotAllowedError(f"只有群管理员（{'、'.join(admins)}）可以暂停或恢复{_NAMES[which]}。")
    if _is_on(turn, which) == on:
        off = "".join(f"{_NAMES[other]}暂停着，{_resume(other)}" for other in Switch if on and not _is_on(turn, other))
        raise NoChangeError(f"{_NAMES[which]}{'本来就开着' if on else '已经暂停了'}。{off}")
    if which is Switch.ALL:
        groups.change(turn.session, turn.group.id, paused=not on)
    else:
        section, name = _SETTINGS[which]
        config = turn.group.config.stored()
        groups.change(turn.session, turn.group.id, config=config | {section: config.get(section, {}) | {name: on}})
    if not on:
        return [Line(f"已暂停{_NAMES[which]}。{_WHEN_OFF[which]}")]
    if which in (Switch.ALL, Switch.MINUTES):  # the posts that were skipped are not made up
        groups.change(turn.session, turn.group.id, scheduled_since=turn.app.clock())
    return [Line(f"已恢复{_NAMES[which]}。" + ("暂停期间的聊天不会补记。" if which is Switch.ALL else ""))]


def _is_on(turn: Turn, which: Switch) -> bool:
    if which is Switch.ALL:
        return not turn.group.paused
    section, name = _SETTINGS[which]
    return bool(getattr(getattr(turn.group.config, section), name))


def _resume(which: Switch) -> str:
    word = {Switch.ALL: "", Switch.REMINDERS: "提醒", Switch.MINUTES: "纪要", Switch.WEEKLY: "周报"}[which]
    return f"可以说“恢复{word}”。"
