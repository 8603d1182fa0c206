"""Finds the proposal, application or vote that a line responds to, and tells whether the line closes it."""

import re
from datetime import timedelta

from rules.extract import phrases, wording
from rules.extract.book import Book
from rules.extract.lines import Line
from rules.extract.words import chatter, cues
from rules.ledger import Kind


def proposal_before(line: Line, book: Book) -> Line | None:
    return _just_put(line, book) or _poll(line, book)


def _just_put(line: Line, book: Book) -> Line | None:
    """The proposal, application or choice that somebody else has just put."""
    for old in book.answered_by(line, 3, timedelta(hours=2)):
        pleading = old.has(cues.ASKING_LEAVE) and old.has(cues.UNABLE)
        if pleading or book.citing(old, Kind.TODO) or book.citing(old, Kind.DECISION) or old.author == line.author:
            return None
        putting = old.has(cues.PROPOSING, cues.APPLYING, cues.CHOOSING, cues.POLICY)
        if putting and (len(old.terms) > 1 or old.figures) and not (old.idle or old.joking or old.has(chatter.PRIVATE)):
            return old
        if not (old.agrees or old.has(cues.PROPOSING) or old.terms & line.terms):
            return None  # the talk has moved on
    return None


def _poll(line: Line, book: Book) -> Line | None:
    """The options that were lately put to the group, if this line is from one who may close the vote."""
    for old in book.before(line, 10, timedelta(hours=3)):
        if book.citing(old, Kind.DECISION):
            break
        if old.has(cues.POLLING) and not old.has(chatter.SOCIAL):
            closing = old.author == line.author or book.leads(line.author, line.time)
            return old if closing and (line.terms & old.terms or pick(line, old) or line.has(cues.TALLYING)) else None
    return None


def is_verdict(line: Line, proposal: Line, book: Book) -> bool:
    """Whether the line grants or refuses a proposal, or makes a choice. From most, a mere 好 is only politeness."""
    if book.citing(line, Kind.TODO) or line.has(cues.UNSURE, cues.UNDECIDED, cues.SUPPOSING):
        return False
    if cues.ENDORSING.match(line.bare):
        return not proposal.has(cues.WHETHER_DONE)
    if not book.leads(line.author, line.time) or amid_work(proposal, book):
        return False
    if proposal.has(cues.POLLING):
        return bool(pick(line, proposal)) and (len(line.clauses) == 1 or book.parent(line) is proposal)
    if pick(line, proposal):
        return not re.search("(?<!还)是|的", proposal.clauses[-1].plain)  # 是甲还是乙 asks for a fact
    refusing = cues.DENYING.match(line.bare) and line.terms & proposal.terms
    weighty = proposal.businesslike or proposal.figures or proposal.has(cues.REPLACING, cues.APPLYING)
    return bool((line.agrees or refusing) and weighty)


def amid_work(line: Line, book: Book) -> bool:
    """Whether the line is part of the talk about a todo or a conflict, where much is said with finality."""
    talk = (line, *book.answered_by(line, 1, timedelta(minutes=30)))
    return any(book.citing(said, kind) for said in talk for kind in (Kind.TODO, Kind.CONFLICT))


def pick(line: Line, proposal: Line) -> str:
    """The proposal's own words, if the line opens with those and nothing else: 换, A, 纸盒吧."""
    words = re.sub("^那?就?[用选]?|吧$", "", line.clauses[0].plain)
    return words if words in proposal.plain and not (line.agrees or cues.DENYING.match(words)) else ""


def option(letter: str, proposal: Line) -> str:
    """The option that one letter or character stands for."""
    clauses = proposal.clauses
    at = next((i for i, clause in enumerate(clauses) if clause.plain == letter), None)
    chosen = clauses[at + 1 : at + 2] if at is not None else [c for c in clauses if letter in c.plain][-1:]
    return cues.TENTATIVE.sub("", wording.said(proposal, chosen))


def as_settled(proposal: Line) -> str:
    """A proposal's words, without its reasons and its doubts."""
    clauses = [clause for clause in proposal.clauses if not cues.REFERRING.match(clause.plain)]
    first = next((i for i, c in enumerate(clauses) if cues.PROPOSING.search(c.plain) and len(c.terms) > 2), 0)
    return cues.TENTATIVE.sub("", wording.said(proposal, clauses[first:]))


def subject(proposal: Line) -> str:
    """What a proposal or a choice is about, as its first clause has it."""
    first = proposal.clauses[0]
    bare = len(first.plain) <= 6 and not (first.asks or first.past)
    title = phrases.title_of(proposal, first) or (proposal.spell(first.words) if bare else "")
    return "" if cues.CHOOSING.search(proposal.plain, 0, len(title) + 3) or re.match(r"[\d两三]", title) else title
