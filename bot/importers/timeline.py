"""Completing stamps that lack a year, a date or a time, from their neighbours and the clock."""

import calendar
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.importers.notes import Assumption, BadRecordError
from bot.importers.stamps import Stamp

_DAY = timedelta(days=1)
# A step back of more than this means that the year, or the day, has turned.
_YEAR_TURNS = timedelta(days=90)
_DAY_TURNS = timedelta(hours=1)
# How far a chat may run past the clock, which may be slow or set back with --now, before it is moved earlier.
_YEAR_SLACK = timedelta(days=31)
_DAY_SLACK = timedelta(minutes=10)


@dataclass(frozen=True, slots=True)
class Context:
    now: datetime
    zone: ZoneInfo
    year: int | None = None
    """The year of the first message that has none."""
    day: date | None = None
    """The day of the first message that has none, and the day that 今天 means."""

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone).replace(tzinfo=None) if moment.tzinfo else moment


class Timeline:
    """Places the stamps of one chat, in the order in which they were written."""

    def __init__(self, context: Context) -> None:
        self.assumptions: list[Assumption] = []
        self._context = context
        self._today = context.day or context.now.date()
        self._first_day = self._today
        self._first_year = context.year
        self._previous: datetime | None = None
        self._previous_yearless: date | None = None
        self._after_relative = False

    def anchor(self, stamps: Iterable[Stamp]) -> None:
        """Look through a chat that opens without a full date, and start early enough that it ends by now."""
        trial, now = Timeline(self._context), self._context.now
        first_yearless = last_dateless = None
        dated = False
        for stamp in stamps:
            with suppress(BadRecordError):
                placed = trial.place(stamp)
                dated = dated or stamp.has_day
                first_yearless = first_yearless or trial._previous_yearless
                last_dateless = last_dateless if dated else placed
        if last_dateless and not self._context.day and last_dateless > now + _DAY_SLACK:
            self._first_day -= (last_dateless - now - _DAY_SLACK) // _DAY * _DAY + _DAY
        if first_yearless and trial._previous_yearless and not self._context.year:
            ahead = trial._previous_yearless - self._today - _YEAR_SLACK
            if ahead.days > 0:
                self._first_year = first_yearless.year - ahead.days // 366 - 1

    def place(self, stamp: Stamp) -> datetime:
        """The stamp as local time. Without a clock it is midnight: never in the future, and the same every time."""
        placed = self._context.local(datetime.combine(self._date(stamp), stamp.clock or time()))
        if stamp.clock is None:
            if self._previous and not stamp.has_day:
                placed = self._previous
            self._assume_order(placed.date(), stamp.has_day or self._context.day is not None)
        self._previous = placed
        self._after_relative = stamp.month is None and stamp.has_day
        return placed

    def _date(self, stamp: Stamp) -> date:
        if stamp.month and stamp.day:
            return date(stamp.year, stamp.month, stamp.day) if stamp.year else self._with_year(stamp.month, stamp.day)
        if stamp.has_day:
            weekdays_ago = (self._today.weekday() - (stamp.weekday or 0)) % 7
            self._assume_day(f"“今天”按{_chinese(self._today)}算", f"today is {self._today}")
            return self._today - _DAY * (weekdays_ago if stamp.days_ago is None else stamp.days_ago)
        if self._previous is None:
            if stamp.clock:
                self._assume_day(f"按从{_chinese(self._first_day)}开始算", f"it starts on {self._first_day}")
            return self._first_day
        if stamp.clock and self._after_relative:
            return self._today  # A program that writes 昨天 leaves only today's date out.
        day = self._previous.date()
        turned = stamp.clock and self._previous - datetime.combine(day, stamp.clock, None) > _DAY_TURNS
        return day + _DAY if turned else day

    def _with_year(self, month: int, day: int) -> date:
        if self._previous_yearless:
            earliest = self._previous_yearless - _YEAR_TURNS
            year = earliest.year + ((month, day) < (earliest.month, earliest.day))
        else:
            year = self._first_year or _latest_year(month, day, self._today + _DAY)
        if ((month, day) == (2, 29) and not calendar.isleap(year)) or not 1 < year < 9000:
            raise BadRecordError(
                f"{year} has no {month}/{day}; give the right year with --year", f"{year}年没有{month}月{day}日"
            )
        placed = date(year, month, day)
        if not self._previous_yearless and not self._context.year:
            english = f"The dates have no year: assuming that the first is {placed}. Use --year if it is not."
            self._assume(Assumption("year", english, f"记录里没有年份，按从{_chinese(placed)}开始算。"))
        self._previous_yearless = placed
        return placed

    def _assume_day(self, chinese: str, english: str) -> None:
        if not self._context.day:
            english = f"The chat does not give its dates: assuming that {english}. Use --date if that is wrong."
            self._assume(Assumption("date", english, f"记录里没有具体日期，{chinese}。"))

    def _assume_order(self, day: date, day_known: bool) -> None:
        english = "Messages without a time are kept in order, at 00:00"
        chinese = "记录里没有发送时间，按原来的顺序排列"
        if not day_known:
            english += f" on {day}; use --date for another day"
            chinese += f"，都算作{_chinese(day)}的消息"
        self._assume(Assumption("time", f"{english}.", f"{chinese}。"))

    def _assume(self, assumption: Assumption) -> None:
        if all(made.missing != assumption.missing for made in self.assumptions):
            self.assumptions.append(assumption)


def place_before(stamp: Stamp, moment: datetime) -> datetime | None:
    """When something was said that is quoted at `moment`."""
    day = moment.date()
    if stamp.month and stamp.day:
        try:
            day = date(stamp.year or _latest_year(stamp.month, stamp.day, day), stamp.month, stamp.day)
        except ValueError:
            return None
    placed = datetime.combine(day, stamp.clock or time(), None)
    return placed if placed <= moment else None


def _latest_year(month: int, day: int, until: date) -> int:
    return until.year - ((month, day) > (until.month, until.day))


def _chinese(day: date) -> str:
    return f"{day.year}年{day.month}月{day.day}日"
