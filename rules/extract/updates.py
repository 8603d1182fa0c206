"""Hears what becomes of todos: called off, handed over or postponed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from rules.extract.book import Book
from rules.extract.clauses import Clause, terms_of
from rules.extract.completion import Completion
from rules.extract.lines import Line
from rules.extract.listener import Listener
from rules.extract.nouns import noun_size
from rules.extract.outcomes import Outcomes, names_a_part
from rules.extract.slips import Slips, new_time
from rules.extract.todos import PROMPTLY, for_everybody, moves
from rules.extract.words import cues, verbs
from rules.ledger import Action, Due, Item, Kind, Status
from rules.times import TimeSpan, as_due

_OVERNIGHT = timedelta(hours=16)
_SOMEBODY_ELSE = re.compile("我来|交给|转给|接手|来[做弄]")
_COUNTS = str.maketrans("一两二三四五", "122345")


def hear_updates(line: Line, book: Book) -> set[Clause]:
    """Records the line's news of known todos, and returns the clauses that carried it."""
    spent: set[Clause] = set()
    changes, completion = _Changes(line, book, spent), Completion(line, book, spent)
    hearers = (changes.cancellation, changes.handover, completion.relapse, changes.postponement, completion.completion)
    changes.hear_verdict()
    for i, clause in enumerate(line.clauses):
        near = [c for c in line.clauses[max(0, i - 3) : i] if not clause.listed or c.sentence == clause.sentence]
        real = not any(cues.SUPPOSING.search(c.plain) for c in (*near[-1:], clause))
        if real and clause not in spent and any(hear(clause, near, line.clauses[i + 1 : i + 4]) for hear in hearers):
            spent.add(clause)
    Slips(line, book, spent).hear()
    completion.hear_delivery()
    completion.hear_account()
    Outcomes(line, book, spent).hear()
    changes.hear_mention()
    return spent


class _Changes(Listener):
    def hear_verdict(self) -> None:
        """The yes or no to a request for more time."""
        line, parent = self.line, self.book.parent(self.line)
        for old in self.book.answered_by(line, 6, _OVERNIGHT):
            for item in self.book.citing(old, Kind.TODO):
                plea = item.doubt
                if not plea or plea.action is not Action.DUE_MOVED or plea.by == line.author:
                    continue
                if line.joking or not (
                    parent
                    or self._involved(item)
                    or line.author in old.named
                    or self.book.before(line, 1, _OVERNIGHT) == [old]
                ):
                    continue
                offers = (c for c in line.clauses if c.deadline and not re.search("X|Tc", c.shape))
                offer = next((c for c in offers if len(c.terms) < 3), None)
                if offer and offer.deadline:
                    due = as_due(offer.deadline)
                    same = plea.due and plea.due.day == due.day and due.at is None
                    self.book.record(item, Action.DUE_MOVED, line, due=plea.due if same else due)
                    self.spent.add(offer)
                elif line.agrees or cues.ENDORSING.match(line.bare) or line.has(cues.RELENTING):
                    self.book.record(item, Action.DUE_MOVED, line, [old.seq], due=plea.due)
                elif cues.DENYING.match(line.bare):
                    self.book.record(item, Action.NOTED, line)

    def cancellation(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        line, cue = self.line, _calling_off(clause, later) or self._dropped(clause)
        if not cue or line.joking:
            return False
        if re.search("不用[你您]|[你您](?:就|先)?(?:不用|别)", clause.plain) and line.has(_SOMEBODY_ELSE):
            return False
        item = self._about(clause, near if len(clause.things) <= 1 else (), focus=not clause.things)
        if item is None and not clause.things and re.search("[NY]", clause.front):
            theirs = [todo for member in line.named for todo in self.book.owned(member, line.time)]
            item = theirs[0] if len(theirs) == 1 else None
        if item is None and not line.terms - clause.terms and not clause.things:
            item = self._offered_up()
        if item is None or cue in item.text:
            return False
        own = self._wording(item)
        if item.owner == line.author and cue in ("先不", "暂不", "暂时不") and "I" in clause.front:
            return False  # the owner waits
        if line.named and item.owner not in line.named and not line.terms & own:
            return False  # said to somebody else
        foreign = [term for term in clause.terms - own if not set(term) & set(cue)]
        if len(clause.terms & own) < 2 and (cue == "作废" or (len(foreign) > 1 and "X" not in clause.shape)):
            return False  # a plan, a version or another part of the same project is dropped
        negated = re.search("X[^E]*E", clause.shape)
        called_off = clause.words[negated.start() : negated.end()] if negated else ()
        if clause.terms & own and noun_size(called_off) > 1 and not terms_of(called_off) & own:
            return False  # 报表不用分区域了 says how to do it
        relayed = cues.REPORTED.search(clause.plain) or clause.plain.startswith("那")  # it follows from other news
        if "W" in clause.shape or (not relayed and names_a_part(clause, item, cues.CALLING_OFF)):
            return False
        if clause.verb in ("改", "调", "修改", "动") and clause.verb not in item.text:
            return False  # it is good as it is
        unanswered = len(item.steps) == 1 and item.created.by == line.author and line.time - item.touched <= PROMPTLY
        self.book.record(item, Action.WITHDRAWN if unanswered and cue == "算了" else Action.CANCELLED, line)
        return True

    def _dropped(self, clause: Clause) -> str:
        """The 不租了 that names a task by its own verb, whatever that is."""
        found = re.search("(?:不再?(?=..?[了啦]$)|不用|不必|不再)([一-鿿]{1,2}?)[了啦]?$", clause.plain)
        if not found or not re.search("(?<!V)XD?VE?$", clause.shape) or clause.verb in verbs.NOT_WORK:
            return ""
        if clause.times or not (item := self._about(clause, (), focus=False)) or not self._involved(item):
            return ""
        given_up = item.created.by == self.line.author and clause.shape.endswith("E")
        given_up = given_up and not names_a_part(clause, item, cues.NEGATING)
        return found.group() if given_up or found[1] in item.text else ""

    def _offered_up(self) -> Item | None:
        """The todo of which its owner has just asked whether it is still wanted: 车还订吗."""
        for old in self.book.answered_by(self.line, 1, timedelta(hours=2)):
            item = self.book.own_named_in(old) if old.has(cues.STILL_WANTED) else None
            if item and item.status is Status.OPEN and old.author != self.line.author:
                return item
        return None

    def handover(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        heir = _heir(self.line, clause, near) if self.line.named or "I" in clause.shape else None
        if (
            heir is None
            or clause.negated
            or (clause.asks and heir == self.line.author)
            or (clause.past and not re.search("[交转]给|我接手?了", clause.plain))
        ):
            return False
        explicit = cues.HANDING_OVER.search(clause.plain)
        item = self._about(clause, near if len(clause.things) <= 1 else (), focus=len(clause.things) == 0)
        if item is None and len(clause.things) <= 2 and (undone := self._left_undone()):
            item = undone if set("".join(clause.things - {"剩下"})) <= set(undone.text) else None
        if item and item.owner == heir and re.search("归|转", clause.plain):
            return True  # it confirms a handover
        if item is None or item.owner == heir or for_everybody(item, self.book) or self.book.cites(item, self.line):
            return False
        own = self.book.parser.terms(item.text)
        if len(clause.things - own) > (4 if explicit else 1) and not (explicit and len(clause.terms & own) > 1):
            return False
        if item.owner and heir == item.created.by and "交给" in clause.plain and clause.deadline:
            return False  # 周五交给我 asks for the result, not for the task
        item = self.book.record(item, Action.REASSIGNED, self.line, owner=heir)
        self.spent.update(
            c
            for c in later
            if not re.search("[NY]", c.shape) and not cues.ALSO.search(c.plain) and "B" not in c.shape and not c.past
        )
        dated = (c for c in (clause, *later) if c.deadline and new_time(c))
        timed = next((c for c in dated if len(c.things - own) <= 2 or cues.MOVING.search(c.plain)), None)
        if timed and timed.deadline and "不变" not in self.line.plain:
            self._move(item, timed.deadline, sure=True)
            self.spent.add(timed)
        return True

    def _left_undone(self) -> Item | None:
        """The todo that its owner has just said is unfinished."""
        for old in self.book.answered_by(self.line, 3, timedelta(hours=2)):
            if old.has(cues.UNFINISHED, cues.UNABLE, cues.REFUSING, cues.SEEKING) and old.author != self.line.author:
                noted = [item for item in self.book.citing(old, Kind.TODO) if item.owner == old.author]
                named = (m.item for m in self.book.search(Kind.TODO, old.terms, old.time) if m.item.owner == old.author)
                item = next(
                    filter(None, (*noted, self.book.own_named_in(old), *(named if old.has(cues.SEEKING) else ()))), None
                )
                if item and item.status is Status.OPEN:
                    return item
        return None

    def postponement(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        if (span := new_time(clause)) is None:
            return self._shift(clause, near, later)
        moved = cues.MOVING.search(clause.plain) or any(cues.RESCHEDULING.search(c.plain) for c in near)
        moved = moved or (_sets_limit(clause) and any(cues.MOVING.search(c.plain) for c in near))
        unable = any(cues.UNABLE.search(c.plain) for c in (*near, clause))
        pleading = _pleads(clause, later)
        if not (moved or unable or pleading):
            return self._restated(clause, near, span)
        if clause.past or any(map(_sets_limit, later)) or (span.last_day and "才" in clause.plain):
            return False
        item = self._about(clause, near, focus=bool(moved or pleading)) or self._just_named() or self._due_then(span)
        item = item or self._closed_too_soon(clause, near)
        if item is None or not (self._involved(item) or item.owner in self.line.named or item.owner is None):
            return False
        others = self.line.named - {item.owner, item.created.by, self.line.author}
        if others and item.owner and not clause.terms & self.book.parser.terms(item.text):
            return False  # said to somebody else, about something else
        if item.steps[-1].action is Action.DUE_MOVED and self.line.seq in item.steps[-1].evidence:
            return False
        own = self.book.parser.terms(item.text)
        owner = self.line.author == item.owner
        foreign = len(clause.things - own)
        if foreign > (
            6 if owner and (pleading or (moved and unable)) else 6 if moved and (own & self.line.terms) else 1
        ):
            return False
        if not owner and not moved and foreign:
            return False
        if re.search("最快|最早", clause.plain) and not (len(self.line.terms & own) > 1 or item in self.focus):
            return False
        if item.status is Status.DONE:
            item = self.book.record(item, Action.REOPENED, self.line)
        self._move(item, span, sure=not pleading)
        return True

    def _closed_too_soon(self, clause: Clause, near: Sequence[Clause]) -> Item | None:
        """A todo lately taken for done, which must be open after all if its deadline is put off."""
        if not any(cues.PUTTING_OFF.search(said.plain) for said in (*near, clause)):
            return None
        done = (m.item for m in self._matches([*near, clause], Status.DONE)[:1] if m.shared >= 2)
        return next((item for item in done if self.line.time - item.touched <= timedelta(days=4)), None)

    def _shift(self, clause: Clause, near: Sequence[Clause], later: Sequence[Clause]) -> bool:
        """A deadline moved by a length of time: 晚两天, 延期一周."""
        found = cues.SHIFTING.search(clause.plain)
        if not found or clause.negated or clause.past or self.line.has(cues.DECIDING):
            return False
        item = self._about(clause, near) if not any(other.deadline for other in self.line.clauses) else None
        if not (item and item.due and item.due.day and self._involved(item)):
            return False
        days = int(found[2].translate(_COUNTS)) * (1 if found[3] == "天" else 7) * (-1 if found[1] else 1)
        due = Due(found.group(), item.due.day + timedelta(days=days), item.due.at)
        self.book.record(item, Action.DUE_MOVED, self.line, due=due, doubtful=_pleads(clause, later))
        return True

    def _restated(self, clause: Clause, near: Sequence[Clause], span: TimeSpan) -> bool:
        """One of the two whom a todo concerns gives a time for it, and says nothing else: 那下周一, 报告周四就要."""
        line = self.line
        if (
            clause.asks
            or clause.under_way
            or re.search("[XHO]|V.*E", clause.shape)
            or cues.STARTING_ON.search(clause.plain)
        ):
            return False
        item = self._about(clause, (), focus=False)
        if item is None and not clause.things and not any(other.substance > 1 for other in near):
            talk = self.book.answered_by(line, 1, timedelta(minutes=30))
            items = [item for old in talk for item in self.book.citing(old, Kind.TODO) if item.status is Status.OPEN]
            item = items[0] if len(items) == 1 else None
        if item is None or not self._involved(item) or line.named - {item.owner, item.created.by}:
            return False
        own = self.book.parser.terms(item.text)
        ending = clause.verb in verbs.DELIVERING | verbs.GENERAL or clause.verb in item.text
        ending = ending or clause.is_deadline
        vague = span.last_day is not None or clause.shape.endswith("VK") or cues.FINISHED.search(clause.plain)
        if any(other.past and cues.FINISHED.search(other.plain) for other in near):
            return False  # a date in the result: 问到了，28号发版
        if vague or not ending or "g" in clause.shape or any(term[0] not in item.text for term in clause.things - own):
            return False
        if not moves(item, as_due(span)) or (
            self.book.cites(item, line) and item.steps[-1].action is not Action.REOPENED
        ):
            return False
        self._move(item, span, sure=True)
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
        due = as_due(span)
        if due.at and item.due and item.due.day and not re.search("[今明后周期拜号日]", span.text):
            due = replace(due, day=max(item.due.day, span.day))  # an hour alone leaves the day as it is
        if moves(item, due):
            self.book.record(item, Action.DUE_MOVED, self.line, due=due, doubtful=not sure)

    def hear_mention(self) -> None:
        """A progress report or a nudge changes nothing, but makes the todo the subject of what follows."""
        line = self.line
        if not line.terms or self.book.citing(line, Kind.TODO):
            return
        for clause in line.clauses[:6]:
            nudge = cues.NUDGING.search(clause.plain) or (clause.asks and "done" in clause.plain)
            if nudge or clause.under_way or cues.UNFINISHED.search(clause.plain) or cues.UNABLE.search(clause.plain):
                for match in self._matches([clause])[:1]:
                    party = match.item.owner != line.author if nudge else match.item.owner == line.author
                    if party and not line.idle and match.shared >= max(1, len(clause.terms) / 5):
                        self.book.record(match.item, Action.NOTED, line)
                        return


def _sets_limit(clause: Clause) -> bool:
    """Whether it is the 邮箱周二前开就行 that follows the news of another date."""
    return bool(clause.deadline and clause.things and re.search("就[行好可]|即可", clause.plain))


def _pleads(clause: Clause, later: Sequence[Clause]) -> bool:
    return any(cues.ASKING_LEAVE.search(said.plain) for said in (clause, *later))


def _calling_off(clause: Clause, later: Sequence[Clause]) -> str:
    """The words with which a clause calls work off, if it does."""
    cue = cues.CALLING_OFF.search(clause.plain)
    if not cue or clause.asks or re.search("[不没别][能会要是有]?$", clause.plain[: cue.start()]):
        return ""
    if re.match("不[上开去]", cue.group()) and "VX" in clause.shape:
        return ""  # 关不上了
    if clause.prospective and cue.group() in ("取消", "暂停", "撤销", "作废") and re.search("[BPLS]", clause.shape):
        return ""  # cancelling something is here the task
    if re.search("今[天晚]就?先?$", clause.plain[: cue.start()]) and any(c.deadline for c in later[:1]):
        return ""  # a break until another day
    if re.search("(?:别|不要).{0,10}[混丢错漏坏反]了", cue.group()):
        return ""  # a warning
    if "太" in clause.plain or any(re.search("就[行好]|即可", c.plain) and not c.deadline for c in later[:1]):
        return ""  # it says how to do the task
    return cue.group()


def _heir(line: Line, clause: Clause, near: Sequence[Clause]) -> int | None:
    """Who is to take a task over."""
    words = [*(word for call in near[-1:] if call.shape == "N" for word in call.words), *clause.words]
    marked = "".join(word.tag if word.tag in "NIY" else word.plain for word in words)
    found = re.search(
        r"(?:交给|转给|转由|交由|over给|转交给?|移交给?|转请|改由|改(?=N)|改成|改给|换成?|改让|归)([NIY])|([NIY])Y?(?:先|就)?(?:来|去|帮忙|帮着)?(?:接(?![待送口入龙])|顶|替|代)|([NIY])Y?(?:来|负责)|[让给](N)(?=[^看]吧?$)|给(I)(?=吧$)|转(N)|(N)Y?把.{2,12}接(?:过去|手)|^那.{2,8}给(N)(?=还是|$)",
        marked,
    )
    if not found:
        return None
    people = [word for word in words if word.tag in "NIY"]
    heir = people[len(re.findall("[NIY]", marked[: found.start(found.lastindex or 0)]))]
    if heir.tag == "I":
        return line.author
    called = [c for c in near if c.shape == "N"] or (*near, clause)
    namings = [heir.naming] if heir.naming else [w.naming for c in called for w in c.words if w.naming][-1:]
    return namings[0].members[0].id if namings and len(namings[0].members) == 1 else None
