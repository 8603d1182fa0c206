"""Cutting pasted text into messages, when a line of a message may itself look like a header."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from bot.importers.headers import NAME_ABOVE_TIME, Form, Header, banner, day_line, header
from bot.importers.native import MAX_TEXT
from bot.importers.source import Line
from bot.importers.stamps import Stamp

_LOOK_AHEAD = 8
_DISORDER_SECONDS = 120
_MOST_NAMES = 10_000
# The doubts at which a header is taken for text: for a new name, and for one that has already spoken.
_DOUBTFUL, _DOUBTFUL_IF_KNOWN = 2, 4


@dataclass(slots=True)
class Block:
    """The lines from one opening to the next. An opening is a header, a day line or an exporter's banner."""

    line: int
    opening: list[str]
    after_blank: bool = True
    header: Header | None = None
    day: Stamp | None = None
    title: str | None = None
    certain: bool = False
    body: list[str] = field(default_factory=list)
    size: int = 0

    def add(self, line: str) -> None:
        """Past the limit only the last lines are kept, since one may be the next header's name."""
        if self.too_long:
            del self.body[:-2]
        self.body.append(line)
        self.size += len(line) + 1

    @property
    def too_long(self) -> bool:
        return self.size > 2 * MAX_TEXT  # Room for a quote as long as the text.

    @property
    def has_text(self) -> bool:
        return self.too_long or bool(self.header and self.header.text) or any(map(str.strip, reversed(self.body)))


def blocks(lines: Iterable[Line], form: Form, recurring: set[str]) -> Iterator[Block]:
    """The text's real blocks. The first has no opening, and holds whatever precedes the others."""
    candidates = _candidates(lines, form)
    current = next(candidates)
    ahead = deque(islice(candidates, _LOOK_AHEAD))
    judge = _Judge(form, recurring)
    while ahead:
        block = ahead.popleft()
        ahead.extend(islice(candidates, 1))
        if judge.accepts(block, current, ahead):
            yield current
            current = block
        else:
            for line in block.opening + block.body:
                current.add(line)
    yield current


def _candidates(lines: Iterable[Line], form: Form) -> Iterator[Block]:
    block, banners = Block(1, []), None
    for number, line in lines:
        opened = None
        if not line.strip():
            pass
        elif found := header(form, line, block.body):
            opening = [line]
            while form is NAME_ABOVE_TIME and (len(opening) == 1 or not opening[0].strip()):
                opening.insert(0, block.body.pop())
            opened, banners = Block(number + 1 - len(opening), opening, header=found), bool(banners)
        elif day := day_line(line):
            opened = Block(number, [line], day=day[0], certain=day[1])
        # A file that opens with a banner may hold several chats, each under its own.
        if banners is not False and (title := banner(line)) is not None:
            opened, banners = Block(number, [line], title=title, certain=True), True
        if opened:
            opened.after_blank = not block.body[-1].strip() if block.body else not block.header
            yield block
            block = opened
        else:
            block.add(line)
    yield block


class _Judge:
    """Weighs each would-be header against the blank lines, the names so far and the order of the times."""

    def __init__(self, form: Form, recurring: set[str]) -> None:
        self._form = form
        self._recurring = recurring
        self._names: set[str] = set()
        self._shapes: set[tuple[object, ...]] = set()
        self._last: Header | None = None
        self._spaced = False

    def accepts(self, block: Block, current: Block, ahead: deque[Block]) -> bool:
        if block.header is None:
            accepted = block.certain or self._is_day_line(block, current, ahead)
            self._last = None if accepted else self._last
            return accepted
        name = block.header.name
        following = [later.header for later in _until_day_line(ahead) if later.header]
        doubts = self._doubts(block, block.header, current, following)
        if doubts >= (_DOUBTFUL_IF_KNOWN if name in self._names else _DOUBTFUL):
            return False
        self._spaced = block.after_blank and current.header is not None
        self._last = block.header
        self._shapes.add(block.header.shape)
        if len(self._names) < _MOST_NAMES:
            self._names.add(name)
        return True

    def _is_day_line(self, block: Block, current: Block, ahead: deque[Block]) -> bool:
        """A bare date or time between two messages, the second of which does not give its own."""
        following = ahead[0].header if ahead and not block.has_text else None
        if following is None or (current.header and not current.has_text):
            return False
        if current.header and not block.after_blank and block.day and not (block.day.year or block.day.clock):
            return False
        return not following.stamp or bool(block.day and block.day.has_day and not following.stamp.has_day)

    def _doubts(self, block: Block, header: Header, current: Block, following: list[Header]) -> int:
        crowded = self._spaced and not block.after_blank
        first_line = current.header is not None and not current.has_text
        if header.when is None:
            wordy = header.is_wordy and header.name not in self._recurring
            if self._form.inline:
                return 2 * (wordy or not header.text)
            odd = bool(self._shapes) and header.shape not in self._shapes
            empty = not block.has_text and not following
            return 2 * (wordy or crowded or odd or empty or first_line) + 2 * (first_line and not block.after_blank)
        if self._form.inline or not self._shapes:
            return 0
        doubts = crowded + header.is_wordy + 2 * _out_of_order(self._last, header, following)
        if header.shape not in self._shapes:
            doubts += 1 if following and following[0].shape == header.shape else 2
        # WeCom copies a picture as a header with nothing below it, so one such gap proves little.
        if first_line or not block.has_text:
            doubts += 2 if first_line and not block.has_text and not following and current.body != ["", ""] else 1
        return doubts


def _until_day_line(ahead: Iterable[Block]) -> Iterator[Block]:
    for block in ahead:
        if block.certain:
            return
        yield block


def _out_of_order(last: Header | None, header: Header, following: list[Header]) -> bool:
    """Whether the chat goes on from the last header as if this one were not there."""
    if not (last and last.stamp and header.stamp):
        return False
    step = _seconds_between(last.stamp, header.stamp)
    if 0 <= step <= _DISORDER_SECONDS:
        return False
    steps = [_seconds_between(last.stamp, later.stamp) for later in following if later.stamp]
    if step < 0:
        return step < -_DISORDER_SECONDS and bool(steps) and steps[0] >= 0
    # Times that run backwards on the way mean a new day, or a second paste that overlaps the first.
    for later in steps:
        if later < step - _DISORDER_SECONDS:
            return later >= 0
    return False


def _seconds_between(first: Stamp, second: Stamp) -> int:
    """Roughly, and by the parts that both have."""
    days = 0
    if first.month and first.day and second.month and second.day:
        days = (second.month - first.month) * 31 + second.day - first.day
        days += (second.year - first.year) * 372 if first.year and second.year else 0
    start, end = (s.clock.hour * 3600 + s.clock.minute * 60 + s.clock.second if s.clock else 0 for s in (first, second))
    return days * 86400 + end - start
