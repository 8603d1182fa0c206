"""Hears that a todo is done, or that it was not done after all."""

import re
from collections.abc import Sequence
from datetime import timedelta

from rules.extract.clauses import Clause
from rules.extract.listener import Listener
from rules.extract.todos import for_everybody
from rules.extract.words import cues, verbs
from rules.ledger import Action, Item, Kind, Status
from rules.script import plain

_ANY_WORK = (
    verbs.GENERAL
    | verbs.DELIVERING
    | {"写", "改", "传", "上传", "更新", "整理", "上线", "放", "fix", "merge", "send", "update"}
)
"""Verbs that can report the end of a task whatever its own verb was."""


class Completion(Listener):
    def completion(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        if clause.asks or clause.prospective or re.search("X", clause.shape[: clause.shape.find("E") + 1 or None]):
            return False
        if not (cues.FINISHED.search(clause.plain) or (clause.past and re.search("V.*E|H(?!VC$)", clause.shape))):
            return False
        if later and cues.THEN.match(later[0].plain) and not later[0].past and "H" not in clause.shape:
            return False
        item = self._finished(clause, near)
        if item is None or self.line.seq in item.created.evidence or any("VXE" in c.shape for c in near[:1]):
            return False
        others = [c for c in (*near, *later) if self._about(c, (), focus=False) in (None, item)]
        if any(cues.UNFINISHED.search(c.plain) for c in (clause, *others)) or clause.under_way:
            self.book.record(item, Action.NOTED, self.line)
            return True
        if self.line.joking and item.owner != self.line.author:
            return False
        if for_everybody(item, self.book) and not re.search("都|全|齐", clause.plain):
            return False
        hedged = any(cues.HEARSAY.search(c.plain) for c in (*near, clause))
        if item.owner != self.line.author and not hedged and _in_person(clause, near, item):
            self.book.record(item, Action.REASSIGNED, self.line, owner=self.line.author)
        self.book.record(item, Action.DONE, self.line, doubtful=hedged)
        return True

    def _finished(self, clause: Clause, near: Sequence[Clause]) -> Item | None:
        """The todo that a report of finished work is about. Others than its owner must name it more fully."""
        things = clause.things
        plainly = cues.FINISHED.search(clause.plain) is not None or "VCE" in clause.shape
        borrowed = frozenset().union(*(c.terms for c in near)) if len(things) <= 1 else frozenset()
        for match in self._matches(clause.terms | borrowed):
            item = match.item
            repeats = _repeats_verb(clause, item)
            if item.owner == self.line.author:
                fits = plainly or clause.verb in _ANY_WORK
                other_work = clause.verb in verbs.SPECIFIC - _ANY_WORK and len(clause.verb) > 1
                if match.shared >= (0.5 if repeats else 3 if not fits else 2 if other_work or len(things) > 5 else 1):
                    return item
            elif match.shared >= (1 if repeats and len(things) < 4 else 2) and (
                repeats or plainly or "收到" in clause.plain
            ):
                return item
        return self._finished_unnamed(clause, bare=not borrowed and _is_bare(clause))

    def _finished_unnamed(self, clause: Clause, bare: bool) -> Item | None:
        """The speaker's own todo, told by its verb alone (寄了), or by the talk (搞定)."""
        mine = self.book.owned(self.line.author, self.line.time)
        focus = [item for item in self.focus if item.owner == self.line.author and item.status is Status.OPEN]
        mine += [item for item in focus if item not in mine]  # a reply reaches a dormant todo too
        same_verb = [item for item in mine if _repeats_verb(clause, item)]
        if (
            any(item.status is Status.DONE for item in (*self.focus, *self.book.citing(self.line, Kind.TODO)))
            and not focus
        ):
            return None  # more words on what was just finished
        if len(clause.things) > 1 or (clause.things and "VC" not in clause.shape):
            return next((item for item in same_verb if item in focus), None)
        if same_verb:
            return max(same_verb, key=lambda item: (item in focus, item.steps[-1].time))
        if bare and (len(focus) == 1 or (len(mine) == 1 and len(self.line.terms) <= 3 and not self._answers_other())):
            return (focus or mine)[0]
        return None

    def _answers_other(self) -> bool:
        """Whether a bare 好了 more likely answers what somebody has just said."""
        earlier = self.book.before(self.line, 1, timedelta(minutes=10))
        return bool(self.book.parent(self.line) or (earlier and earlier[0].author != self.line.author))

    def hear_delivery(self) -> None:
        """The owner sends the thing itself, as a file or a link."""
        line = self.line
        if not (line.file or line.link or line.has(cues.PRESENTING)) or self.book.citing(line, Kind.TODO) or line.asks:
            return
        just_said = [old for old in self.book.before(line, 1, timedelta(minutes=5)) if old.author == line.author]
        if any(said.has(cues.UNFINISHED) for said in (line, *just_said)) or any(
            c.prospective for c in line.clauses if not line.file
        ):
            return
        mine = [m.item for m in self._matches(line.terms) if m.item.owner == line.author and m.shared >= 1]
        if not mine and (line.file or line.link) and (self.book.parent(line) or not line.terms):
            mine = [item for item in self.focus if item.owner == line.author and item.status is Status.OPEN]
        draft = cues.DRAFT.search(line.plain)
        if mine and not (draft and draft.group() not in mine[0].text):
            self.book.record(mine[0], Action.DONE, line)

    def relapse(self, clause: Clause, near: Sequence[Clause], _: Sequence[Clause]) -> bool:
        if not cues.RELAPSE.search(clause.plain) or clause.asks:
            return False
        terms = clause.terms.union(*(c.terms for c in near))
        best = self.book.search(Kind.TODO, terms, self.line.time)[:1]
        done = [
            m.item
            for m in self._matches(terms, Status.DONE)
            if m.shared >= (1 if m.item in self.focus else 1.5) and m.score >= best[0].score
        ]
        if not done and len(terms) <= 2:
            done = [item for item in self.focus if item.status is Status.DONE]
        if not done or self.book.cites(done[0], self.line):
            return False
        self.book.record(done[0], Action.REOPENED, self.line, doubtful=self.line.has(cues.HEARSAY))
        return True


def _is_bare(clause: Clause) -> bool:
    """Whether a clause says that something is finished, and nothing else."""
    finishing = clause.verb in _ANY_WORK or "VCE" in clause.shape or re.search("搞|完|好|妥|done|ok", clause.plain)
    return bool(finishing) and not clause.things and not re.search("[gO]|G[^I]", clause.shape)


def _in_person(clause: Clause, near: Sequence[Clause], item: Item) -> bool:
    """Whether the speaker says that they did the work themselves."""
    stepping_in = cues.STEPPING_IN.search(clause.plain)
    speaker = any("I" in said.front for said in (*near[-1:], clause))
    return speaker and bool(stepping_in or _repeats_verb(clause, item))


def _repeats_verb(clause: Clause, item: Item) -> bool:
    said = [word.plain for word in clause.words if word.tag == "V" and word.plain not in verbs.LIGHT]
    text = plain(item.text)
    if "收到" in clause.plain and re.search("[寄发送交]", text):
        return True
    stems = [verb[0] if verb[1:] in verbs.COMPLEMENTS | {"给", "回", "送"} else verb for verb in said]  # 寄出 is 寄
    return any(stem in text or (len(stem) == 2 and stem[0] == text[:1]) for stem in stems)
