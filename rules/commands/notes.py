"""What 记一下… asks to have written down: a todo with its owner and deadline, or a settled fact."""

import re
from dataclasses import dataclass
from datetime import datetime

from rules.commands.people import leading_people
from rules.commands.words import EDGES
from rules.ledger import Due, Kind
from rules.members import Member, Roster
from rules.script import plain
from rules.times import TimeSpan, as_due, find_times

_SETTLED = re.compile(
    "决定|确定[了为]|定[了为在成]|敲定|说定|统一|一律|以后|今后|生效|为准|改[为成]|调整为|规定|同意|不再|起(?:执行|实行|施行)"
)
_STATES = re.compile("(?<![但要于就还])是(?!否|不是)|:(?![0-9]{2})|密码|地址|电话|账号|[单售总底报]价[0-9]|预算[0-9]")
_LABELS = {"结论": Kind.DECISION, "决定": Kind.DECISION, "决议": Kind.DECISION}
_ORDER = re.compile("[ ,]{0,2}(?:让|请|由|叫|安排|麻烦)? ?")
_DUTY = re.compile(
    "(?:[ ,:]|需要|记得|负责|务必|必须|要(?![求点素])|得(?!到)|来(?![访料源电])|去(?![年除重])|在(?=[ ,]|$)){0,4}"
)
_OWNER_AFTER = re.compile("[, ]{1,2}(?:负责人|责任人|交给|由|让)?[: ]{0,2}(?=[^, ])")
_LONGEST_TASK = 500
"""Each joint is tried against the whole rest of the text, so a longer one is not searched for an owner."""
_OWNER_ENDS = re.compile(" ?来?(?:负责|跟进|处理|做|办)?[。 ]?(?=,|$)")
_LIMIT_WORDS = re.compile("(?:截止(?:时间|日期)?[:到 ]?|期限[: ]?|最[晚迟]|要?在)$")
_BULLET = re.compile(r"^(?:[0-9]{1,2}[.、)](?![0-9])|[-·•*]) ?")


@dataclass(frozen=True)
class Note:
    kind: Kind
    text: str
    owners: tuple[tuple[Member, ...], ...] = ()
    """For each name given, the members who go by it."""
    due: Due | None = None


def note_lines(text: str) -> list[str]:
    """A list is one note a line."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [line[bullet.end() :] if (bullet := _BULLET.match(plain(line))) else line for line in lines]


def read_note(text: str, label: str, roster: Roster, speaker: Member, now: datetime) -> Note:
    """`label` is the kind that the speaker named, if any. The text of a todo is empty if only who and when are said."""
    text = text.strip(EDGES)
    kind = _LABELS.get(plain(label), Kind.TODO) if label else None
    span = _deadline(text, now)
    owners, task = _owners(_without(text, span), roster, speaker)
    said = plain(text)
    if kind is None:
        tasked = bool(span and span.deadline)
        settled = _SETTLED.search(plain(task)[:4] if owners else said) or (not owners and _STATES.search(said))
        kind = Kind.DECISION if settled and not tasked else Kind.TODO
    if kind is Kind.DECISION:
        return Note(kind, text)
    return Note(kind, task, tuple(owners), as_due(span) if span else None)


def _deadline(text: str, now: datetime) -> TimeSpan | None:
    """A time that is worded as a limit, or else the first that is to come and does not describe something."""
    coming = [span for span in find_times(text, now) if (span.last_day or span.day) >= now.date()]
    return next((span for span in coming if span.deadline), None) or next(
        (span for span in coming if not text.startswith("的", span.end)), None
    )


def _without(text: str, span: TimeSpan | None) -> str:
    if span is None:
        return text
    limit = _LIMIT_WORDS.search(plain(text[: span.start]))
    head, tail = text[: limit.start() if limit else span.start], text[span.end :]
    if plain(tail).strip(EDGES) in ("完成", "做完", "搞定") and plain(head).endswith((",", " ")):
        tail = ""
    return (head + (tail.lstrip(EDGES) if plain(head).endswith((",", " ")) else tail)).strip(EDGES)


def _owners(text: str, roster: Roster, speaker: Member) -> tuple[list[tuple[Member, ...]], str]:
    order = _ORDER.match(plain(text))
    people, rest = leading_people(text[order.end() if order else 0 :], roster, speaker)
    if people and not rest.startswith(("的", "说", "提的")):
        duty = _DUTY.match(plain(rest))
        return people, rest[duty.end() if duty else 0 :].strip(EDGES)
    joints = _OWNER_AFTER.finditer(plain(text)) if len(text) <= _LONGEST_TASK else ()
    for joint in joints:  # 订会议室，小马负责
        people, rest = leading_people(text[joint.end() :], roster, speaker)
        if people and (end := _OWNER_ENDS.match(plain(rest))):
            return people, (text[: joint.start()] + rest[end.end() :]).strip(EDGES)
    return [], text
