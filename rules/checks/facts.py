"""Names, numbers, links and times in a text that its messages do not support."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from functools import cached_property, lru_cache

from rules.checks.names import SURNAMES, loosely
from rules.checks.numbers import Number, find_numbers
from rules.members import Roster
from rules.messages import Message
from rules.script import plain
from rules.times import TimeSpan, find_times

LINK = re.compile(
    r"(?:https?://|www\.)[a-z0-9\-._~:/?#@!$&*+=%]{1,500}"
    r"|(?<![a-z0-9._@-])[a-z0-9][a-z0-9._@-]{0,80}\.(?:com|cn|net|org|io|cc|top|xyz)(?![a-z])"
    r"(?:/[a-z0-9\-._~/?#&+=%]{0,500})?"
)
_OUTSIDER = re.compile(
    rf"([{SURNAMES}])"
    r"(?:经理|主任|老师|校长|院长|总监|师傅|律师|医生|先生|女士|总(?![结额数计共体部价量和是表]))"
)
_WEEKDAY = re.compile(r"(?:周|星期|礼拜)([一二三四五六日天])")
_NAMES_A_DAY = re.compile(r"[周月号日天节年明今昨/.-]|星期|礼拜")
_CLOCK = re.compile(r"(?<!\d)(\d{1,2}):(\d\d)")
# One message is weighed for many claims.
_times_in = lru_cache(maxsize=512)(find_times)


def unsupported(text: str, messages: Iterable[Message], roster: Roster) -> list[str]:
    """The names, numbers, links and times in `text` that none of the messages supports, as they are written there.

    A fact may be reworded: 四十二万 for 42万, a full name for an alias, 6月5日 for 周五. A message also supports
    its own sender, day and time of day.
    """
    return Sources(messages, roster).missing(text)


class Sources:
    """The facts that some messages hold."""

    def __init__(self, messages: Iterable[Message], roster: Roster) -> None:
        self._messages = list(messages)
        self._roster = roster
        self._texts = [
            (f"{message.text}\n{message.quote.text}" if message.quote else message.text, message.time)
            for message in self._messages
        ]
        self._plain = plain("\n".join(text for text, _ in self._texts))

    def missing(self, text: str) -> list[str]:
        """What `unsupported` returns. Each kind of fact is blanked once judged, so a link's digits are no number."""
        rest = plain(text)
        found = []
        for judge in (self._links, self._names, self._times, self._figures):
            for start, end, supported in list(judge(text, rest)):
                rest = rest[:start] + " " * (end - start) + rest[end:]
                if not supported:
                    found.append((start, text[start:end]))
        return list(dict.fromkeys(words for _, words in sorted(found)))

    def _links(self, text: str, rest: str) -> Iterator[tuple[int, int, bool]]:
        for match in LINK.finditer(rest):
            yield match.start(), match.end(), _address(match[0]) in self._addresses

    def _names(self, text: str, rest: str) -> Iterator[tuple[int, int, bool]]:
        named: set[int] = set()
        for naming in [*self._roster.find(text), *self._roster.find(rest)]:
            words = rest[naming.start + naming.at : naming.end]
            named.update(range(naming.start, naming.end))
            present = any(member.id in self._people for member in naming.members)
            yield naming.start, naming.end, present or words in self._plain
        for match in _OUTSIDER.finditer(rest):
            if match.start() not in named:
                yield match.start(), match.end(), match[1] in self._plain or match[1] in self._surnames

    def _times(self, text: str, rest: str) -> Iterator[tuple[int, int, bool]]:
        verdicts: dict[tuple[int, int], bool] = {}
        moments = {message.time.date(): message.time for message in self._messages}
        for now in moments.values() or [datetime(2000, 1, 1)]:
            for span in _times_in(rest, now):
                place = span.start, span.end
                verdicts[place] = verdicts.get(place) or self._has_time(span)
        for (start, end), supported in verdicts.items():
            yield start, end, supported

    def _figures(self, text: str, rest: str) -> Iterator[tuple[int, int, bool]]:
        for number in find_numbers(rest):
            if number.figure:
                yield number.start, number.end, any(number.agrees(known) for known in self._numbers)

    def _has_time(self, span: TimeSpan) -> bool:
        if span.text in self._plain:
            return True
        weekday = _WEEKDAY.search(span.text)
        day = {span.day, span.last_day or span.day} <= self._days or not _NAMES_A_DAY.search(span.text)
        if weekday and not day and span.text.startswith(weekday[0]):  # 周五 for a 下周五 or a 6月12日
            day = any("一二三四五六日"[known.weekday()] == weekday[1].replace("天", "日") for known in self._days)
        clock = all((at.hour % 12, at.minute) in self._clocks for at in (span.at, span.last_at) if at)
        return (day and clock) or (not weekday and self._has_in_a_row(find_numbers(span.text)))

    def _has_in_a_row(self, numbers: list[Number]) -> bool:
        """For dates that the rules do not find in the messages, such as the 6月15 of 一直是6月15啊."""
        runs = (self._numbers[start : start + len(numbers)] for start in range(len(self._numbers) - len(numbers) + 1))
        return bool(numbers) and any(all(map(Number.agrees, numbers, run)) for run in runs)

    @cached_property
    def _addresses(self) -> set[str]:
        return {_address(link) for link in LINK.findall(self._plain)}

    @cached_property
    def _people(self) -> set[int]:
        namings = loosely(self._roster).find(self._plain)
        return {member.id for naming in namings for member in naming.members} | {
            member for message in self._messages for member in (message.author, *message.mentions)
        }

    @cached_property
    def _surnames(self) -> set[str]:
        return {plain(name[:1]) for member in self._people if (name := self._roster.name(member))}

    @cached_property
    def _spans(self) -> list[TimeSpan]:
        return [span for text, now in self._texts for span in _times_in(text, now)]

    @cached_property
    def _days(self) -> set[date]:
        named = {day for span in self._spans for day in (span.day, span.last_day) if day}
        return named | {message.time.date() for message in self._messages}

    @cached_property
    def _clocks(self) -> set[tuple[int, int]]:
        moments = [at for span in self._spans for at in (span.at, span.last_at) if at]
        moments += [message.time.time() for message in self._messages]
        written = [(int(hour), int(minute)) for hour, minute in _CLOCK.findall(self._plain)]
        return {(hour % 12, minute) for hour, minute in [*((at.hour, at.minute) for at in moments), *written]}

    @cached_property
    def _numbers(self) -> list[Number]:
        return find_numbers(LINK.sub(" ", self._plain))


def _address(link: str) -> str:
    return link.split("://")[-1].rstrip("/.:?!#")
