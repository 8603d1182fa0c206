"""Finds the proposal, application or vote that a line responds to, and tells whether the line closes it."""

import re
from datetime import timedelta

from rules.extract import phrases, wording
from rules.extract.authority import has_a_say, is_chief
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.decision_cues import AGAINST, FOR, FRAMING, GRANTING, PUTTING
from rules.extract.lines import Line
from rules.extract.words import chatter, cues
from rules.ledger import Kind

_CHANGE = [FOR[name] for name in ("changes", "drops", "henceforth", "all")]


def proposal_before(line: Line, book: Book) -> Line | None:
    return _just_put(line, book) or _poll(line, book)


def _just_put(line: Line, book: Book) -> Line | None:
    """The proposal, application or choice that somebody else has just put."""
    for old in book.answered_by(line, 3, timedelta(hours=2)):
        if old.author == line.author or book.citing(old, Kind.TODO) or book.citing(old, Kind.DECISION):
            return None
        putting = old.has(cues.PROPOSING, cues.APPLYING, cues.CHOOSING, cues.POLICY, PUTTING) or _is_offer(old, line)
        if putting and (len(old.terms) > 1 or old.figures) and not (old.idle or old.joking or old.has(chatter.PRIVATE)):
            return None if _is_about_work(old, book) else old
        if not (old.agrees or old.has(cues.PROPOSING) or old.terms & line.terms):
            return None  # the talk has moved on
    return None


def _is_offer(old: Line, line: Line) -> bool:
    """Whether a line gave a price for doing something, and the next is no more than that verb: 换一套要6800; 换."""
    return len(line.clauses) == 1 and line.clauses[0].shape in ("V", "VZ") and bool(old.figures and pick(line, old))


def _is_about_work(line: Line, book: Book) -> bool:
    """Whether a line asks for more time, or for when to do something that was just asked of the speaker."""
    if line.has(cues.UNABLE, AGAINST["deadline"]) and line.has(cues.ASKING_LEAVE, cues.APPLYING):
        return True
    earlier = book.before(line, 1, timedelta(minutes=30))
    asked = any(old.author != line.author and old.asks and has_a_say(old, book) for old in earlier)
    return asked and any(clause.times for clause in line.clauses)


def _poll(line: Line, book: Book) -> Line | None:
    """The options that were lately put to the group, if this line is from one who may close the vote."""
    for old in book.before(line, 10, timedelta(hours=3)):
        if book.citing(old, Kind.DECISION):
            break
        if old.has(cues.POLLING) and not (old.has(chatter.SOCIAL) or old.file):
            closing = old.author == line.author or has_a_say(line, book)
            return old if closing and (line.terms & old.terms or pick(line, old) or line.has(cues.TALLYING)) else None
    return None


def is_verdict(line: Line, proposal: Line, book: Book) -> bool:
    """Whether the line grants or refuses a proposal, or makes a choice. From most, a mere 好 is only politeness."""
    if not line.clauses or line.asks or line.joking or book.citing(line, Kind.TODO) or book.citing(line, Kind.CONFLICT):
        return False
    if line.has(cues.UNSURE, AGAINST["defers"], cues.SUPPOSING):
        return False
    if cues.ENDORSING.match(line.bare):
        return not proposal.has(cues.WHETHER_DONE)
    if not has_a_say(line, book) or amid_work(proposal, book):
        return False
    if proposal.has(cues.POLLING):
        return (
            bool(pick(line, proposal))
            and is_chief(line, book)
            and (len(line.clauses) == 1 or book.parent(line) is proposal)
        )
    if pick(line, proposal):
        return not (
            proposal.asks and re.search("(?<!还)是|的", proposal.clauses[-1].plain)
        )  # 是甲还是乙 asks for a fact
    refusing = cues.DENYING.match(line.bare) and line.terms & proposal.terms
    weighty = proposal.businesslike or proposal.figures or proposal.has(cues.APPLYING, *_CHANGE)
    return bool((line.agrees or refusing or GRANTING.match(line.bare)) and weighty)


def amid_work(line: Line, book: Book) -> bool:
    """Whether the line is part of the talk about a todo or a conflict, where much is said with finality."""
    talk = (line, *book.answered_by(line, 1, timedelta(minutes=30)))
    return any(book.citing(said, kind) for said in talk for kind in (Kind.TODO, Kind.CONFLICT))


def pick(line: Line, proposal: Line) -> str:
    """The proposal's own words, if the line opens with those and nothing else: 换, A, 纸盒吧."""
    words = re.sub("^那?就?[用选]?|吧$", "", line.clauses[0].plain) if line.clauses else ""
    return words if words and words in proposal.plain and not (line.agrees or cues.DENYING.match(words)) else ""


def option(letter: str, proposal: Line) -> str:
    """The option that one letter or character stands for."""
    clauses = proposal.clauses
    at = next((i for i, clause in enumerate(clauses) if clause.plain == letter), None)
    chosen = clauses[at + 1 : at + 2] if at is not None else [c for c in clauses if letter in c.plain][-1:]
    return cues.TENTATIVE.sub("", wording.said(proposal, chosen))


def as_settled(proposal: Line) -> str:
    """A proposal's words, without its reasons and its doubts."""
    clauses = [clause for clause in proposal.clauses if not _only_refers(clause)]
    first = next((i for i, c in enumerate(clauses) if cues.PROPOSING.search(c.plain) and len(c.terms) > 2), 0)
    return cues.TENTATIVE.sub("", wording.said(proposal, clauses[first:]))


def _only_refers(clause: Clause) -> bool:
    """Whether a clause only asks for a verdict or announces a rule: 请批示, 周总看行不, 立个规矩."""
    asking = clause.asks and clause.shape.startswith("N") and len(clause.terms) < 3
    return asking or bool(cues.REFERRING.match(clause.plain) or FRAMING.fullmatch(clause.plain))


def subject(proposal: Line) -> str:
    """What a proposal or a choice is about, as its first clause has it."""
    first = next((clause for clause in proposal.clauses if clause.terms), proposal.clauses[0])
    bare = 2 <= len(first.plain) <= 6 and not (first.asks or first.past or "X" in first.shape)
    title = phrases.title_of(proposal, first) or proposal.spell(first.words if bare else ())
    if not title and proposal.asks and len(noun := proposal.spell(phrases.subject_of(first))) <= 12:
        title = noun
    return "" if cues.CHOOSING.search(proposal.plain, 0, len(title) + 3) or re.match(r"[\d两三每]", title) else title
