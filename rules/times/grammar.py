"""The parts that all time rules are made of: numbers, readings, and the scene that words are read in.

Every pattern in this package has bounded repeats and sees a bounded window, which keeps a search linear.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_DIGITS = {char: value for chars in ("零一二三四五六七八九", "〇一两") for value, char in enumerate(chars)}
NUMERALS = "0-9零〇一二两三四五六七八九十"
N = "(?:[0-9]{1,2}|[一二三四五六]?十[一二三四五六七八九]?|[零一二两三四五六七八九])"
"""A number of one or two digits."""
FRESH = (
    "(?<![0-9a-z#¥$第])(?<![0-9][.:/])(?<![十百千万零])(?<!百[一二三四五六七八九])(?!(?<=[统唯惟逐专单之])一[到至、])"
)
"""Not the tail of a longer number, a code, an ordinal or a word such as 统一."""
TO = " ?(?:起?[到至]|[-~—–〜]{1,2}) ?"
WINDOW = 24
_CLAUSE_END = re.compile(r"[,。;!?\n]|(?<=[^ -~]) (?=[^ -~])")

# 发过了, 已经打款, 提的报销, 就报修了, 发你了
_DONE_VERBS = "发交提寄给说讲问报做改修签付打收开到来去传写买订约催谈聊看查测批办送弄搞回出跑完转换报拍"
_PAST = re.compile(
    rf"已经|已[{_DONE_VERBS}]|^那[次会]|(?<=.)(?<![通不超经跳难])过(?:[了的吗没]|[一两几][次回]|电话|$)"
    rf"|[{_DONE_VERBS}]过(?![来去])|^(?!有).{{0,5}}[{_DONE_VERBS}定下](?:好|你|我)?的(?!话|时候)"
    rf"|^.{{0,4}}[{_DONE_VERBS}].{{0,3}}(?<![不好定])了|[改修做弄]好了|^就.{{1,6}}了"
)
_AHEAD = re.compile(
    r"^(?:之|以)?前|[要得该能再吧把将需]|(?<![开过个例的完周晨早])会(?![议上的])|可以|应该|不了|来不及|记得|别|准备|的话|就[行好是]|到期|了[就叫跟告]|开始"
)
_PLANNED = re.compile(
    r"(?:[改推延挪排放拖等留定约调]|提前|推迟|延期|安排)[到在成至为了]|[那就等]$|只[能好]$|预计|计划|打算|争取|最[晚迟快早]|截止|马上"
)
_RECALLED = re.compile(r"(?:已经?[在于]?|早在|上次|不是)$")


class When(NamedTuple):
    """A reading: a day, a minute, or a range of either."""

    day: date
    at: time | None = None
    last_day: date | None = None
    last_at: time | None = None
    deadline: bool = False

    @property
    def final(self) -> date:
        return self.last_day or self.day


@dataclass(slots=True)
class Scene:
    """A text in normal form, and what its words are resolved against."""

    text: str
    now: datetime
    backwards: bool = False
    """The whole text asks about the past."""
    anchor: When | None = None
    """An earlier expression that this one continues, as 6月1日 is for the end of 6月1日到5日."""

    @property
    def today(self) -> date:
        return self.now.date()

    def before(self, position: int) -> str:
        """The clause up to this position."""
        return _CLAUSE_END.split(self.text[max(0, position - WINDOW) : position])[-1].rstrip()

    def after(self, position: int) -> str:
        """The clause from this position on."""
        return _CLAUSE_END.split(self.text[position : position + WINDOW], 1)[0].lstrip()

    def past(self, match: re.Match[str]) -> bool:
        """Whether the clause around these words tells of something that has happened."""
        if self.backwards:
            return True
        before, after = self.before(match.start()), self.after(match.end())
        if not (_PAST.search(after) or _RECALLED.search(before)):
            return False
        return not (_AHEAD.search(after) or _PLANNED.search(before[-5:]))

    def choose(self, match: re.Match[str], readings: Iterable[When], *, behind: int = 0, ahead: int = 0) -> When | None:
        """One of the recurring readings, given in order, of words such as 周三, 8号 or 6月9日.

        It is the next one, unless one ended within `behind` days. In the past tense it is the last one, unless
        one starts within `ahead` days.
        """
        if self.anchor:
            return next((when for when in readings if when.final >= self.anchor.day), None)
        if self.past(match):
            limit = self.today + timedelta(days=0 if self.backwards else ahead)
            return max((when for when in readings if when.day <= limit), key=lambda when: when.day, default=None)
        limit = self.today - timedelta(days=behind)
        return next((when for when in readings if when.final >= limit), None)


Reader = Callable[[re.Match[str], Scene], When | None]


class Rules(list[tuple[re.Pattern[str], Reader]]):
    """Patterns with their readers, in the order in which they are tried. A reader gives None for a look-alike."""

    def on(self, pattern: str) -> Callable[[Reader], Reader]:
        def register(reader: Reader) -> Reader:
            self.append((re.compile(pattern), reader))
            return reader

        return register


def number(words: str) -> int:
    """The value of 18, 十八 or 二〇二六."""
    if words.isascii():
        return int(words)
    if "十" in words:
        tens, _, units = words.partition("十")
        return _DIGITS.get(tens, 1) * 10 + _DIGITS.get(units, 0)
    return int("".join(str(_DIGITS.get(char, char)) for char in words))


def shift(words: str) -> int:
    """How many weeks, months or quarters 下下, 上 or 本 moves."""
    return words.count("下") + words.count("次") - words.count("上")
