"""Whether a request for minutes is about a period or about a subject."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from rules.extract.words import any_of
from rules.members import Roster
from rules.query import words
from rules.query.question import MAX_CHARS, Question, parse
from rules.script import plain
from rules.times import find_period

_LATELY = any_of("最近 近期 这几天 这阵 这段时间 这些天")
_LATELY_DAYS = 7
_ALL = any_of("全部 所有 从头 至今 到现在")
_EXCUSE = re.compile(r"(?:休|请)了?.{0,5}假|出差|没[看来在参空]|不在|刚[下回到开上]|来不及|太多|99\+|补补?课|爬楼")
_CLAUSE = re.compile(r"[^\s,。;!?]+")


@dataclass(frozen=True)
class Scope:
    days: tuple[date, date] | None
    subject: Question | None
    insists: bool
    """The subject is marked as one. Otherwise, if the group never spoke of it, it was mere talk."""


def scope_of(text: str, roster: Roster, now: datetime, glossary: Sequence[str] = ()) -> Scope:
    said = plain(text[:MAX_CHARS])
    period = find_period(said, now)
    days = (period.first, period.last) if period else None
    if days is None and (_LATELY.search(said) or _ALL.search(said)):
        days = (now.date() - timedelta(days=_LATELY_DAYS - 1 if _LATELY.search(said) else 30), now.date())
    # Why the asker missed the talk is no part of the subject.
    kept = _CLAUSE.sub(lambda clause: " " * len(clause[0]) if _EXCUSE.search(clause[0]) else clause[0], said)
    written = "".join(char if left != " " else " " for char, left in zip(text, kept, strict=False))
    subject = parse(written, roster, now, glossary, words.DIGEST_FILLER)
    letters = sum(len(term.text) for term in subject.terms if term.days is None and not term.members)
    marked = words.SUBJECT_MARK.search(kept) is not None
    about_talk = re.search("的(?:讨论|进展|情况)|[聊讨说]论?.{2,12}[聊讨说]论?了", kept) is not None
    if letters < (1 if marked else 2) or (period and not marked and not about_talk):
        return Scope(days, None, insists=False)
    return Scope(days, subject, insists=marked and not period)
