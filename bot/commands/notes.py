"""记一下 and 别记: writing something into the ledger, and leaving a message out of it."""

from dataclasses import replace
from datetime import timedelta

from bot.commands.edits import MAX_TEXT, TOO_LONG, EditError, NotAllowedError
from bot.commands.turn import NoCommand, Turn
from bot.delivery.post import Line
from bot.minutes import wording
from rules.commands import Command
from rules.commands.notes import Note, note_lines, read_note
from rules.ledger import Item, Kind, Status
from rules.messages import Message
from rules.own import is_own_post
from storage import hiding, ledger
from storage.tables.messages import Hidden

MAX_LINES = 20
OWN_LAST_WITHIN = timedelta(days=1)
_USAGE = "要记什么？可以说“记一下 小王周五前发报价单”，或者引用一条消息再说“记一下”。"


def note(turn: Turn, command: Command) -> list[Line]:
    if not command.value and turn.replied_to and (known := _resting_on(turn, turn.replied_to)):
        return [Line("这条已经记下了："), *(item_line(turn, item) for item in known)]
    notes = _notes(turn, command)
    if not notes or not all(note.text for note in notes):
        raise EditError(_USAGE)
    # Every question back comes before the first write.
    owners = [[turn.one_of(people, command).id for people in note.owners] for note in notes]
    lines: list[Line] = []
    for written, ids in zip(notes, owners, strict=True):
        for owner in dict.fromkeys(ids) or [None]:
            made = turn.editor.add(written.kind, written.text, owner=owner, due=written.due)
            turn.keep(made)
            lines.append(replace(item_line(turn, made.after), calls=owner if owner != turn.asker.id else None))
            if written.kind is Kind.TODO and owner is None:
                lines.append(Line(f"　还没有负责人，接手的同事可以说“认领 {made.after.number}”"))
    return [Line("已记下："), *lines]


def _notes(turn: Turn, command: Command) -> list[Note]:
    lines = note_lines(command.value)
    if len(lines) > MAX_LINES:
        raise EditError(f"一次最多记{MAX_LINES}条，请分几次发给我。")
    if any(len(line) > MAX_TEXT for line in lines):
        raise EditError(TOO_LONG)
    notes = [read_note(line, command.subject, turn.roster, turn.asker, turn.now) for line in lines]
    if len(notes) > 1 or (notes and notes[0].text) or not turn.quoted or is_own_post(turn.quoted):
        return notes
    # The quoted words are the matter, and 我 and 明天 in them are their speaker's.
    if len(turn.quoted) > MAX_TEXT:
        raise EditError(TOO_LONG)
    source = turn.replied_to
    speaker = turn.roster.get(source.author) if source else None
    label = command.subject or ("待办" if notes else "")
    quoted = read_note(turn.quoted, label, turn.roster, speaker or turn.asker, source.time if source else turn.now)
    if notes:  # 记一下，小马负责
        quoted = replace(quoted, owners=notes[0].owners or quoted.owners, due=notes[0].due or quoted.due)
    return [quoted]


def check_is_note(command: Command, message: Message | None) -> None:
    """Quoted and pasted material is stored and read as talk, by another handler."""
    from bot.importers import looks_like_chat

    quotes_only = not command.value and message is not None and message.quote and message.reply_to is None
    if quotes_only or ("\n" in command.value and looks_like_chat(command.value)):
        raise NoCommand


def omit(turn: Turn, _: Command) -> list[Line]:
    """The reply does not repeat the message, which somebody wanted forgotten."""
    message = turn.source if turn.quoted else _own_last(turn)
    if message is None:
        raise EditError("没有找到要略过的消息，它不在我的记录里。要略过某一条，请引用它再说“别记”。")
    if message.author != turn.asker.id and not turn.asker.admin:
        raise NotAllowedError("只有发这条消息的人或群管理员可以让我略过它。")
    gone = [item for item in _resting_on(turn, message) if item.created.evidence[:1] == (message.seq,)]
    hiding.hide(turn.session, turn.group, message.seq, Hidden.OMITTED)
    turn.effects.omitted = message.seq
    sent = wording.span(message.time, message.time, turn.now.date())
    numbers = "、".join(f"#{item.number}" for item in gone if item.kind is Kind.TODO)
    with_it = f"由它记下的待办 {numbers} 也已移除。" if numbers else ""
    return [Line(f"已略过{message.sender} {sent} 的那条消息，之后的纪要和回答都不会用到它。{with_it}")]


def _own_last(turn: Turn) -> Message | None:
    own = (message for message in reversed(turn.recent) if message.author == turn.asker.id)
    return next((message for message in own if turn.now - message.time <= OWN_LAST_WITHIN), None)


def _resting_on(turn: Turn, message: Message) -> list[Item]:
    keys = {step.key for step in ledger.steps_at(turn.session, turn.group, message.time)}
    items = ledger.items(turn.session, turn.group, keys, turn.now).values()
    kept = (item for item in items if item.kind in (Kind.TODO, Kind.DECISION) and item.status is not Status.WITHDRAWN)
    return [item for item in kept if message.seq in item.evidence]


def item_line(turn: Turn, item: Item) -> Line:
    return turn.line(item) if item.kind is Kind.TODO else Line(f"· 结论：{item.text}", item.evidence, item=item.key)
