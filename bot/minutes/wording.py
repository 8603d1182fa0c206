"""How dates, people and todos are written wherever the group reads them."""

import re
from datetime import date, datetime, time

from rules.ledger import Action, Due, Item, Status
from rules.members import Roster
from rules.times import as_due, find_times

NO_OWNER = "待认领"
NO_DEPARTMENT = "其他"
_WEEKDAYS = "一二三四五六日"
_DATED = re.compile(r"\d{1,2}月\d{1,2}")
_DAY_OF_MONTH = re.compile(r"([0-9]{1,2}) ?[日号號]")
PART_OF_DAY = re.compile("[上中下]午|[早晚]上")
_RELATIVE = re.compile(
    r"[今明后後昨]|周|週|星期|礼拜|禮拜|月[底初中]|[天时時][内內后後]|[上下]班|[上中下]午|[早晚]上|(?i:eod|today|tomorrow)"
)


def day(value: date, today: date) -> str:
    return (
        f"{value.month}月{value.day}日" if value.year == today.year else f"{value.year}年{value.month}月{value.day}日"
    )


def weekday(value: date) -> str:
    return f"周{_WEEKDAYS[value.weekday()]}"


def moment(value: datetime, today: date) -> str:
    """The clock time today, and the date on other days."""
    return _clock(value) if value.date() == today and _clock(value) else day(value.date(), today)


def span(start: datetime, end: datetime, today: date) -> str:
    first, last = (" ".join(filter(None, [day(value.date(), today), _clock(value)])) for value in (start, end))
    if first == last:
        return first
    return f"{first}–{_clock(end)}" if start.date() == end.date() and _clock(start) else f"{first}–{last}"


def _clock(value: datetime) -> str:
    """Nothing for the stroke of midnight, which is where the lines of a paste without times are put."""
    return f"{value:%H:%M}" if value.time() != time.min else ""


def deadline(due: Due, said: date, today: date) -> str:
    """The speaker's words with the date beside them.

    Words such as 明天 mislead on a later day, so then the date leads and they follow as a quotation.
    """
    if due.day is None:
        return due.text
    dated = day(due.day, today) + (f" {due.at:%H:%M}" if due.at else "")
    if due.inferred:
        return f"{due.text}（推测为{dated}）"
    if _DATED.search(due.text) or not due.text:
        return due.text or dated
    if (of_month := _DAY_OF_MONTH.match(due.text)) and int(of_month[1]) == due.day.day and due.day.year == today.year:
        return f"{due.day.month}月{of_month[1]}{due.text[of_month.end() - 1 :]}"
    if said != today and _RELATIVE.search(due.text) and not _still_means(due, today):
        return f"{dated}（原话“{due.text}”）"
    if due.day == today and PART_OF_DAY.match(due.text):
        return f"今天{due.text}（{day(due.day, today)}）"
    return f"{due.text}（{day(due.day, today)}）"


def _still_means(due: Due, today: date) -> bool:
    spans = find_times(due.text, datetime.combine(today, time.min))
    return bool(spans) and as_due(spans[0]).day == due.day


def due_of(item: Item, now: datetime) -> str | None:
    """A todo's deadline, and how late it is."""
    if item.due is None:
        return None
    return " · ".join(filter(None, [deadline(item.due, due_said_on(item), now.date()), lateness(item, now)]))


def due_said_on(item: Item) -> date:
    return (item.last(Action.DUE_MOVED) or item.created).time.date()


def lateness(item: Item, now: datetime) -> str:
    if item.due is None or item.due.day is None or not item.overdue(now):
        return ""
    days = (now.date() - item.due.day).days
    return f"已逾期{days}天" if days else "已逾期"


def by_deadline(item: Item) -> datetime:
    """A key that sorts the soonest first, and those with no date last."""
    return (item.due.limit if item.due and item.status is Status.OPEN else None) or datetime.max


def unsure(item: Item) -> str:
    return "（待确认）" if item.doubt and item.doubt.action is Action.CREATED else ""


def owner_of(item: Item, roster: Roster) -> str:
    return roster.name(item.owner) or NO_OWNER


def todo(item: Item, roster: Roster, now: datetime) -> str:
    """`#12 王德海 发报价单 · 下周一（6月8日）`. A closed todo has no deadline."""
    owner = roster.name(item.owner)
    due = due_of(item, now) if item.status is Status.OPEN else None
    return " ".join(filter(None, [f"#{item.number}", owner, item.text])) + (f" · {due}" if due else "")
