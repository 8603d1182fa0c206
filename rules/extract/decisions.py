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
_PERSONAL = re.compile("I(?!K)")


def hear_decision(line: Line, book: Book, spent: set[Clause]) -> None:
    if (
        line.joking
        or (line.has(chatter.LEISURE) and line.idle)
        or line.file
        or line.has(chatter.FORWARDED)
        or line.has(cues.SUPPOSING)
    ):
        return
    stated = [clause for clause in line.clauses if not clause.asks]
    if len(stated) < len(line.clauses) and line.clauses[-1].asks:
        return
    core = [clause for clause in stated if _decides(clause, clause in spent, line, book)]
    proposal = _approved(line, book)
    if not core and not proposal:
        return
    sentences = {clause.sentence for clause in core} or {clause.sentence for clause in stated}
    clauses = _gist([c for c in stated if c.sentence in sentences and (c in core or c not in spent)], core)
    text = re.sub(
        "(?<![自])我(?![们校司方院厂店行局国市区部])",
        book.roster.name(line.author) or "我",
        wording.said(line, clauses),
    )
    terms = frozenset().union(*(clause.terms for clause in clauses))
    bare = not terms or bool(
        re.search("^(?:那|行，)?就?[按用照选定]?[这那][个样么一]|，就[按用照]这.{0,3}$", text) and len(terms) < 4
    )
    source = proposal or (_background(line, book) if bare else None)
    if bare and not source:
        return
    if source and bare:
        text, terms = (
            _with_source(text, source, whole=source is proposal or source.author == line.author),
            terms | source.terms,
        )
    elif source and not terms & source.terms and (thing := phrases.thing_in(source, source.clauses)):
        text, terms = f"{thing}：{text}", terms | book.parser.terms(thing)
    if not terms:
        return
    earlier = _earlier(terms, line, book)
    if earlier and _restates(text, earlier, book):
        book.record(earlier, Action.NOTED, line)
        return
    if earlier:
        book.record(earlier, Action.OVERTURNED, line)
    book.create(Kind.DECISION, re.sub("^那?就(?=[定用按走选])", "", text), line, [source.seq] if source else [])


def _decides(clause: Clause, spent: bool, line: Line, book: Book) -> bool:
    text = clause.plain
    if cues.PROPOSING.search(text) or cues.HEARSAY.search(text) or cues.REPORTED.search(text):
        return False
    if (
        re.search(
            "[没未不待再]有?(?:最终)?(?:决定|确定|敲定|拍板|定)|[等请].{0,8}(?:决定|确定|定)|(?:确定|决定|敲定)一?下",
            text,
        )
        or "O" in clause.front
    ):
        return False
    if cues.DECIDING.search(text):
        return (not spent or "决定" in text) and not (
            re.search("就[按用走选以]", text) and book.citing(line, Kind.TODO)
        )
    if cues.CALLING_OFF.search(text) and (_earlier(clause.terms, line, book) or _rules_on_question(clause, line, book)):
        return True
    if re.search("取消|暂停|叫停", text) and len(clause.terms) > 3 and not clause.negated and "B" not in clause.shape:
        return True
    if spent or _PERSONAL.search(clause.front) or _about_todo(clause, line, book):
        return False
    if cues.POLICY.search(text) and "的" not in text[-1:]:
        return len(line.terms) > 2 and "E" not in clause.shape
    if cues.CHANGING.search(text):
        told = line.clauses[0].shape.startswith("N")  # to one person, it is an instruction
        return not told and "H" not in clause.shape and not text.endswith("了") and "M" not in clause.front
    return bool(clause.terms and re.match("R?[xVg]+D*X", clause.shape) and re.search("不再?[做搞办投].?了$", text))


def _rules_on_question(clause: Clause, line: Line, book: Book) -> bool:
    """Whether 不做了 answers a 要不要 that was just asked."""
    earlier = [parent] if (parent := book.parent(line)) else book.before(line, 2, timedelta(hours=2))
    return any(
        old.has(cues.PROPOSING) and len(old.terms & clause.terms) > 1 and old.author != line.author for old in earlier
    )


def _about_todo(clause: Clause, line: Line, book: Book) -> bool:
    """Whether the clause only repeats the news of a todo that this line gave."""
    return any(not clause.terms or clause.terms & book.parser.terms(item.text) for item in book.citing(line, Kind.TODO))


def _approved(line: Line, book: Book) -> Line | None:
    """The proposal that this line grants or turns down."""
    if not (line.agrees or line.has(cues.ENDORSING) or cues.DENYING.match(line.bare)) or book.citing(line, Kind.TODO):
        return None
    earlier = [parent] if (parent := book.parent(line)) else book.before(line, 1, timedelta(hours=1))
    for old in earlier:
        if (
            old.author == line.author
            or old.idle
            or old.joking
            or book.citing(old, Kind.TODO)
            or book.citing(old, Kind.DECISION)
        ):
            continue
        formal = cues.ENDORSING.match(line.bare)
        if (old.has(cues.PROPOSING) or old.has(cues.POLICY)) and (
            formal or (line.terms & old.terms and re.search("先|一律|以后|改", line.plain)) or "就" in line.plain
        ):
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
