"""Hears that a todo is done where nobody says so: its result is told, listed, received or praised."""

import re
from collections.abc import Sequence
from datetime import timedelta
from itertools import groupby, takewhile

from rules.extract.clauses import Clause
from rules.extract.listener import Listener
from rules.extract.nouns import noun_size
from rules.extract.todos import PROMPTLY
from rules.extract.words import cues, verbs
from rules.ledger import Action, Item, Kind, Status
from rules.script import plain


class Outcomes(Listener):
    def hear(self) -> None:
        line = self.line
        if line.has(cues.SUMMING_UP):
            self._hear_summary()
        if not (self.book.citing(line, Kind.TODO) or line.asks or line.joking):
            self._hear_result()
            self._hear_receipt()
            self._hear_thanks()
            self._hear_all_in()

    def _hear_summary(self) -> None:
        """Under a heading such as 今日完成, an entry needs no word for being finished."""
        line = self.line
        done = takewhile(lambda clause: clause.listed or not cues.PLANNING.search(clause.plain), line.clauses[:40])
        for _, group in groupby((clause for clause in done if clause.listed), key=lambda clause: clause.sentence):
            entry = list(takewhile(lambda clause: not cues.PLANNING.match(clause.plain), group))
            if any(c.under_way or c.negated or c.prospective or cues.UNFINISHED.search(c.plain) for c in entry):
                continue
            for match in self._matches(entry)[:1]:
                if match.shared >= 2 and match.item.owner == line.author and not self.book.cites(match.item, line):
                    self.book.record(match.item, Action.DONE, line)

    def _hear_result(self) -> None:
        """The owner tells of no snag, and of a finished state or, around the deadline, of what has happened."""
        line, book = self.line, self.book
        if not book.owned(line.author, line.time):
            return
        told = [c for c in line.clauses if c.past and c.verb not in verbs.NOT_WORK and not cues.TROUBLE.search(c.plain)]
        if not (told or line.has(cues.RESULT) or cues.SHOWING.search(line.message.text) or self._after_picture()):
            return
        named = book.own_named_in(line)
        item = named or self._nudged()
        if item is None or item.status is not Status.OPEN or line.time - item.created.time <= PROMPTLY:
            return
        if line.has(cues.UNFINISHED, cues.UNABLE, cues.HEARSAY, cues.NOT_YET, cues.SUPPOSING, cues.FUTILE):
            return
        if any(_is_to_come(c, item) for c in line.clauses) or any(is_first_step(c, (), item) for c in told):
            return
        shared = len(self._wording(item) & line.terms)
        if self._states_result(item):
            done = shared > 0 or not (named or line.agrees)
        else:
            told = [c for c in told if not _only_prepares(c, item)]
            done = bool(told) and not line.idle and shared >= (1 if item.overdue(line.time + timedelta(days=1)) else 3)
        if done:
            book.record(item, Action.DONE, line)

    def _nudged(self) -> Item | None:
        """The speaker's todo that somebody has just asked after."""
        for old in self.book.answered_by(self.line, 1, timedelta(hours=1)):
            nudged = self.book.citing(old, Kind.TODO, Action.NOTED) if old.has(cues.NUDGING) else []
            if len(nudged) == 1 and nudged[0].owner == self.line.author != old.author:
                return nudged[0]
        return None

    def _states_result(self, item: Item) -> bool:
        """Whether the line gives the state of finished work, ticks it off, or shows a picture of what was made."""
        line = self.line
        if not (
            line.has(cues.RESULT) or cues.TICKED.search(line.message.text) or self._shows(item) or self._lists(item)
        ):
            return False
        ahead = (c for c in line.clauses if not c.past and c.verb not in verbs.REVIEWING | {"到"})
        if any(names_a_part(clause, item, cues.RESULT) for clause in line.clauses[:8]):
            return False
        planned = any(c.deadline or c.under_way or re.search("[MSQ]|I.?V$", c.shape) for c in ahead)
        return not (planned or line.has(cues.SNAG, cues.DRAFT, cues.PENDING))

    def _lists(self, item: Item) -> bool:
        """Whether it is the task's name, a colon and figures: 报名人数：一部8人，二部6人."""
        name, colon, rest = self.line.plain.partition(":")
        return bool(colon and len(name) > 1 and set(name) <= set(plain(item.text)) and re.search(r"\d\w", rest))

    def _shows(self, item: Item) -> bool:
        pictured = cues.PICTURE.search(self.line.message.text) or self._after_picture()
        return bool(pictured and cues.MAKING.search(item.text))

    def _after_picture(self) -> bool:
        earlier = self.book.before(self.line, 1, timedelta(minutes=5))
        return any(old.author == self.line.author and cues.PICTURE.match(old.message.text) for old in earlier)

    def _hear_receipt(self) -> None:
        """Whoever asked for a thing says that they have it, or what they think of it: 收到了，样衣很好."""
        line, book = self.line, self.book
        approving = line.has(cues.APPROVING)
        if not (approving or any(cues.RECEIVED.match(c.plain) for c in line.clauses[:1])):
            return
        if line.has(cues.UNFINISHED, cues.NOT_YET, cues.SUPPOSING, cues.DRAFT, cues.PRECEDENT):
            return
        if any(clause.prospective for clause in line.clauses):
            return
        talk = book.answered_by(line, 2, timedelta(hours=2))
        for match in self._matches(line.clauses)[:1]:
            item = match.item
            said = [old for old in talk if old.author == item.owner]
            if any(old.has(cues.UNFINISHED, cues.DRAFT) or book.cites(item, old) for old in said if approving):
                return  # praise for how it is going
            asked = item.created.by == line.author != item.owner and line.time - item.created.time > PROMPTLY
            asked = asked and not any(names_a_part(c, item, cues.APPROVING) for c in line.clauses[:8])
            named = said or item.owner in line.named or match.shared >= 2
            if asked and match.shared >= 1 and (named if approving else said):
                book.record(item, Action.DONE, line)

    def _hear_thanks(self) -> None:
        """A file whose name tells nothing is the work, if the one who asked for just one thing thanks its sender."""
        line, book = self.line, self.book
        for old in book.answered_by(line, 1, timedelta(hours=2)) if line.has(cues.THANKING) else ():
            if not (old.file or old.link) or old.has(cues.DRAFT, cues.UNFINISHED) or book.citing(old, Kind.TODO):
                return
            asked = [item for item in book.owned(old.author, line.time) if item.created.by == line.author != item.owner]
            unnamed = not re.search("[一-鿿]{2}", (old.file or old.plain).replace("文件", ""))
            if len(asked) == 1 and unnamed and len(line.terms) <= 1:
                book.record(asked[0], Action.DONE, line, [old.seq])

    def _hear_all_in(self) -> None:
        """Whoever asked something of everybody says, after their answers, that all are in: 三家齐了."""
        line, book = self.line, self.book
        if not any(cues.ALL_IN.search(c.plain) and c.substance < 2 and not c.prospective for c in line.clauses[:2]):
            return
        for old in () if line.has(cues.UNFINISHED, cues.NOT_YET) else book.before(line, 3, timedelta(hours=3)):
            for match in book.search(Kind.TODO, old.terms, line.time)[:1]:
                item = match.item
                theirs = item.owner is None and item.created.by == line.author != old.author
                if theirs and match.shared >= 2 and item.status is Status.OPEN:
                    book.record(item, Action.DONE, line)


def _is_to_come(clause: Clause, item: Item) -> bool:
    """Whether a clause tells of more to do. A parcel's arrival and the reader's look at the work are not that."""
    looking = clause.verb in verbs.REVIEWING or (clause.verb == "看" and "I" not in clause.shape and not clause.things)
    following = looking or (clause.verb == "到" and "到" not in item.text)
    return clause.prospective and bool(clause.verb) and not following


def _only_prepares(clause: Clause, item: Item) -> bool:
    asking = (w.plain for w in clause.words if w.tag == "V" and w.plain in verbs.PREPARING)
    return not re.search("[完到来好清]了", clause.plain) and any(verb not in item.text for verb in asking)


def names_a_part(clause: Clause, item: Item, cue: re.Pattern[str]) -> bool:
    """Whether the cue is said of something that only belongs to the task's object: 系统的域名能用了."""
    if not (found := cue.search(clause.plain)):
        return False
    task, start = plain(item.text), clause.words[0].start
    subject = [word for word in clause.words if word.end - start <= found.start()]
    last = max((i for i, word in enumerate(subject) if word.tag in "xV" and word.plain in task), default=None)
    rest = [word for word in subject[last + 1 :] if word.tag in "xV"] if last is not None else []
    return noun_size(rest) > 1 and not any(char in task for word in rest for char in word.plain)


def is_first_step(clause: Clause, later: Sequence[Clause], item: Item) -> bool:
    """Whether a report leaves the task itself to do: 配件到了, 原因定位到了, 章盖了，明天寄."""
    task = plain(item.text)
    if cues.OBTAINING.search(task) and cues.APPLIED.search(clause.plain):
        return True
    if clause.verb in verbs.DIAGNOSING and clause.verb not in task and "好" not in clause.plain:
        return not cues.FINISHED.search(clause.plain.removesuffix("到了")) and not any(v in task for v in "查看写找")
    if (found := cues.ARRIVING.search(clause.plain)) and not cues.FETCHING.search(task):
        other = found.start() > 3 and set(clause.plain[: found.start()][-2:]).isdisjoint(task + "已经都也")
        return other or any(c.deadline and re.fullmatch("TD?VC?", c.shape) for c in later)
    ahead = (c for c in later if c.deadline and not (c.past or c.things) and c.verb and c.verb not in clause.plain)
    return any(c.verb in task and c.verb in verbs.SPECIFIC and c.verb not in verbs.EMPTY for c in ahead)
