"""How messages become prompt lines.

A line is `12 张三<回9>:周五前<6/5>发你`. Only code writes line breaks and angle brackets, so nothing that a member
types can pass for another line, a section or an annotation.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta

from rules.duplicates import same
from rules.members import Roster
from rules.messages import Message
from rules.script import plain
from rules.times import TimeSpan, find_times

MAX_MESSAGE_CHARS = 1500
MAX_QUOTE_CHARS = 60
MAX_NAME_CHARS = 24
PAUSE = timedelta(minutes=45)
"""A silence this long shows as an empty line, which costs no tokens and keeps two talks apart."""

_REPEAT_CHARS = 16
"""Shorter messages, such as 收到, mean something else in each place."""
_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_HIDDEN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]")
_MARKS = str.maketrans("<>【】", "＜＞[]")
_ANNOTATION = re.compile(r"<(?:\d{1,4}/[\d/]{1,5}|回\d+|同\d+|接\d+|略\d+字)>")
_SELF_EVIDENT = re.compile(r"\d[月/]\d|^今[天晚早日]")
_NAMES_A_DAY = re.compile(r"[^\d一二两三四五六七八九十点半分上中下午早晚班前: ]")
"""An hour by itself often belongs to a day that was named elsewhere, so it gets no date."""


def inline(text: str, limit: int = MAX_MESSAGE_CHARS) -> str:
    """Somebody's text, safe to put inside a prompt line. An overlong one keeps its start and its end."""
    return "".join(_safe(part) + gap for part, gap in _bounded(text, limit)).strip()


def without_annotations(text: str) -> str:
    """Words that a model copied from a line, without what the line added to them."""
    return _ANNOTATION.sub("", text).replace("⏎", " ")


def day_label(day: date) -> str:
    return f"{day.isoformat()} 周{'一二三四五六日'[day.weekday()]}"


def people(roster: Roster) -> dict[int, str]:
    """What a prompt calls each member: the name, and #1, #2 where several share it."""
    namesakes: dict[str, list[int]] = {}
    for member in roster:
        namesakes.setdefault(inline(member.name, MAX_NAME_CHARS).replace(":", "："), []).append(member.id)
    return {
        member: name if len(members) == 1 else f"{name}#{place}"
        for name, members in namesakes.items()
        for place, member in enumerate(sorted(members), 1)
    }


def preamble(roster: Roster, glossary: Sequence[str]) -> str:
    """The members and the glossary. They seldom change, so they belong in the cacheable prefix."""
    names = people(roster)
    members = [
        names[member.id] + (f"({inline('/'.join(member.aliases), 80)})" if member.aliases else "")
        for member in roster
        if not member.left
    ]
    terms = f"\n【术语】{'、'.join(inline(term, 40) for term in glossary)}" if glossary else ""
    return f"【成员】{' '.join(members)}{terms}"


class Transcript:
    """Numbers messages from 1 as it writes them, over one or more sections of a prompt."""

    def __init__(self, roster: Roster, sources: Mapping[int, Message] | None = None, *, clock: bool = False) -> None:
        """`sources` holds, by seq, messages that may be replied to. `clock` puts the time of day on each line."""
        self._names = people(roster)
        self._sources = sources or {}
        self._clock = clock
        self._lines: list[list[Message]] = []
        self._numbers: dict[int, int] = {}
        self._openings: dict[str, Message] = {}

    def number(self, seq: int) -> int | None:
        """The number under which a message was written, if it was."""
        return self._numbers.get(seq)

    def messages(self, number: int) -> tuple[Message, ...]:
        """The messages behind a number: several for a folded line, none for a number never given."""
        return tuple(self._lines[number - 1]) if 1 <= number <= len(self._lines) else ()

    def write(self, messages: Iterable[Message]) -> str:
        """The lines for these messages, which are in time order, under a header for each day."""
        lines: list[str] = []
        previous: Message | None = None
        for run in _runs(messages):
            first = run[0]
            if previous is None or previous.time.date() != first.time.date():
                lines.append(f"# {day_label(first.time.date())}")
            elif first.time - previous.time >= PAUSE and not self._clock:
                lines.append("")
            self._enter(run)
            senders = "、".join(dict.fromkeys(self._sender(message) for message in run))
            clock = f" {first.time:%H:%M}" if self._clock else ""
            lines.append(f"{len(self._lines)}{clock} {senders}{self._link(first)}:{self._body(first)}")
            previous = run[-1]
        return "\n".join(lines)

    def write_apart(self, messages: Iterable[Message]) -> str:
        """The lines for messages picked from different days. A date on each costs less than a header."""
        return "\n".join(
            f"{self._enter([message])} <{message.time.month}/{message.time.day}>"
            f"{self._sender(message)}:{self._body(message)}"
            for message in messages
        )

    def _enter(self, run: list[Message]) -> int:
        self._lines.append(run)
        self._numbers.update((message.seq, len(self._lines)) for message in run)
        return len(self._lines)

    def _sender(self, message: Message) -> str:
        return self._names.get(message.author) or inline(message.sender, MAX_NAME_CHARS).replace(":", "：")

    def _link(self, message: Message) -> str:
        if message.reply_to in self._numbers:
            return f"<回{self._numbers[message.reply_to]}>"
        if message.reply_to is not None and message.reply_to in self._sources:
            target = self._sources[message.reply_to]
            return f"<回{self._sender(target)}:{inline(target.text, MAX_QUOTE_CHARS)}>"
        if message.quote:
            author = inline(message.quote.sender, MAX_NAME_CHARS) if message.quote.sender else "，作者不详"
            return f"<引用{author}:{inline(message.quote.text, MAX_QUOTE_CHARS)}>"
        return ""

    def _body(self, message: Message) -> str:
        unseen = [self._names[m] for m in message.mentions if m in self._names and "@" not in message.text]
        return "".join(f"@{name} " for name in unseen) + self._words(message)

    def _words(self, message: Message) -> str:
        """The text; or, for a forwarded notice or a growing 接龙 list, a pointer to the same day's earlier copy."""
        text = message.text
        opening = f"{message.time.date()}{text[:_REPEAT_CHARS]}"
        earlier = self._openings.get(opening)
        self._openings[opening] = message
        if earlier and len(text) >= _REPEAT_CHARS:
            if text == earlier.text:
                return f"<同{self._numbers[earlier.seq]}>"
            if text.startswith(f"{earlier.text}\n"):
                return f"<接{self._numbers[earlier.seq]}>{_annotated(text[len(earlier.text) + 1 :], message)}"
        return _annotated(text, message)


def _runs(messages: Iterable[Message]) -> list[list[Message]]:
    """Neighbours that say the same, such as a row of 收到, share a line."""
    runs: list[list[Message]] = []
    for message in messages:
        if runs and _echoes(message, runs[-1][0]):
            runs[-1].append(message)
        else:
            runs.append([message])
    return runs


def _echoes(message: Message, first: Message) -> bool:
    return (
        message.time.date() == first.time.date()
        and message.time - first.time < PAUSE
        and (message.reply_to, message.quote, message.mentions) == (first.reply_to, first.quote, first.mentions)
        and (message.text == first.text or same(message.text, first.text))
    )


def _annotated(text: str, message: Message) -> str:
    pieces = []
    for part, gap in _bounded(text, MAX_MESSAGE_CHARS):
        position = 0
        for span in find_times(part, message.time):
            pieces += [_safe(part[position : span.end]), _resolved(span, message)]
            position = span.end
        pieces += [_safe(part[position:]), gap]
    return "".join(pieces).strip()


def _resolved(span: TimeSpan, message: Message) -> str:
    period = span.last_day is not None and not span.deadline  # 上周, 6月, Q2: costly, and seldom anyone's deadline
    if period or _SELF_EVIDENT.search(span.text) or not _NAMES_A_DAY.search(plain(span.text)):
        return ""
    day = span.last_day or span.day
    year = f"{day.year}/" if day.year != message.time.year else ""
    return f"<{year}{day.month}/{day.day}>"


def _bounded(text: str, limit: int) -> list[tuple[str, str]]:
    """The parts of a text that are shown, each with the note that follows it."""
    if len(text) <= limit:
        return [(text, "")]
    tail = limit // 4
    return [(text[: limit - tail], f"<略{len(text) - limit}字>"), (text[-tail:], "")]


def _safe(text: str) -> str:
    return _HIDDEN.sub("", _BREAKS.sub("⏎", text)).translate(_MARKS)
