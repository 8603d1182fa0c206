"""Hears what is settled, and which earlier decision that overturns."""

import re
from collections.abc import Sequence
from datetime import timedelta

from rules.extract import proposals, wording
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.lines import Line
from rules.extract.words import chatter, cues
from rules.ledger import Action, Item, Kind, Status
from rules.times import find_times

_FIRM = 2
"""The signs that make a decision. Saying so in as many words gives both."""
_POINTING = re.compile("^(?:那|行，)?就?[按用照选定]?[这那][个样么一]|，就[按用照]这.{0,3}$")
_SPEAKER = re.compile("(?<!自)我(?![们校司方院厂店行局国市区部])")
_NOT_DECIDED = (cues.PROPOSING, cues.HEARSAY, cues.UNDECIDED, cues.PARTING)
_WEAK = (cues.SETTLING, cues.CONFERRING, cues.TALLYING)
_PERSONAL = re.compile("I(?!K)")


def hear_decision(line: Line, book: Book, spent: set[Clause]) -> None:
    leisure = line.idle and line.has(chatter.LEISURE) and not (book.leads(line.author, line.time) and line.figures)
    if leisure or line.joking or line.file or line.has(chatter.FORWARDED) or not line.clauses or line.clauses[-1].asks:
        return
    stated = [clause for clause in line.clauses[:30] if not clause.asks]
    proposal = proposals.proposal_before(line, book)
    core = _core(stated, spent, proposal is not None, line, book)
    if proposal and len(letter := proposals.pick(line, proposal)) == 1 and proposals.is_verdict(line, proposal, book):
        _record(
            _under_subject(proposals.option(letter, proposal), proposal, book), proposal.terms, line, proposal, book
        )
    elif core or (proposal and proposals.is_verdict(line, proposal, book)):
        sentences = {clause.sentence for clause in core or stated}
        clauses = [c for c in stated if c.sentence in sentences and (c in core or c not in spent)]
        _word_and_record(_gist(clauses, core), proposal, line, book)


def _core(stated: Sequence[Clause], spent: set[Clause], asked: bool, line: Line, book: Book) -> list[Clause]:
    """The clauses that settle something. Weak signs are backed by a speaker who has a say, and by being `asked`."""
    signs = {clause: count for clause in stated if (count := _signs(clause, clause in spent, line, book))}
    if not signs or _FIRM in signs.values():
        return list(signs)
    incidental = line.has(cues.NOTICE) or (proposals.amid_work(line, book) and not asked)
    return list(signs) if len(signs) + book.leads(line.author, line.time) + asked >= _FIRM and not incidental else []


def _word_and_record(clauses: Sequence[Clause], proposal: Line | None, line: Line, book: Book) -> None:
    """Records a decision in the speaker's words, filled in from what they answer."""
    text = _in_third_person(wording.said(line, clauses), line, book)
    terms = frozenset().union(*(clause.terms for clause in clauses))
    pointing = not terms or (len(terms) < 4 and _POINTING.search(text))
    source = proposal or (_background(line, book) if len(terms) < 4 else None)
    if source and pointing and (source is proposal or source.author == line.author or not text):
        addition = "" if not terms and line.figures <= source.figures else text
        whole = "，".join(filter(None, (_in_third_person(proposals.as_settled(source), source, book), addition)))
        _record(whole, terms | source.terms, line, source, book)
    elif source and (pointing or proposal or source.asks):
        _record(_under_subject(text, source, book), terms or source.terms, line, source, book)
    elif not pointing:
        _record(text, terms, line, None, book)


def _record(text: str, terms: frozenset[str], line: Line, source: Line | None, book: Book) -> None:
    earlier = _earlier(terms, line, book)
    if earlier and _restates(text, earlier, book):
        book.record(earlier, Action.NOTED, line)
    elif terms and text:
        if earlier:
            book.record(earlier, Action.OVERTURNED, line)
        text = re.sub("(?:^|(?<=[：，]))那?就(?=[定用按走选先])", "", text)
        book.create(Kind.DECISION, text, line, [source.seq] if source else [])


def _signs(clause: Clause, spent: bool, line: Line, book: Book) -> int:
    """How firmly a clause settles something. One sign needs a second, such as who says it or what it answers."""
    text = clause.plain
    if "O" in clause.front or cues.OUTSIDER.match(text) or any(cue.search(text) for cue in _NOT_DECIDED):
        return 0
    supposed = any(cues.SUPPOSING.search(c.plain) for c in (*line.before(clause), clause))
    if (supposed and not line.has(cues.POLICY)) or (cues.REPORTED.search(text) and not cues.CONFERRING.search(text)):
        return 0
    if cues.DECIDING.search(text):
        detail = re.search("就[按用走选以]", text) and book.citing(line, Kind.TODO)  # of how a task is to be done
        return _FIRM * ((not spent or "决定" in text) and not detail)
    if signs := _drops_a_plan(clause, spent, line, book):
        return signs
    if spent or _PERSONAL.search(clause.front) or _about_todo(clause, line, book):
        return 0
    if cues.POLICY.search(text) and not text.endswith("的"):
        return _FIRM * (len(line.terms) + len(line.figures) > 1 and "E" not in clause.shape)
    if line.clauses[0].shape.startswith("N") or "Y" in clause.front or "H" in clause.shape:
        return 0  # to one person, it is an instruction
    if cues.CHANGING.search(text):
        return _FIRM * (not text.endswith("了") and "M" not in clause.front)
    urging = "必须" in text and clause.times
    substantial = len(line.terms) > (not line.figures)
    return int(substantial and not urging and any(cue.search(text) for cue in _WEAK))


def _drops_a_plan(clause: Clause, spent: bool, line: Line, book: Book) -> int:
    """The signs that a clause calls off what was decided or planned, or puts something else in its place."""
    text = clause.plain
    if cues.CALLING_OFF.search(text) and not cues.EXCUSING.search(text) and _earlier(clause.terms, line, book):
        return _FIRM
    if cues.REPLACING.search(text) and line.has(cues.CALLING_OFF) and not (spent or re.search("[NIY]", clause.front)):
        return _FIRM
    if re.search("取消|暂停|叫停", text) and len(clause.terms) > 3 and not clause.negated and "B" not in clause.shape:
        return _FIRM - ("被" in text)
    return 0


def _about_todo(clause: Clause, line: Line, book: Book) -> bool:
    """Whether the clause only repeats the news of a todo that this line gave."""
    return any(not clause.terms or clause.terms & book.parser.terms(item.text) for item in book.citing(line, Kind.TODO))


def _gist(clauses: Sequence[Clause], core: Sequence[Clause]) -> list[Clause]:
    """The clauses that say what was decided, without the reasons that lead up to it."""
    first = next((i for i, clause in enumerate(clauses) if clause in core), 0)
    rest = [clause for clause in clauses[first:] if not cues.FRAMING.fullmatch(clause.plain)]
    lead_up = [
        c
        for c in clauses[:first]
        if (c.terms or c.figures) and not cues.FRAMING.fullmatch(c.plain) and not _PERSONAL.search(c.front)
    ]
    own_subject = rest and (rest[0] is not clauses[first] or re.match("[JRDT]*[xg][xVg]", rest[0].shape))
    if own_subject and len(rest[0].terms) > 1:
        return [c for c in lead_up[-1:] if c.is_noun_phrase or ("T" in c.shape[:2] and len(c.terms) < 2)] + rest
    about = [clause for clause in lead_up if re.match("关于|至于", clause.plain)]
    return (about or lead_up[-2:]) + rest


def _background(line: Line, book: Book) -> Line | None:
    """The message that says what a bare 就这么定 is about."""
    earlier = (old for old in book.before(line, 2, timedelta(hours=1)) if len(old.terms) > 1 and not old.idle)
    source = book.parent(line) or next(earlier, None)
    return None if any(book.citing(source, kind) for kind in (Kind.DECISION, Kind.TODO)) else source


def _in_third_person(text: str, line: Line, book: Book) -> str:
    return _SPEAKER.sub(lambda _: book.roster.name(line.author) or "我", text)


def _under_subject(text: str, source: Line, book: Book) -> str:
    """A short decision after the subject of what it answers, unless it names that itself."""
    terms, subject = book.parser.terms(text), proposals.subject(source)
    return (
        f"{subject}：{text}" if text and subject and len(terms) < 6 and not book.parser.terms(subject) & terms else text
    )


def _earlier(terms: frozenset[str], line: Line, book: Book) -> Item | None:
    """The standing decision on the same subject. A new date replaces a decision that has a date."""
    changing = line.has(cues.CHANGING, cues.CALLING_OFF)
    revoking = line.has(cues.REVOKING) or (line.has(cues.CHANGING) and line.has(cues.CALLING_OFF))
    dated = any(clause.times for clause in line.clauses)
    rivals = []
    for match in book.search(Kind.DECISION, terms, line.time)[:8]:
        own = book.parser.terms(match.item.text)
        common = len(own & terms)
        enough = 1 if revoking else 2 if changing else max(2, 0.6 * min(len(own), len(terms)))
        same = common >= enough and (revoking or not book.is_other(match.item, line.nouns))
        if same and match.item.status is Status.OPEN:
            rivals.append((common + 0.5 * (dated == bool(find_times(match.item.text, line.time))), match.item))
    return max(rivals, key=lambda rival: rival[0])[1] if rivals else None


def _restates(text: str, earlier: Item, book: Book) -> bool:
    figures = re.compile(r"\d+|[周期][一二三四五六日天]|不|取消")
    terms = book.parser.terms(text)
    fresh = terms - book.parser.terms(earlier.text)
    return set(figures.findall(text)) <= set(figures.findall(earlier.text)) and len(fresh) <= len(terms) / 3
