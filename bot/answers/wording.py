"""How quotations and todos are written in an answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.delivery.post import Line, Post, Section
from bot.groups import Group
from bot.minutes import wording
from rules.extract.wording import shorten
from rules.ledger import Action, Item, Key, Status
from rules.members import Roster
from rules.messages import Message
from rules.own import is_own_post
from rules.query.excerpt import excerpt
from rules.query.question import Question
from rules.times import find_times

BY_RULES = "（规则模式）"
PARTIAL = "我只能看到@我或引用给我的消息，群里的其他讨论不在其中。"
SHORT_REPLY = 400
"""The most characters in a progress or lookup reply."""
QUOTE_CHARS = 80

_RELATIVE_DAY = re.compile("[明后昨前][天早晚日]|周|星期|礼拜|月底")
_RECURRING = re.compile(r"(?:每|固定)[^\s，。；,;]{0,6}$")
_AT = re.compile(r"(?<![A-Za-z0-9._])[@＠](?=\w)")
_HAS_DATE = re.compile(r"\d[月号日/]")


def is_answer(text: str) -> bool:
    """Whether a quoted text is one of our own answers or posts."""
    return is_own_post(text) or "\n依据：" in text


def post(lines: Iterable[Line]) -> Post:
    return Post(None, [Section(None, list(lines))])


def fitted(lines: Sequence[Line], closing: Sequence[Line], limit: int = SHORT_REPLY) -> Post:
    """As many of the lines, from the first on, as fit beside the closing ones."""
    kept = list(lines)
    while len(kept) > 1 and len(post([*kept, *closing]).text) > limit:
        kept.pop()
    return post([*kept, *closing])


@dataclass(frozen=True)
class Writer:
    group: Group
    roster: Roster
    now: datetime
    question: Question
    unnumbered: frozenset[Key] = frozenset()

    def quote(
        self, message: Message, lead: str = "· ", basis: Message | None = None, length: int = QUOTE_CHARS
    ) -> Line:
        """`basis` is the message without which this one would not be understood."""
        said = self._words(message, length)
        if (
            basis
            and basis.author == message.author
            and basis.time <= message.time
            and message.time.date() == basis.time.date()
            and message.reply_to is None
        ):
            said = f"{self._words(basis, length // 2)} … {said}"
        elif basis:
            said = f"（接“{self._words(basis, 30, dated=False)}”）{said}"
        elif message.quote and len(message.text) < 12:
            said = f"（接“{shorten(' '.join(self.group.mask(message.quote.text).split()), 30)}”）{said}"
        return Line(f"{lead}{said}（{self.source(message)}）", (*([basis.seq] if basis else []), message.seq))

    def source(self, message: Message) -> str:
        name = shorten(self.roster.name(message.author) or message.sender, 20)
        return f"{name} {wording.moment(message.time, self.now.date())}"

    def state(self, item: Item) -> Line:
        """`#12 发报价单：进行中 · 王德海负责 · 期限 下周一（6月8日）`."""
        number = "" if item.key in self.unnumbered else f"#{item.number} "
        owner = self.roster.name(item.owner)
        parts = [
            self._status(item),
            f"{owner}负责" if owner else wording.NO_OWNER if item.status is Status.OPEN else "",
        ]
        if item.status is Status.OPEN:
            due = wording.due_of(item, self.now)
            parts.append(f"期限 {due}" if due else "没定期限")
        text = f"{number}{shorten(item.text, 50)}：{' · '.join(filter(None, parts))}"
        return Line(text, item.evidence, item=None if item.key in self.unnumbered else item.key)

    def searched(self, *questions: Question | None) -> str:
        phrases = dict.fromkeys(phrase for question in questions if question for phrase in question.phrases)
        return "".join(f"“{shorten(phrase, 16)}”" for phrase in list(phrases)[:4])

    def _status(self, item: Item) -> str:
        step = item.last(Action.DONE, Action.CANCELLED)
        if item.status is Status.OPEN or step is None:
            doubted = item.doubt and item.doubt.action is Action.DONE
            return "有人说已完成，待确认" if doubted else "未收到完成的消息" if item.overdue(self.now) else "进行中"
        reporter = self.roster.name(step.by) if step.by != item.owner else None
        when = " ".join(filter(None, [reporter and f"{reporter}报告", wording.moment(step.time, self.now.date())]))
        return f"{'已完成' if item.status is Status.DONE else '已取消'}（{when}）"

    def _words(self, message: Message, length: int, *, dated: bool = True) -> str:
        # Without its sign, a quoted mention does not look as if it called anybody.
        text = excerpt(_AT.sub("", self.group.mask(message.text)), self.question, length)
        spans = {span.text: span for span in reversed(find_times(text, message.time) if dated else [])}
        for span in sorted(spans.values(), key=lambda span: -span.start):
            day = span.last_day or span.day
            vague = (span.last_day is not None or "月底" in span.text) and not span.deadline
            vague = vague or _RECURRING.search(text, 0, span.start) is not None
            if _RELATIVE_DAY.search(span.text) and not vague and not _HAS_DATE.search(text[span.start : span.end + 4]):
                text = f"{text[: span.end]}（{wording.day(day, self.now.date())}）{text[span.end :].lstrip()}"
        return text
