"""The ways in which chat programs and spreadsheets write when a message was sent."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple

from bot.importers.notes import BadRecordError, shown

FIRST_YEAR, LAST_YEAR = 2000, 2099

_DATE = r"(?:\d{4} ?[-/.年] ?)?\d{1,2} ?[-/.月] ?\d{1,2}(?: ?[日号]|[-/.]\d{4})?"
_RECENT = r"今天|昨天|前天|Today|Yesterday"
_WEEKDAY = r"(?:星期|周)[一二三四五六日天]"
_HALF = r"凌晨|早上|上午|中午|下午|傍晚|晚上|[AaPp]\.?[Mm](?![A-Za-z])\.?"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = rf"(?:{_DATE}(?:\s{{0,2}}[(（]?{_WEEKDAY}[)）]?)?|{_RECENT}|{_WEEKDAY}|(?i:{_MONTH}) \d{{1,2}}, \d{{4}})"
_CLOCK = rf"(?:(?:{_HALF})\s?)?\d{{1,2}}[:：]\d\d(?:[:：]\d\d(?:\.\d{{1,6}})?)?(?:\s?(?:{_HALF})|Z|\+\d\d:\d\d)?"

# For finding a stamp inside a line. Every repeat is bounded.
STAMP = rf"(?:{_DAY}(?:T|,?\s{{1,3}}|(?<=\D)))?{_CLOCK}"
DAY = _DAY

_PARTS = re.compile(
    r"(?:(?P<a>\d{1,4}) ?(?P<mark>[-/.年月]) ?(?P<b>\d{1,2})(?: ?[-/.月] ?(?P<c>\d{4}|\d{1,2}))?(?!\d) ?[日号]?"
    rf"|(?P<recent>{_RECENT}))? ?\(?(?P<weekday>{_WEEKDAY})?\)?(?:[T_]|,? ?(?:at )?)"
    rf"(?:(?P<before>{_HALF})? ?(?P<hour>\d{{1,2}})[:时点](?P<minute>\d{{1,2}})分?"
    rf"(?::?(?<!\d)(?P<second>\d{{1,2}})(?:[.,](?P<fraction>\d{{1,9}}))?秒?)? ?(?P<after>{_HALF})?"
    r" ?(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?)?",
    re.IGNORECASE,
)
_NAMED_MONTH = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?:({_MONTH}) (\d\d?)(?:st|nd|rd|th)?|(\d\d?)(?:st|nd|rd|th)?[ -]({_MONTH})),?[ -](\d{{4}}|\d\d(?![\d:]))",
    re.IGNORECASE,
)
_COMPACT = re.compile(r"(20\d\d)([01]\d)([0-3]\d)(?:[T _]?(\d\d)(\d\d)(\d\d)?)?(?=$|[Z+ -])")
_DAYS_AGO = {"今天": 0, "today": 0, "昨天": 1, "yesterday": 1, "前天": 2}


class Stamp(NamedTuple):
    """As much of a time as was written."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    clock: time | None = None
    days_ago: int | None = None
    weekday: int | None = None
    """Only where it stands for the date."""

    @property
    def has_day(self) -> bool:
        return (self.month, self.days_ago, self.weekday) != (None, None, None)


def full_time(value: object) -> datetime:
    """A time that needs no context. It has an offset if the value has one or is an epoch."""
    stamp = read_stamp(value)
    if not (stamp.year and stamp.month and stamp.day):
        raise BadRecordError(f'"{shown(value)}" needs a full date', f"时间“{shown(value)}”缺少完整日期")
    return datetime.combine(date(stamp.year, stamp.month, stamp.day), stamp.clock or time())


def read_stamp(value: object) -> Stamp:
    try:
        stamp = _stamp(value)
        if stamp.month is not None and stamp.day is not None:
            date(FIRST_YEAR if stamp.year is None else stamp.year, stamp.month, stamp.day)  # 2000 has a 29 February.
    except BadRecordError:
        raise
    except (ValueError, OverflowError, OSError):
        raise BadRecordError(
            f'"{shown(value)}" is not a time; write it like 2026-06-03 10:15',
            f"看不懂时间“{shown(value)}”，请写成 2026-06-03 10:15 这样",
        ) from None
    if stamp.year is not None and not FIRST_YEAR <= stamp.year <= LAST_YEAR:
        raise BadRecordError(
            f'"{shown(value)}" is outside the years {FIRST_YEAR} to {LAST_YEAR}',
            f"时间“{shown(value)}”不在{FIRST_YEAR}年至{LAST_YEAR}年之间",
        )
    return stamp


def _stamp(value: object) -> Stamp:
    if isinstance(value, Stamp):
        return value
    if isinstance(value, datetime):
        return Stamp(value.year, value.month, value.day, value.timetz())
    if not isinstance(value, str | int | float | date | time) or len(text := str(value).strip()) > 64:
        raise ValueError
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    if compact := _COMPACT.match(text):
        year, month, day, hour, minute, second = compact.groups()
        clock = f" {hour}:{minute}:{second or '00'}" if hour else ""
        text = f"{year}-{month}-{day}{clock}{text[compact.end() :]}"
    elif re.fullmatch(r"-?\d+|\d{5,}\.\d+", text):
        return _stamp(_epoch(float(text)))
    elif named := _NAMED_MONTH.match(text):
        month = _MONTHS.index((named[1] or named[4])[:3].lower()) + 1
        text = f"{named[5].rjust(3, '0').rjust(4, '2')}-{month}-{named[2] or named[3]}{text[named.end() :]}"
    parts = _PARTS.fullmatch(text)
    if not parts or (not (stamp := _written(parts)).has_day and stamp.clock is None):
        raise ValueError
    return stamp


def _epoch(number: float) -> datetime:
    """Seconds, milliseconds and microseconds since 1970 do not overlap within the accepted years."""
    unit = 1 if number < 1e11 else 1e3 if number < 1e14 else 1e6
    return datetime.fromtimestamp(number / unit, UTC)


def _written(parts: re.Match[str]) -> Stamp:
    clock = _clock(parts) if parts["hour"] else None
    if parts["a"]:
        return Stamp(*_date(parts), clock)
    if parts["recent"]:
        return Stamp(clock=clock, days_ago=_DAYS_AGO[parts["recent"].lower()])
    if parts["weekday"]:
        return Stamp(clock=clock, weekday=min("一二三四五六日天".index(parts["weekday"][-1]), 6))
    return Stamp(clock=clock)


def _date(parts: re.Match[str]) -> tuple[int | None, int, int]:
    a, b = int(parts["a"]), int(parts["b"])
    if parts["c"] is None:
        return None, a, b
    c = int(parts["c"])
    if len(parts["a"]) == 4 or parts["mark"] == "年":
        return a + 2000 * (len(parts["a"]) == 2), b, c
    if len(parts["c"]) == 4:
        if a > 12 or a == b or parts["mark"] == ".":
            return c, b, a
        if b > 12:
            return c, a, b
    raise BadRecordError(
        f'the order of day, month and year in "{shown(parts[0])}" is unclear; write it like 2026-06-03',
        f"分不清“{shown(parts[0])}”里的年月日，请写成 2026-06-03 这样",
    )


def _clock(parts: re.Match[str]) -> time:
    hour = int(parts["hour"])
    half = (parts["before"] or parts["after"] or " ").lower()
    if hour == 12 and (half[0] == "a" or half in ("凌晨", "上午", "晚上")):
        hour = 0
    elif hour < 12 and (half[0] == "p" or half in ("下午", "傍晚", "晚上") or (half == "中午" and hour < 10)):
        hour += 12
    zone = UTC if parts["utc"] else None
    if parts["sign"]:
        offset = timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
        zone = timezone(offset if parts["sign"] == "+" else -offset)
    microsecond = int((parts["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(parts["minute"]), int(parts["second"] or 0), microsecond, zone)
