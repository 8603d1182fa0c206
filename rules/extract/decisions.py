"""Hears what is settled, and words it."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta

from rules.extract import proposals, reversals, signs, wording
from rules.extract.authority import has_a_say
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.decision_cues import AGAINST, FLOURISH, FOR, FRAMING, OPENING, POINTING, REASON
from rules.extract.lines import Line
from rules.extract.words import cues
from rules.ledger import Action, Kind
from rules.script import plain

_REVERSAL = 2.5
"""What it adds to a passage's weight that it calls off a standing decision."""
_SPEAKER = re.compile("(?<!自)我(?![们們校司方院厂店行局国市区部])")
_SUBJECT_FIRST = re.compile("[JRDT]*[xgV]{1,8}[XDa]+V")
_PERSONAL = re.compile("^N|Y|I(?!K)")
_TELLING = [kind for kind in FOR if kind not in ("concludes", "conferred", "allots", "tallies")]
_LONGEST, _RUN_ON = 70, 12


def hear_decision(line: Line, book: Book, spent: set[Clause]) -> None:
    passages = signs.passages(line, book)
    if not (passages or has_a_say(line, book) or cues.ENDORSING.match(line.bare)):
        return
    proposal = proposals.proposal_before(line, book)
    if proposal and proposals.is_verdict(line, proposal, book):
        _word_and_record(line.clauses[:12], spent, line, proposal, book)
        return
    for passage in passages:
        weight = signs.weigh(signs.of_passage(passage, line, spent, proposal, book), signs.weights())
        if weight > 0 or (weight > -_REVERSAL and reversals.called_off(passage, line, book)):
            _word_and_record(passage, spent, line, proposal, book)


def _word_and_record(
    passage: Sequence[Clause], spent: set[Clause], line: Line, proposal: Line | None, book: Book
) -> None:
    """Records a decision in the speaker's words, filled in from what they answer."""
    if proposal and len(letter := proposals.pick(line, proposal)) == 1 and (letter.isascii() or len(line.clauses) == 1):
        text = _under_subject(proposals.option(letter, proposal), proposal, book)
        _record(text, passage, line, proposal, book)
        return
    clauses = _gist(passage, spent)
    text = _in_third_person(_without_flourishes(wording.said(line, clauses, _LONGEST)), line, book)
    terms = frozenset().union(*(clause.terms for clause in clauses))
    pointing = not terms or (len(terms) < 4 and POINTING.search(text))
    source = proposal or (_background(line, book) if len(terms) < 5 else None)
    if source and pointing and (source is proposal or source.author == line.author or not text):
        addition = "" if not terms and line.figures <= source.figures else text
        text = "，".join(filter(None, (_in_third_person(proposals.as_settled(source), source, book), addition)))
    elif (
        source
        and (pointing or proposal or source.asks or len(terms) < 3)
        and not _SUBJECT_FIRST.match(clauses[0].shape if clauses else "")
    ):
        text = _under_subject(text, source, book)
    elif pointing:
        return
    elif source is not proposal:
        source = None
    _record(text, passage, line, source, book)


def _record(text: str, passage: Sequence[Clause], line: Line, source: Line | None, book: Book) -> None:
    text = OPENING.sub("", text)
    if all(term.isdigit() for term in book.parser.terms(text)):
        return
    earlier = reversals.called_off(passage, line, book) or reversals.same_subject(text, line, book)
    if earlier and reversals.restates(text, earlier, book):
        book.record(earlier, Action.NOTED, line)
        return
    if earlier:
        book.record(earlier, Action.OVERTURNED, line)
    book.create(Kind.DECISION, text, line, [source.seq] if source else [])


def _gist(passage: Sequence[Clause], spent: set[Clause]) -> list[Clause]:
    """The clauses that say what was decided: no preamble, no reasons, and no orders that follow."""
    told = [clause for clause in passage if not FRAMING.fullmatch(clause.plain)]
    if any(_settles(clause, _TELLING) and not REASON.search(clause.plain) for clause in told):
        told = [clause for clause in told if not REASON.search(clause.plain) or len(clause.plain) > 2 * _RUN_ON]
    meant = [clause for clause in told if not (clause in spent and _PERSONAL.search(clause.shape))]
    core = [c for c in meant if _settles(c, _TELLING)] or [c for c in meant if _settles(c, FOR)]
    if not core:
        return [clause for clause in told if clause not in spent] or told
    first = told.index(core[0])
    rest = [c for c in told[first:] if c in core or not _is_aside(c, spent, c.sentence == core[0].sentence)]
    lead_up = [c for c in told[:first] if (c.terms or c.figures) and not _PERSONAL.search(c.front)]
    if about := [clause for clause in lead_up if re.match("关于|至于", clause.plain)]:
        return about + rest
    if _has_subject(rest[0]) or (len(rest[0].terms) > 1 and all(c.sentence < rest[0].sentence for c in lead_up)):
        return [c for c in lead_up[-2:] if _belongs(c, rest[0])] + rest
    return [c for c in lead_up[-2:] if not (c.past and len(c.plain) > _RUN_ON)] + rest


def _settles(clause: Clause, kinds: Iterable[str]) -> bool:
    return any(FOR[kind].search(clause.plain) for kind in kinds)


def _has_subject(clause: Clause) -> bool:
    return re.match("[JRDT]*[xg][xVg]|V[xg]+[XDa]", clause.shape) is not None and len(clause.terms) > 1


def _is_aside(clause: Clause, spent: set[Clause], same_sentence: bool) -> bool:
    """Whether a clause after the decision gives an order or a remark, and none of its terms."""
    if clause in spent or _PERSONAL.search(clause.shape) or re.search("[OU]", clause.front):
        return True
    return clause.past or not (same_sentence or clause.figures)


def _belongs(clause: Clause, settling: Clause) -> bool:
    """Whether a clause just before the settling one is part of the decision, and no reason for it."""
    if clause.sentence != settling.sentence or clause.past or "c" in clause.shape:
        return False
    return not any(cue.search(clause.plain) for cue in AGAINST.values())


def _background(line: Line, book: Book) -> Line | None:
    """The message that says what a bare 就这么定 is about. A question comes before the opinions on it."""
    earlier = [old for old in book.before(line, 3, timedelta(hours=1)) if len(old.terms) > 1 and not old.idle]
    opening = set(line.clauses[0].plain) - set("那就吧了")
    asked = (old for old in earlier if old.asks and old.author != line.author and opening & set(old.plain))
    source = book.parent(line) or next(asked, None) or next(iter(earlier), None)
    return None if any(book.citing(source, kind, Action.CREATED) for kind in (Kind.DECISION, Kind.TODO)) else source


def _without_flourishes(text: str) -> str:
    for found in reversed(list(FLOURISH.finditer(plain(text).replace(",", "，")))):
        text = text[: found.start()] + text[found.end() :]
    return text.strip("，")


def _in_third_person(text: str, line: Line, book: Book) -> str:
    return _SPEAKER.sub(lambda _: book.roster.name(line.author) or "我", text)


def _under_subject(text: str, source: Line, book: Book) -> str:
    """A short decision after the subject of what it answers, unless it names that itself."""
    terms, subject = book.parser.terms(text), proposals.subject(source)
    lacking = text and subject and len(terms) < 7 and not book.parser.terms(subject) & terms
    return f"{subject}：{text}" if lacking else text
