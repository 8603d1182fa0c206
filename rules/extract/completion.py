"""Hears that a todo is done, or that it was not done after all."""

import re
from collections.abc import Sequence
from datetime import timedelta

from rules.extract import talk
from rules.extract.book import Match
from rules.extract.clauses import Clause
from rules.extract.figures import DAY, HOUR
from rules.extract.lines import Line
from rules.extract.listener import Listener
from rules.extract.nouns import nouns_of
from rules.extract.outcomes import is_first_step, names_a_part
from rules.extract.todos import PROMPTLY, for_everybody
from rules.extract.words import cues, verbs
from rules.ledger import Action, Item, Kind, Status
from rules.script import plain
from rules.tokens import tokens

_ANY_WORK = (
    verbs.GENERAL
    | verbs.DELIVERING
    | {"写", "改", "传", "上传", "更新", "整理", "上线", "放", "fix", "merge", "send", "update"}
)
"""Verbs that can report the end of a task whatever its own verb was."""


class Completion(Listener):
    def completion(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        if not _reports_an_end(clause, later):
            return False
        item = self._finished(clause, near)
        if item is None or self.line.seq in item.created.evidence or any("VXE" in c.shape for c in near[:1]):
            return False
        if item in self.book.citing(self.line, Kind.TODO, Action.DUE_MOVED):
            return False
        accepting = talk.is_acknowledgement(clause.plain) or (self.line.agrees and not clause.past)
        if accepting and len(item.steps) == 1 and self.line.time - item.touched <= 4 * PROMPTLY:
            return False  # 妥了 and 保证完成 accept the task
        excusing = item.owner != self.line.author and _did_it(clause)  # what comes first says why they stepped in
        if is_first_step(clause, later, item) or self._is_partial(clause, later if excusing else (*near, *later), item):
            if not self.book.cites(item, self.line):
                self.book.record(item, Action.NOTED, self.line)
            return True
        if self.line.joking and item.owner != self.line.author:
            return False
        if for_everybody(item, self.book) and not re.search("[都全齐均]", clause.plain):
            return False
        self._close(
            item, in_person=_in_person(clause, near, item, self.book.parser.terms(item.text)), said=(*near, clause)
        )
        return True

    def _close(self, item: Item, in_person: bool, said: Sequence[Clause]) -> None:
        hedged = any(cues.HEARSAY.search(clause.plain) for clause in said)
        if item.owner != self.line.author and in_person and not (hedged or for_everybody(item, self.book)):
            self.book.record(item, Action.REASSIGNED, self.line, owner=self.line.author)
        self.book.record(item, Action.DONE, self.line, doubtful=hedged)

    def _is_partial(self, clause: Clause, around: Sequence[Clause], item: Item) -> bool:
        """Whether something of the task is left. Once it is named whole, what is left of other things is no matter."""
        own = self.book.parser.terms(item.text)
        whole = bool(clause.things) and set("".join(own)) <= set(clause.plain)
        part = clause.after(clause.words[clause.shape.index("K")]) if "Kx" in clause.shape else None  # 报告的图好了
        whole = whole and (part is None or part.words[0].plain in plain(item.text))
        whole = whole or (bool(clause.things) and clause.things <= own and _repeats_verb(clause, item))
        if cues.INSTEAD.search(clause.plain):
            return cues.UNFINISHED.search(clause.plain) is not None
        pleading = any(c.deadline and (cues.ASKING_LEAVE.search(c.plain) or "要到" in c.plain) for c in around)
        late = self.line.has(cues.MISSING_IT) or (self.line.has(cues.RESCHEDULING) and self.line.has(cues.UNABLE))
        if pleading or (late and not whole):
            return True
        if part and names_a_part(clause, item, cues.FINISHED) and not _repeats_verb(part, item):
            return True
        others = [c for c in around if self._about(c, (), focus=False) in (None, item)]
        others = [c for c in others if not (whole and cues.MOVING_ON.search(c.plain))]
        apart = [c for c in others if whole and c.things and c.shape[0] == "x" and not c.terms & (own | clause.terms)]
        others = [c for c in others if c not in apart or (c.verb and c.verb == clause.verb)]
        return clause.under_way or any(
            cue.search(c.plain) for c in (clause, *others) for cue in (cues.UNFINISHED, cues.RESCHEDULING)
        )

    def _finished(self, clause: Clause, near: Sequence[Clause]) -> Item | None:
        """The todo that a report of finished work is about. Others than its owner must name it more fully."""
        things = clause.things
        plainly = cues.FINISHED.search(clause.plain) is not None or re.search("VCE|H.?.?VC?", clause.shape) is not None
        plainly = plainly or _arrived(clause)
        borrowed = [c for c in near if c.terms] if len(things) <= 1 else []
        for match in self._matches([clause, *borrowed]):
            if self._is_retold([clause, *borrowed], match):
                return None
            repeats = _repeats_verb(clause, match.item)
            if match.item.owner == self.line.author:
                least = 0.5 if repeats else _least_shared(clause, self.book.parser.terms(match.item.text), plainly)
            elif clause.shape.startswith("IK"):
                continue  # 我的… is the speaker's own
            elif any(cues.INSTEAD.search(said.plain) for said in (*near, clause)) or (
                plainly and _did_it(clause) and things & self.book.parser.terms(match.item.text)
            ):
                least = 1
            elif repeats or plainly or "收到" in clause.plain:
                witnessed = cues.WITNESSED.search(clause.plain) and not re.search("[NIYOK]", clause.shape)
                if names_a_part(clause, match.item, cues.WORKING):
                    continue
                least = 1 if witnessed or (repeats and (len(things) < 4 or "I" in clause.front)) else 2
            else:
                continue
            if match.shared >= least:
                return match.item
        return self._finished_unnamed(clause, near, plainly, bare=not borrowed and _is_bare(clause))

    def _is_retold(self, said: Sequence[Clause], match: Match) -> bool:
        """Whether the words fit a todo that is already done much better than this open one."""
        return any(closed.shared > 1.5 * match.shared for closed in self._matches(said, Status.DONE)[:1])

    def _finished_unnamed(self, clause: Clause, near: Sequence[Clause], plainly: bool, bare: bool) -> Item | None:
        """The speaker's own todo, told by a short form of its name (货发了), its verb (寄了), or the talk (搞定)."""
        mine = self.book.owned(self.line.author, self.line.time)
        focus = [item for item in self.focus if item.owner == self.line.author and item.status is Status.OPEN]
        mine += [item for item in focus if item not in mine]  # a reply reaches a dormant todo too
        just_done = any(item.status is Status.DONE for item in (*self.focus, *self.book.citing(self.line, Kind.TODO)))
        if not mine or (just_done and not focus):
            return None
        nouns = nouns_of(said.words for said in (*near[-1:], clause))
        mine = [item for item in mine if not self.book.is_other(item, nouns)]
        same_verb = [item for item in mine if _repeats_verb(clause, item)]
        if alike := [item for item in (mine if plainly else same_verb) if _is_short_for(clause, item)]:
            return max(alike, key=lambda item: (item in same_verb, item.steps[-1].time))
        if len(clause.things) > 1 or (clause.things and "VC" not in clause.shape):
            rest = re.search("(?:[也都全]|全部).[完好齐]|都.了$", clause.plain) and len(same_verb) == 1
            return next((item for item in same_verb if item in focus or rest), None)
        if same_verb and not re.search("Vx+E$", clause.shape):  # 下雨了
            return max(same_verb, key=lambda item: (item in focus, item.steps[-1].time))
        if bare and (len(focus) == 1 or (len(mine) == 1 and len(self.line.terms) <= 3 and not self._answers_other())):
            return (focus or mine)[0]
        return None

    def _answers_other(self) -> bool:
        """Whether a bare 好了 more likely answers what somebody has just said."""
        earlier = self.book.before(self.line, 1, timedelta(minutes=10))
        return bool(self.book.parent(self.line) or (earlier and earlier[0].author != self.line.author))

    def hear_delivery(self) -> None:
        """The owner sends the thing itself: a file, a link, or the figure that was wanted."""
        line = self.line
        sending = line.file or line.link or line.has(cues.PRESENTING)
        if not (sending or (self.book.owned(line.author, line.time) and line.figures)):
            return
        if self.book.citing(line, Kind.TODO) or line.asks:
            return
        just_said = [old for old in self.book.before(line, 1, timedelta(minutes=5)) if old.author == line.author]
        if line.has(cues.FUTILE) and not line.file:
            return
        if any(said.has(cues.UNFINISHED) for said in (line, *just_said)):
            return
        if not (line.file or line.has(cues.FINISHED)) and any(clause.prospective for clause in line.clauses):
            return
        named = (m for m in self._matches(line.clauses) if m.item.owner == line.author and m.shared >= 1)
        mine = [match.item for match in named if not self._is_retold(line.clauses, match)]
        if not sending:
            mine = [item for item in mine if _wants_a_figure(item, line)]
        elif not mine and (line.file or line.link):
            talked_of = self.focus if self.book.parent(line) or not line.terms else []
            mine = self._named_by_address() or talked_of or self._falling_due()
            mine = [item for item in mine if item.owner == line.author and item.status is Status.OPEN]
        draft = cues.DRAFT.search(line.plain)
        early = mine and not (line.file or line.link) and is_first_step(line.clauses[0], (), mine[0])
        if mine and not early and not (draft and draft.group() not in mine[0].text):
            self.book.record(mine[0], Action.DONE, line)

    def _named_by_address(self) -> list[Item]:
        words = {word for link in self.line.links for word in tokens(link.split("/", 3)[-1]) if len(word) > 2}
        return [match.item for match in self.book.search(Kind.TODO, words, self.line.time) if match.shared >= 1]

    def _falling_due(self) -> list[Item]:
        """The sender's one todo that is about due, if a link comes unasked and without a word."""
        line = self.line
        if (line.terms and not (len(line.terms) <= 3 and line.has(cues.FINISHED))) or self._answers_other():
            return []
        if line.has(cues.INSTEAD):
            return []  # it is somebody else's work
        soon = line.time + timedelta(days=2)
        due = [item for item in self.book.owned(line.author, line.time) if item.overdue(soon)]
        return due if len(due) == 1 else []

    def hear_account(self) -> None:
        """Asked whether a todo is done, somebody tells of what has happened, and of nothing left to do."""
        line, book = self.line, self.book
        if book.citing(line, Kind.TODO, Action.DONE, Action.DUE_MOVED) or line.asks or line.joking:
            return
        if (item := self._asked_after()) is None:
            return
        told = [c for c in line.clauses if c.past and (c.verb not in verbs.PREPARING or c.shape.count("V") > 1)]
        if not told or line.has(cues.UNFINISHED, cues.TROUBLE):
            return
        if item.owner == line.author:
            if not (line.has(cues.NEGATING) or any(clause.prospective for clause in line.clauses)):
                self._close(item, in_person=False, said=line.clauses)
        elif any((_repeats_verb(c, item) or c.verb in _ANY_WORK or "I" in c.front) and not c.negated for c in told):
            self._close(item, in_person=any(word.tag == "I" for word in line.words), said=line.clauses)

    def _asked_after(self) -> Item | None:
        """The open todo of which somebody has just asked whether it is done."""
        for old in self.book.answered_by(self.line, 2, timedelta(hours=1)):
            nudged = self.book.citing(old, Kind.TODO, Action.NOTED) if old.has(cues.WHETHER_DONE) else []
            if len(nudged) == 1 and nudged[0].status is Status.OPEN and old.author != self.line.author:
                return nudged[0]
        return None

    def relapse(self, clause: Clause, near: Sequence[Clause], _: Sequence[Clause]) -> bool:
        if not cues.RELAPSE.search(clause.plain) or (clause.asks and not cues.RHETORICAL.search(clause.plain)):
            return False
        terms = clause.terms.union(*(c.terms for c in near))
        best = self.book.search(Kind.TODO, terms, self.line.time)[:1]
        done = [
            m.item
            for m in self._matches([clause, *near], Status.DONE)
            if m.shared >= (1 if m.item in self.focus else 1.5) and m.score >= best[0].score
        ]
        if not done and len(terms) <= 2:
            done = [item for item in self.focus if item.status is Status.DONE]
        if not done or self.book.cites(done[0], self.line):
            return False
        self.book.record(done[0], Action.REOPENED, self.line, doubtful=self.line.has(cues.HEARSAY))
        return True


def _reports_an_end(clause: Clause, later: Sequence[Clause]) -> bool:
    if not (re.search("[EHCK]", clause.shape) or clause.plain.endswith("到") or cues.FINISHED.search(clause.plain)):
        return False
    if clause.asks or _looks_ahead(clause) or "X" in clause.shape[: clause.shape.find("E") + 1 or None]:
        return False
    if re.search("恐难|难以|争取|[等待].{0,6}通过$", clause.plain) and not re.search("[EH]", clause.shape):
        return False
    if cues.FUTILE.search(clause.plain):
        return False
    if re.search("了下$|了一下|了一眼|[遭被].{1,3}了$", clause.plain) and not re.search("[批签通]", clause.plain):
        return False
    if re.search("cE$|gVC{0,2}E$", clause.shape) and not cues.FINISHED.search(clause.plain):
        return False  # a mishap, or something that others did
    if later and cues.THEN.match(later[0].plain) and not later[0].past and "H" not in clause.shape:
        return False
    if cues.FINISHED.search(clause.plain) or (clause.past and re.search("V.*E|H(?!VC$)|xT?VK$", clause.shape)):
        return True
    found = re.match("[xVgK]+D?VC(?![VIN])", clause.shape)  # the terse leave out 了: 纹波测完, 样品到
    return _arrived(clause) or (found is not None and clause.words[found.end() - 1].plain in ("完", "好", "齐", "出"))


def _arrived(clause: Clause) -> bool:
    return len(clause.plain) > 2 and clause.plain.endswith("到") and not clause.shape.strip("x")


def _looks_ahead(clause: Clause) -> bool:
    """A time after the verb's result, as in 约好周五, is what was arranged and no deadline."""
    over = clause.plain.endswith("完毕") and re.match("T[^TMP]*$", clause.shape) and "号" in clause.words[0].plain
    over = over and not clause.plain.startswith("前", len(clause.words[0].plain) - 1)  # 2号泵更换完毕 gives no date
    return clause.prospective and not (over or re.match("[xVK]+VCT", clause.shape))


def _least_shared(clause: Clause, task: frozenset[str], plainly: bool) -> float:
    """How many terms an owner's report must share with a task whose verb it does not use."""
    said = [word.plain for word in clause.words if word.tag == "V"]
    if plainly and not cues.TROUBLE.search(clause.plain):
        return 1
    if not said or said[-1] in verbs.PREPARING | verbs.NOT_WORK or cues.TROUBLE.search(clause.plain):
        return max(4, len(task) + 1)
    if task <= clause.terms:
        return 1
    if said[-1] in _ANY_WORK and len(clause.things) <= 2:
        return 1
    return max(2, 0.4 * len(task))


def _is_short_for(clause: Clause, item: Item) -> bool:
    """Whether the clause names a task's object by some of its characters, as 标书 does 投标文件."""
    named = {char for word in clause.words if word.tag == "x" for char in word.plain if "一" < char <= "鿿"}
    share = 0.5 if not clause.verb or clause.verb in _ANY_WORK or _repeats_verb(clause, item) else 1
    return bool(named) and len(named & set(plain(item.text))) >= share * len(named)


def _wants_a_figure(item: Item, line: Line) -> bool:
    counted = any(figure.unit not in (DAY, HOUR) for figure in line.figures)
    verb = item.text[:2] if item.text[:2] in verbs.SPECIFIC | verbs.MEASURING else item.text[:1]
    return counted and line.time - item.created.time > PROMPTLY and verb in verbs.MEASURING


def _is_bare(clause: Clause) -> bool:
    """Whether a clause says that something is finished, and nothing else."""
    finishing = clause.verb in _ANY_WORK or "VCE" in clause.shape or re.search("搞|完|好|妥|done|ok", clause.plain)
    return bool(finishing) and not clause.things and not re.search("[gO]|G[^I]", clause.shape)


def _did_it(clause: Clause) -> bool:
    """Whether it is 沙袋我码好了, where the speaker has done something with a thing that all know."""
    return (
        re.match("[xVKT]*x[xVK]*I[^KNc]*[VCx]E", clause.shape) is not None
        and clause.verb not in verbs.LIGHT | verbs.NOT_WORK
    )


def _in_person(clause: Clause, near: Sequence[Clause], item: Item, terms: frozenset[str]) -> bool:
    """Whether the speaker says that they did the work themselves."""
    if any(cues.INSTEAD.search(said.plain) for said in (*near, clause)) and "N" not in clause.front:
        return True
    if (_did_it(clause) or re.match("I[^NY]*B[^NY]*VC?E$", clause.shape)) and clause.things & terms:
        return True
    stepping_in = cues.STEPPING_IN.search(clause.plain)
    speaker = any("I" in said.front for said in (*near[-2:], clause))
    finishing = any(re.fullmatch("I.*VC", said.shape) for said in near[-1:])
    return speaker and bool(stepping_in or finishing or _repeats_verb(clause, item))


def _repeats_verb(clause: Clause, item: Item) -> bool:
    said = [word.plain for word in clause.words if word.tag == "V" and word.plain not in verbs.LIGHT]
    text = plain(item.text).replace("一下", "")
    if "收到" in clause.plain and re.search("[寄发送交]", text):
        return True
    stems = [verb[0] if verb[1:] in verbs.COMPLEMENTS | {"给", "回", "送"} else verb for verb in said]  # 寄出 is 寄
    return any(stem in text or (len(stem) == 2 and stem[0] == text[:1]) for stem in stems)
