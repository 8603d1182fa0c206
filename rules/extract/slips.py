"""Hears a deadline slip from the run of the talk: the owner tells of a snag, and one of the two names a later day.

No word for postponing is needed, since people seldom use one: 面料还没到，周三寄 / 那就周三.
"""

import re
from datetime import timedelta

from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.listener import Listener
from rules.extract.nouns import noun_size
from rules.extract.outcomes import names_a_part
from rules.extract.words import cues
from rules.ledger import Action, Item, Kind, Status
from rules.times import TimeSpan, as_due

_SAME_TALK = timedelta(hours=3)
_AROUND = timedelta(days=3)


class Slips(Listener):
    def hear(self) -> None:
        line, book = self.line, self.book
        if book.citing(line, Kind.TODO, Action.DUE_MOVED, Action.CANCELLED, Action.REASSIGNED) or line.joking:
            return
        offer = _offer(line)
        if _tells_of_snag(line) and (item := self._own()):
            self._reopen(item)
            if offer and not (line.has(cues.SOONEST) or re.search("VI", offer.shape)):
                self._move(item, offer, doubtful=line.has(cues.ASKING_LEAVE, cues.HEARSAY))
            just_given = len(item.steps) == 1 and line.time - item.touched <= _SAME_TALK  # a no is then a refusal
            if (
                item.status is Status.OPEN
                and not just_given
                and not book.cites(item, line)
                and line.has(cues.UNFINISHED, cues.UNABLE)
            ):
                book.record(item, Action.NOTED, line)
        elif item := self._settled():
            self._move(item, line.clauses[0], doubtful=False)
        elif offer and not offer.asks and offer.substance <= 6 and (item := self._in_trouble(offer)):
            self._move(item, offer, doubtful=False)
        elif line.agrees and len(line.terms) < 2 and not line.asks:
            self._accept_soonest(offer)

    def _accept_soonest(self, offer: Clause | None) -> None:
        """The giver's yes to the owner's 最快下周二 makes that the deadline."""
        for old in self.book.answered_by(self.line, 1, _SAME_TALK):
            item = self.book.own_named_in(old) if old.has(cues.SOONEST) else None
            if item and item.created.by == self.line.author != old.author and (offer := offer or _offer(old)):
                self._move(item, offer, doubtful=False)

    def _settled(self) -> Item | None:
        """The todo for which its giver settles on a day, whatever the owner's reason was: 那就周三."""
        line = self.line
        if not (line.plain.startswith("那") and line.clauses and re.match("RD?T", line.clauses[0].shape)):
            return None
        for old in (
            self.book.answered_by(line, 1, _SAME_TALK) if line.clauses[0].substance < 2 and not line.asks else ()
        ):
            own = (item for item in self.book.citing(old, Kind.TODO) if item.owner == old.author)
            item = next(own, None) or self.book.own_named_in(old)
            if item and item.created.by == line.author != old.author:
                return item
        return None

    def _own(self) -> Item | None:
        """The speaker's todo that the line names, or that the speaker has just been asked about or reported on."""
        line = self.line
        if item := self._named_in(line):
            return None if self.book.citing(line, Kind.TODO, Action.DONE) else item
        for old in self.book.answered_by(line, 2, timedelta(hours=2)):
            cited = self.book.citing(old, Kind.TODO, Action.NOTED, Action.DONE)
            if own := [item for item in cited if item.owner == line.author and not old.agrees]:
                return own[0] if old.asks or old.file or old.author != line.author or line.has(cues.MOVING) else None
            named = self.book.search(Kind.TODO, old.terms, line.time)[:1] if old.asks else []
            if named and named[0].shared >= 2 and named[0].item.owner == line.author:
                return named[0].item
        return None

    def _named_in(self, line: Line) -> Item | None:
        """One word in common, such as a project's name, counts only around the deadline."""
        item = self.book.own_named_in(line) or self._ruled_out(line)
        if item is None or item.due is None or item.due.day is None:
            return item
        near = abs(item.due.day - line.time.date()) <= _AROUND
        return item if near or len(line.terms & self.book.parser.terms(item.text)) > 1 else None

    def _ruled_out(self, line: Line) -> Item | None:
        """The author's one todo that is due on a day which the line says cannot be met: 周四赶不上."""
        days = {as_due(span).day for c in line.clauses[:8] if cues.UNABLE.search(c.plain) for span in c.times}
        due = [item for item in self.book.owned(line.author, line.time) if item.due and item.due.day in days]
        return due[0] if len(due) == 1 else None

    def _falling_due(self, line: Line) -> Item | None:
        """The author's one todo that is about due, which a snag is likely to concern though it shares no word."""
        soon = line.time + timedelta(days=1)
        due = [item for item in self.book.owned(line.author, line.time) if item.overdue(soon)]
        recent = [item for item in due if not item.overdue(line.time - timedelta(days=2))]
        return recent[0] if len(recent) == 1 and not line.asks else None

    def _in_trouble(self, offer: Clause) -> Item | None:
        """The todo whose owner has just told of a snag, if this line goes on with that talk."""
        line, book = self.line, self.book
        talk = book.answered_by(line, 3, _SAME_TALK)
        for nth, old in enumerate(talk):
            noted = (item for item in book.citing(old, Kind.TODO) if item.owner in (old.author, None))
            item = (
                (next(noted, None) or self._named_in(old) or self._falling_due(old))
                if _tells_of_snag(old) and not old.has(cues.SOONEST)
                else None
            )
            if item is None or line.named - {item.owner, item.created.by}:
                continue
            party = self._involved(item) or book.leads(line.author, line.time)
            among_them = all(other.author in (item.owner, line.author, item.created.by) for other in talk[:nth])
            related = offer.terms & (old.terms | book.parser.terms(item.text)) or noun_size(line.words) <= 4
            related = related and (line.author == item.owner or "I" not in offer.front)
            if party and related and (among_them or offer.is_deadline or offer.terms & old.terms):
                return item
        return None

    def _reopen(self, item: Item) -> None:
        """What the owner says is still to do was not finished, whatever an earlier report seemed to say."""
        own = self.book.parser.terms(item.text)
        left = self.line.has(cues.STILL_TO_DO)
        left = left and not any(
            "K" in c.shape and names_a_part(c, item, cues.STILL_TO_DO) for c in self.line.clauses[:8]
        )
        just_sent = self.line.time - item.touched <= timedelta(minutes=15)
        asked = any(old.asks and old.terms & own for old in self.book.answered_by(self.line, 2, _SAME_TALK))
        if item.status is Status.DONE and left and (just_sent or asked or len(self.line.terms & own) > 1):
            self.book.record(item, Action.REOPENED, self.line)

    def _move(self, item: Item, offer: Clause, *, doubtful: bool) -> None:
        span = new_time(offer)
        if span is None or span.last_day or (item := self.book.current(item)).status is not Status.OPEN:
            return
        due = as_due(span)
        later = item.due and item.due.day and due.day and due.day > item.due.day
        first = not (item.due and item.due.day) and (span.deadline or offer.is_deadline or offer.verb in item.text)
        if later or first:
            self.book.record(item, Action.DUE_MOVED, self.line, due=due, doubtful=doubtful)
            self.spent.update(clause for clause in self.line.clauses if clause is offer or not clause.deadline)


def _tells_of_snag(line: Line) -> bool:
    return line.has(cues.UNABLE, cues.UNFINISHED, cues.SNAG)


def _offer(line: Line) -> Clause | None:
    """The clause that offers a time: one that moves or ends something, or else the first."""
    offers = [
        clause
        for clause in line.clauses[:8]
        if new_time(clause)
        and not (
            cues.SUPPOSING.search(clause.plain)
            or cues.ABSENT.search(clause.plain)
            or re.search("VC?E[xm]", clause.shape[clause.shape.rfind("T") :])
        )
    ]
    return max(
        offers,
        key=lambda c: (bool(cues.MOVING.search(c.plain) or cues.ENDING.search(c.plain)), c.is_deadline),
        default=None,
    )


def new_time(clause: Clause) -> TimeSpan | None:
    """The time that a clause offers. In 今天交不了 there is none, and in 从周三改到周五 it is the last."""
    ahead = [span for span in clause.times if (span.last_day or span.day) >= clause.day]
    if not ahead or re.search(
        "来不及|赶不|[不没][\u4e00-\u9fff]{0,2}[了完来好到]", clause.plain[ahead[-1].end - clause.words[0].start :]
    ):
        return None
    return ahead[-1]
