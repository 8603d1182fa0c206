"""Hears what is settled, and which earlier decision that overturns."""

import re
from collections.abc import Sequence
from datetime import timedelta

from rules.extract import phrases, wording
from rules.extract.book import Book
from rules.extract.clauses import Clause, differ
from rules.extract.lines import Line
from rules.extract.words import chatter, cues
from rules.ledger import Action, Item, Kind, Status
from rules.times import find_times

_FRAME = re.compile(
    r"^(?:那就?|就)?(?:好|行|可以|同意|对了|另外|没事|改|拍了|拍板了?|定了|定死了|说定了|这[么样][定办]?了?|[定立]个规矩|结论|我批了"
    r"|各位|大家|注意|通知|听.{1,3}的|已确认|按这个(?:执行|来|办))?$"
)
"""A clause that only says that something is being decided."""
_POINTING = re.compile("^(?:那|行，)?就?[按用照选定]?[这那][个样么一]|，就[按用照]这.{0,3}$")
_SPEAKER = re.compile("(?<!自)我(?![们校司方院厂店行局国市区部])")
_NOT_DECIDED = (cues.PROPOSING, cues.HEARSAY, cues.REPORTED, cues.UNDECIDED)
_PERSONAL = re.compile("I(?!K)")


def hear_decision(line: Line, book: Book, spent: set[Clause]) -> None:
    leisure = line.idle and line.has(chatter.LEISURE)
    unsettled = line.has(cues.SUPPOSING) or any(clause.asks for clause in line.clauses[-1:])
    if leisure or unsettled or line.joking or line.file or line.has(chatter.FORWARDED):
        return
    stated = [clause for clause in line.clauses if not clause.asks]
    core = [clause for clause in stated if _decides(clause, clause in spent, line, book)]
    proposal = _approved(line, book)
    if not core and not proposal:
        return
    sentences = {clause.sentence for clause in core or stated}
    clauses = _gist([c for c in stated if c.sentence in sentences and (c in core or c not in spent)], core)
    text = _SPEAKER.sub(lambda _: book.roster.name(line.author) or "我", wording.said(line, clauses))
    terms = frozenset().union(*(clause.terms for clause in clauses))
    if not terms or (len(terms) < 4 and _POINTING.search(text)):
        if source := proposal or _background(line, book):
            whole = source is proposal or source.author == line.author
            _record(_with_source(text, source, whole), terms | source.terms, line, source, book)
    elif proposal and not terms & proposal.terms:
        _record(_with_source(text, proposal, whole=False), terms, line, proposal, book)
    else:
        _record(text, terms, line, proposal, book)


def _record(text: str, terms: frozenset[str], line: Line, source: Line | None, book: Book) -> None:
    earlier = _earlier(terms, line, book)
    if earlier and _restates(text, earlier, book):
        book.record(earlier, Action.NOTED, line)
    elif terms and text:
        if earlier:
            book.record(earlier, Action.OVERTURNED, line)
        book.create(Kind.DECISION, re.sub("^那?就(?=[定用按走选])", "", text), line, [source.seq] if source else [])


def _decides(clause: Clause, spent: bool, line: Line, book: Book) -> bool:
    text = clause.plain
    if "O" in clause.front or any(cue.search(text) for cue in _NOT_DECIDED):
        return False
    if cues.DECIDING.search(text):
        detail = re.search("就[按用走选以]", text) and book.citing(line, Kind.TODO)  # of how a task is to be done
        return (not spent or "决定" in text) and not detail
    if cues.CALLING_OFF.search(text) and (_earlier(clause.terms, line, book) or _rules_on_question(clause, line, book)):
        return True
    if re.search("取消|暂停|叫停", text) and len(clause.terms) > 3 and not clause.negated and "B" not in clause.shape:
        return True
    if spent or _PERSONAL.search(clause.front) or _about_todo(clause, line, book):
        return False
    if cues.POLICY.search(text) and not text.endswith("的"):
        return len(line.terms) > 2 and "E" not in clause.shape
    if cues.CHANGING.search(text):
        told = line.clauses[0].shape.startswith("N")  # to one person, it is an instruction
        return not told and "H" not in clause.shape and not text.endswith("了") and "M" not in clause.front
    return bool(clause.terms and re.match("R?[xVg]+D*X", clause.shape) and re.search("不再?[做搞办投].?了$", text))


def _rules_on_question(clause: Clause, line: Line, book: Book) -> bool:
    """Whether 不做了 answers a 要不要 that was just asked."""
    earlier = book.answered_by(line, 2, timedelta(hours=2))
    return any(
        old.has(cues.PROPOSING) and len(old.terms & clause.terms) > 1 and old.author != line.author for old in earlier
    )


def _about_todo(clause: Clause, line: Line, book: Book) -> bool:
    """Whether the clause only repeats the news of a todo that this line gave."""
    return any(not clause.terms or clause.terms & book.parser.terms(item.text) for item in book.citing(line, Kind.TODO))


def _approved(line: Line, book: Book) -> Line | None:
    """The proposal that this line grants or turns down. A mere 好 may only be politeness."""
    endorsing = cues.ENDORSING.match(line.bare)
    if not (endorsing or line.agrees or cues.DENYING.match(line.bare)) or book.citing(line, Kind.TODO):
        return None
    for old in book.answered_by(line, 1, timedelta(hours=1)):
        known = book.citing(old, Kind.TODO) or book.citing(old, Kind.DECISION)
        proposing = old.has(cues.PROPOSING) or old.has(cues.POLICY)
        ruling = "就" in line.plain or (line.terms & old.terms and re.search("先|一律|以后|改", line.plain))
        if old.author != line.author and proposing and (endorsing or ruling) and not (known or old.idle or old.joking):
            return old
    return None


def _gist(clauses: Sequence[Clause], core: Sequence[Clause]) -> list[Clause]:
    """The clauses that say what was decided, without the reasons that lead up to it."""
    first = next((i for i, clause in enumerate(clauses) if clause in core), 0)
    rest = [clause for clause in clauses[first:] if not _FRAME.match(clause.plain)]
    lead_up = [c for c in clauses[:first] if c.terms and not _FRAME.match(c.plain) and not _PERSONAL.search(c.front)]
    if (
        rest
        and len(rest[0].terms) > 1
        and (rest[0] is not clauses[first] or re.match("[JRD]*[xg][xVg]", rest[0].shape))
    ):
        return rest
    about = [clause for clause in lead_up if re.match("关于|至于", clause.plain)]
    return (about or lead_up[-2:]) + rest


def _background(line: Line, book: Book) -> Line | None:
    """The message that says what a bare 就这么定 is about."""
    earlier = (old for old in book.before(line, 2, timedelta(hours=1)) if len(old.terms) > 1 and not old.idle)
    source = book.parent(line) or next(earlier, None)
    return None if any(book.citing(source, kind) for kind in (Kind.DECISION, Kind.TODO)) else source


def _with_source(text: str, source: Line, whole: bool) -> str:
    if whole or not text:
        proposal = re.sub(
            "我?(?:建议|提议|觉得|想)|要不要|要不|能不能|能否|可否|，?(?:可以吗|行吗|行不行|怎么样|吗)",
            "",
            wording.said(source),
        )
        return "，".join(filter(None, (proposal, text)))
    thing = phrases.thing_in(source, source.clauses)
    return f"{thing}：{text}" if thing else text


def _earlier(terms: frozenset[str], line: Line, book: Book) -> Item | None:
    """The standing decision on the same subject. A new date replaces a decision that has a date."""
    changing = line.has(cues.CHANGING) or line.has(cues.CALLING_OFF)
    revoking = line.has(cues.REVOKING) or (line.has(cues.CHANGING) and line.has(cues.CALLING_OFF))
    dated = any(clause.times for clause in line.clauses)
    rivals = []
    for match in book.search(Kind.DECISION, terms, line.time)[:8]:
        own = book.parser.terms(match.item.text)
        common = len(own & terms)
        enough = 1 if revoking else 2 if changing else max(2, 0.6 * min(len(own), len(terms)))
        if match.item.status is Status.OPEN and common >= enough and not differ(own, terms):
            rivals.append((common + 0.5 * (dated == bool(find_times(match.item.text, line.time))), match.item))
    return max(rivals, key=lambda rival: rival[0])[1] if rivals else None


def _restates(text: str, earlier: Item, book: Book) -> bool:
    figures = re.compile(r"\d+|[周期][一二三四五六日天]|不|取消")
    terms = book.parser.terms(text)
    fresh = terms - book.parser.terms(earlier.text)
    return set(figures.findall(text)) <= set(figures.findall(earlier.text)) and len(fresh) <= len(terms) / 3
