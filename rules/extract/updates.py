"""Hears what becomes of todos: done, reopened, called off, handed over or postponed."""

import re
from collections.abc import Sequence
from datetime import timedelta

from rules.extract.book import Book, Match
from rules.extract.clauses import Clause, differ
from rules.extract.lines import Line
from rules.extract.todos import for_everybody, moves
from rules.extract.words import cues, verbs
from rules.ledger import Action, Item, Kind, Status
from rules.script import plain
from rules.times import TimeSpan, as_due

_ANY_WORK = (
    verbs.GENERAL
    | verbs.DELIVERING
    | {"写", "改", "传", "上传", "更新", "整理", "上线", "放", "fix", "merge", "send", "update"}
)
"""Verbs that can report the end of a task whatever its own verb was."""


def hear_updates(line: Line, book: Book) -> set[Clause]:
    """Records the line's news of known todos, and returns the clauses that carried it."""
    news = _News(line, book)
    news.hear_verdict()
    for i, clause in enumerate(line.clauses):
        near = [c for c in line.clauses[max(0, i - 3) : i] if not clause.listed or c.sentence == clause.sentence]
        if clause not in news.spent and not any(cues.SUPPOSING.search(c.plain) for c in (*near[-1:], clause)):
            for hear in (news.cancellation, news.handover, news.relapse, news.postponement, news.completion):
                if hear(clause, near, line.clauses[i + 1 : i + 4]):
                    news.spent.add(clause)
                    break
    news.hear_delivery()
    news.hear_mention()
    return news.spent


class _News:
    def __init__(self, line: Line, book: Book) -> None:
        self.line = line
        self.book = book
        self.spent: set[Clause] = set()
        self.focus = self._focus()

    def _focus(self) -> list[Item]:
        """The todos under discussion: those of the message replied to, or else of the last few."""
        line, book = self.line, self.book
        if parent := book.parent(line):
            return book.citing(parent, Kind.TODO)
        for old in book.before(line, 3, timedelta(hours=1)):
            items = book.citing(old, Kind.TODO)
            if involved := [item for item in items if self._involved(item) or item.owner in line.named]:
                return involved
        return []

    def _involved(self, item: Item) -> bool:
        return self.line.author in (item.owner, item.created.by)

    def _matches(self, terms: frozenset[str], status: Status = Status.OPEN) -> list[Match]:
        """The todos that share terms, the speaker's own and those of people named first among equals."""
        found = [
            match
            for match in self.book.search(Kind.TODO, terms, self.line.time)[:12]
            if match.item.status is status and not differ(terms, self.book.parser.terms(match.item.text))
        ]
        people = {self.line.author, *self.line.named}
        return sorted(found, key=lambda match: -match.score * (1.6 if match.item.owner in people else 1))

    def _about(self, clause: Clause, near: Sequence[Clause], focus: bool = True) -> Item | None:
        """The open todo that a clause is about: by its own words, those just before, or the talk."""
        for said in (clause, *reversed(near)):
            for match in self._matches(said.terms):
                if match.shared >= 1 and (said.terms & self.book.parser.terms(match.item.text) or match.shared >= 1.5):
                    return match.item
        live = [item for item in self.focus if item.status is Status.OPEN]
        return live[0] if focus and len(live) == 1 and len(_things(clause)) <= 1 else None

    def hear_verdict(self) -> None:
        """The yes or no to a request for more time."""
        line = self.line
        for old in [parent] if (parent := self.book.parent(line)) else self.book.before(line, 6, timedelta(hours=16)):
            for item in self.book.citing(old, Kind.TODO):
                plea = item.doubt
                if not plea or plea.action is not Action.DUE_MOVED or plea.by == line.author:
                    continue
                if line.joking or not (
                    parent or self._involved(item) or line.author in old.named or old is self.book.recent[-1]
                ):
                    continue
                offer = next((c for c in line.clauses if c.deadline and "X" not in c.shape and len(c.terms) < 3), None)
                if offer and offer.deadline:
                    due = as_due(offer.deadline)
                    same = plea.due and plea.due.day == due.day and due.at is None
                    self.book.record(item, Action.DUE_MOVED, line, due=plea.due if same else due)
                    self.spent.add(offer)
                elif line.agrees:
                    self.book.record(item, Action.DUE_MOVED, line, [old.seq], due=plea.due)
                elif cues.DENYING.match(line.bare):
                    self.book.record(item, Action.NOTED, line)

    def cancellation(self, clause: Clause, near: Sequence[Clause], _: Sequence[Clause]) -> bool:
        cue = cues.CALLING_OFF.search(clause.plain)
        if not cue or clause.asks or self.line.joking or re.search("[不没别]$", clause.plain[: cue.start()]):
            return False
        if re.search("不用[你您]|[你您](?:就|先)?(?:不用|别)", clause.plain) and self.line.has(
            re.compile("我来|交给|转给|接手|来[做弄]")
        ):
            return False
        if clause.prospective and cue.group() in ("取消", "暂停", "撤销", "作废") and re.search("[BPLS]", clause.shape):
            return False  # cancelling something is here the task
        item = self._about(clause, near if len(_things(clause)) <= 1 else ())
        if item is None or cue.group() in item.text:
            return False
        if cue.group() == "作废" and len(clause.terms & self.book.parser.terms(item.text)) < 2:
            return False  # said more often of a plan or a version than of a task
        self.book.record(item, Action.CANCELLED, self.line)
        return True

    def handover(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        heir = _heir(self.line, clause, near)
        if heir is None or clause.negated or (clause.past and not re.search("[交转]给", clause.plain)):
            return False
        explicit = re.search("交给|转给|转交|移交|转请|改由|接|替|顶|换", clause.plain)
        item = self._about(clause, near if len(_things(clause)) <= 1 else (), focus=len(_things(clause)) == 0)
        if item is None or item.owner == heir or for_everybody(item, self.book) or self.line.seq in item.evidence:
            return False
        own = self.book.parser.terms(item.text)
        if len(_things(clause) - own) > (4 if explicit else 1) and not (explicit and len(clause.terms & own) > 1):
            return False
        if item.owner and heir == item.created.by and "交给" in clause.plain and clause.deadline:
            return False  # 周五交给我 asks for the result, not for the task
        item = self.book.record(item, Action.REASSIGNED, self.line, owner=heir)
        timed = next((c for c in (clause, *later) if c.deadline and len(_things(c) - own) <= 2), None)
        if timed and timed.deadline and "不变" not in self.line.plain:
            self._move(item, timed.deadline, sure=True)
            self.spent.add(timed)
        return True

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
        if not done or self.line.seq in done[0].evidence:
            return False
        self.book.record(done[0], Action.REOPENED, self.line, doubtful=self.line.has(cues.HEARSAY))
        return True

    def postponement(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        span = _new_time(clause)
        moved = cues.MOVING.search(clause.plain) or any(
            re.search("顺延|往后|推迟|延期|提前|不急|不着急", c.plain) for c in near
        )
        unable = any(cues.UNABLE.search(c.plain) for c in (*near, clause))
        pleading = any(cues.ASKING_LEAVE.search(c.plain) for c in (clause, *later))
        if span is None or not (moved or unable or pleading) or clause.past:
            return False
        item = self._about(clause, near, focus=bool(moved or pleading)) or self._just_named() or self._due_then(span)
        if item is None or not (self._involved(item) or item.owner in self.line.named or item.owner is None):
            return False
        if self.line.named - {
            item.owner,
            item.created.by,
            self.line.author,
        } and not clause.terms & self.book.parser.terms(item.text):
            return False  # said to somebody else, about something else
        if item.steps[-1].action is Action.DUE_MOVED and self.line.seq in item.steps[-1].evidence:
            return False
        own = self.book.parser.terms(item.text)
        owner = self.line.author == item.owner
        foreign = len(_things(clause) - own)
        if foreign > (
            6 if owner and (pleading or (moved and unable)) else 6 if moved and (own & self.line.terms) else 1
        ):
            return False
        if not owner and not moved and foreign:
            return False
        if re.search("最快|最早", clause.plain) and not (len(self.line.terms & own) > 1 or item in self.focus):
            return False
        self._move(item, span, sure=not pleading)
        return True

    def _due_then(self, offered: TimeSpan) -> Item | None:
        """The speaker's one todo that is due at a time which the line rules out."""
        days = {as_due(span).day for clause in self.line.clauses for span in clause.times if span is not offered}
        mine = [item for item in self.book.owned(self.line.author, self.line.time) if item.due and item.due.day in days]
        return mine[0] if len(mine) == 1 and self.line.has(cues.UNABLE) else None

    def _just_named(self) -> Item | None:
        """The todo that an earlier clause of this line had news of."""
        return next((item for item in self.book.citing(self.line, Kind.TODO) if item.status is Status.OPEN), None)

    def _move(self, item: Item, span: TimeSpan, sure: bool) -> None:
        if moves(item, due := as_due(span)):
            self.book.record(item, Action.DUE_MOVED, self.line, due=due, doubtful=not sure)

    def completion(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        if (
            clause.asks
            or clause.prospective
            or re.search("X", clause.shape[: clause.shape.find("E") + 1 or None])
            or self.line.joking
        ):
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
        if for_everybody(item, self.book) and not re.search("都|全|齐", clause.plain):
            return False
        hedged = any(cues.HEARSAY.search(c.plain) for c in (*near, clause))
        if item.owner != self.line.author and not hedged and _in_person(clause, near, item):
            self.book.record(item, Action.REASSIGNED, self.line, owner=self.line.author)
        self.book.record(item, Action.DONE, self.line, doubtful=hedged)
        return True

    def _finished(self, clause: Clause, near: Sequence[Clause]) -> Item | None:
        """The todo that a report of finished work is about. Others than its owner must name it more fully."""
        things = _things(clause)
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
        focus = [item for item in self.focus if item in mine]
        same_verb = [item for item in mine if _repeats_verb(clause, item)]
        if (
            any(item.status is Status.DONE for item in (*self.focus, *self.book.citing(self.line, Kind.TODO)))
            and not focus
        ):
            return None  # more words on what was just finished
        if len(_things(clause)) > 1 or (_things(clause) and "VC" not in clause.shape):
            return next((item for item in same_verb if item in focus), None)
        if same_verb:
            return max(same_verb, key=lambda item: (item in focus, item.touched))
        if bare and (len(focus) == 1 or (len(mine) == 1 and len(self.line.terms) <= 3 and not self._answers_other())):
            return (focus or mine)[0]
        return None

    def hear_mention(self) -> None:
        """A progress report or a nudge changes nothing, but makes the todo the subject of what follows."""
        line = self.line
        if self.book.citing(line, Kind.TODO) or line.idle:
            return
        for clause in line.clauses[:6]:
            nudge = cues.NUDGING.search(clause.plain)
            if nudge or clause.under_way or cues.UNFINISHED.search(clause.plain) or cues.UNABLE.search(clause.plain):
                for match in self._matches(clause.terms)[:1]:
                    party = match.item.owner != line.author if nudge else match.item.owner == line.author
                    if party and match.shared >= max(1, len(clause.terms) / 5):
                        self.book.record(match.item, Action.NOTED, line)
                        return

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


def _things(clause: Clause) -> frozenset[str]:
    """The clause's terms, but for those of its verb."""
    return frozenset(
        term for term in clause.terms if not set(term) & set(clause.verb) or term.isascii() != clause.verb.isascii()
    )


def _is_bare(clause: Clause) -> bool:
    """Whether a clause says that something is finished, and nothing else."""
    finishing = clause.verb in _ANY_WORK or "VCE" in clause.shape or re.search("搞|完|好|妥|done|ok", clause.plain)
    return bool(finishing) and not _things(clause) and not re.search("[gO]|G[^I]", clause.shape)


def _in_person(clause: Clause, near: Sequence[Clause], item: Item) -> bool:
    """Whether the speaker says that they did the work themselves."""
    stepping_in = re.search("顺手|顺便|顺路|替|帮|代|直接|先", clause.plain)
    speaker = any("I" in said.front for said in (*near[-1:], clause))
    return speaker and bool(stepping_in or _repeats_verb(clause, item))


def _repeats_verb(clause: Clause, item: Item) -> bool:
    said = [word.plain for word in clause.words if word.tag == "V" and word.plain not in verbs.LIGHT]
    text = plain(item.text)
    if "收到" in clause.plain and re.search("[寄发送交]", text):
        return True
    return any(verb in text or (len(verb) == 2 and verb[0] == text[0]) for verb in said)


def _new_time(clause: Clause) -> TimeSpan | None:
    """The time that a clause offers. In 今天交不了 there is none, and in 从周三改到周五 it is the last."""
    ahead = [span for span in clause.times if (span.last_day or span.day) >= clause.day]
    if not ahead or re.search(
        "来不及|赶不|[不没][\u4e00-\u9fff]{0,2}[了完来好到]", clause.plain[ahead[-1].end - clause.words[0].start :]
    ):
        return None
    return ahead[-1]


def _heir(line: Line, clause: Clause, near: Sequence[Clause]) -> int | None:
    """Who is to take a task over."""
    marked = "".join(word.tag if word.tag in "NIY" else word.plain for word in clause.words)
    found = re.search(
        r"(?:交给|转给|转交给?|移交给?|转请|改由|改成|改给|换成?|改让|归)([NIY])|([NIY])Y?(?:先|就)?(?:来|去|帮忙)?(?:接(?![待送口入龙])|顶|替|代)|([NIY])Y?(?:来|负责)",
        marked,
    )
    if not found:
        return None
    people = [word for word in clause.words if word.tag in "NIY"]
    heir = people[len(re.findall("[NIY]", marked[: found.start(found.lastindex or 0)]))]
    if heir.tag == "I":
        return line.author
    namings = [heir.naming] if heir.naming else [w.naming for c in (*near, clause) for w in c.words if w.naming][-1:]
    return namings[0].members[0].id if namings and len(namings[0].members) == 1 else None
