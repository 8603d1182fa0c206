"""Hears work questions, the same question asked again, and answers."""

import re
from datetime import timedelta
from math import inf

from rules.duplicates import same
from rules.extract import paraphrase, talk, wording
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.disputes import marks
from rules.extract.lines import Line
from rules.extract.paraphrase import ALIKE, core, gist, likeness, search_terms, wanted_by
from rules.extract.question_cues import BANTER, NO_QUESTION, OF_RULES, WITHOUT_PADDING
from rules.extract.words import chatter, cues, synonyms
from rules.ledger import Action, Item, Kind, Status
from rules.script import plain

_ANSWER_LENGTH = 120


def hear_question(line: Line, book: Book, spent: set[Clause]) -> bool:
    """True if the line asks a work question."""
    if cues.SAME_QUESTION.match(line.bare) and (item := _echoed(line, book)):
        book.record(item, Action.ASKED, line)
        return True
    asking = [clause for clause in paraphrase.asking(line) if clause not in spent]
    if not asking or not _is_work(line, asking, book):
        return False
    if item := _asked_before(line, book):
        book.record(item, Action.ASKED, line)
    else:
        book.create(Kind.QUESTION, _wording(line, asking), line)
    return True


def _echoed(line: Line, book: Book) -> Item | None:
    """The question that a 同问 joins, unless it goes on to ask about something else."""
    earlier = book.answered_by(line, 1, timedelta(hours=2))
    if paraphrase.asking(line):
        earlier = [old for old in earlier if not paraphrase.contrast(old, line)]
    return next((item for old in earlier for item in _asked_in(old, book)), None)


def _is_work(line: Line, asking: list[Clause], book: Book) -> bool:
    if line.joking or line.file or line.has(cues.RHETORICAL, chatter.FORWARDED) or len(line.plain) > 150:
        return False
    if book.citing(line, Kind.TODO) or book.citing(line, Kind.CONFLICT) or _is_passing(line, asking, book):
        return False
    said = [clause.plain for clause in asking]
    personal = all(BANTER.search(words) or (cues.PERSONAL.search(words) and not line.jargon) for words in said)
    if (line.idle or line.private or personal) and not line.has(OF_RULES):
        return False
    if all(map(NO_QUESTION.search, said)):
        return False
    if any(
        re.search("[NY].{0,8}[PQ]|Q.?P|[PQ].{0,3}Y", c.shape) and not cues.ASKING_FACT.search(c.plain) for c in asking
    ):
        return False  # a favour, asked politely
    wanted = wanted_by(line.plain) or line.has(cues.CHASING, OF_RULES)
    earnest = line.businesslike or line.has(cues.INQUIRY, cues.MONEY) or line.terms & synonyms.EVERYDAY
    chatty = book.bantering(line) or re.search("[我你]|呢$", line.plain)
    return len(gist(line)) >= (1 if wanted else 2 if earnest else 5 if chatty else 3)


def _is_passing(line: Line, asking: list[Clause], book: Book) -> bool:
    """Whether the question is of the moment: social, idle, self-answered, or part of the talk about a todo."""
    if line.has(cues.NEVER_MIND) or (line.has(chatter.SOCIAL) and not line.businesslike):
        return True
    if cues.HEARSAY.search(line.plain, 0, 8) or line.has(cues.POLLING):
        return True
    if all(len(c.plain.rstrip("?")) <= 3 and not (wanted_by(c.plain) or "啥" in c.plain) for c in asking):
        return True  # a tag, such as 是吗
    if all(line.plain.startswith("。", c.words[-1].end) for c in asking) and "请问" not in line.plain:
        return True  # somebody else's question, retold
    if all(cues.MUSING.search(clause.plain) for clause in asking) and not line.has(OF_RULES):
        return True
    earlier = book.answered_by(line, 1, timedelta(minutes=15))
    given = (item for old in earlier for item in book.citing(old, Kind.TODO, Action.CREATED, Action.REASSIGNED))
    return any(item.owner == line.author for item in given)


def _wording(line: Line, asking: list[Clause]) -> str:
    text = wording.said(line, core(line, asking))
    found = WITHOUT_PADDING.match(plain(text))
    return (text[found.start(1) : found.end(1)] if found else text).strip("呀啊哦呐，") + "？"


def _asked_before(line: Line, book: Book) -> Item | None:
    items = [match.item for match in book.search(Kind.QUESTION, search_terms(line), line.time)[:4]]
    likest = max(((_likeness(item, line, book), item.key, item) for item in items), default=None)
    return likest[2] if likest and likest[0] >= ALIKE else None


def _likeness(item: Item, line: Line, book: Book) -> float:
    askings = _askings(item, book)[:3]
    if any(old.terms == line.terms and same(old.message.text, line.message.text) for old in askings):
        return inf
    scores = [likeness(old, line, book) for old in askings]
    return max(scores) if scores and min(scores) >= 0 else -inf


def _askings(item: Item, book: Book) -> list[Line]:
    return _first_lines(item, book, Action.CREATED, Action.ASKED)


def _first_lines(item: Item, book: Book, *actions: Action) -> list[Line]:
    """The lines behind the item's first few steps of these actions. Later ones repeat them."""
    seqs = (seq for step in item.steps[:6] if step.action in actions for seq in step.evidence[:1])
    return list(filter(None, map(book.line, seqs)))


def _asked_in(line: Line, book: Book) -> list[Item]:
    return book.citing(line, Kind.QUESTION, Action.CREATED, Action.ASKED)


def hear_answer(line: Line, book: Book) -> bool:
    """True if the line answers a question."""
    for question in _unmasked(line, book):
        if len(question.asked) == 1:
            book.record(question, Action.WITHDRAWN, line)
    if line.joking or line.has(chatter.FORWARDED, cues.UNSURE) or (line.asks and line.clauses[0].asks):
        return False
    item = _question_for(line, book)
    if item is None:
        return False
    text = line.punctuated
    if len(item.steps) == 1 and (twin := _same_answer(line, item, book)) and (asking := book.line(item.asked[0])):
        book.record(item, Action.WITHDRAWN, line)
        item = book.record(twin, Action.ASKED, asking)
    book.record(item, Action.ANSWERED, line, text=text if line.link else wording.shorten(text, _ANSWER_LENGTH))
    return True


def _unmasked(line: Line, book: Book) -> list[Item]:
    """What the line shows to have been no question: a request that it takes on or grants, a protest, or a joke."""
    made = [item for kind in (Kind.TODO, Kind.DECISION) for item in book.citing(line, kind, Action.CREATED)]
    sources = filter(None, (book.line(seq) for item in made for seq in item.created.evidence))
    asking = [old for old in sources if old.has(cues.PROPOSING) or any(re.search("[QW]", c.shape) for c in old.clauses)]
    disputes = book.citing(line, Kind.CONFLICT, Action.CREATED)
    asking += filter(None, (book.line(seq) for item in disputes for seq in item.created.evidence))
    if line.joking and not line.businesslike:
        earlier = book.answered_by(line, 1, timedelta(minutes=30))
        asking += [old for old in earlier if not old.businesslike and (old.terms & line.terms or book.parent(line))]
    return list({item.key: item for old in asking for item in _asked_in(old, book)}.values())


def _same_answer(line: Line, item: Item, book: Book) -> Item | None:
    """An earlier question that got this very answer. It was the same question, in other words."""
    asking = book.line(item.asked[0])
    if asking is None:
        return None
    terms = line.facts | search_terms(asking)
    for other in (match.item for match in book.search(Kind.QUESTION, terms, line.time)[:8]):
        answers = _first_lines(other, book, Action.ANSWERED) if other.key != item.key else ()
        if agreement := max((_agreement(old, line, asking) for old in answers), default=0):
            alike = _likeness(other, asking, book)
            if alike >= 0 and alike + agreement >= ALIKE:
                return other
    return None


def _agreement(old: Line, line: Line, asking: Line) -> float:
    """How far two answers are the same, on the scale of `likeness`. Words that repeat the question show nothing."""
    known, facts = old.facts - asking.terms, line.facts - asking.terms
    common = known & facts
    if any("/" in term for term in common) or len(common) >= max(3, min(len(known), len(facts)) / 2):
        return ALIKE
    short, long = sorted((old.bare, line.bare), key=len)
    if len(short) > 2 and short in long and not cues.YES_OR_NO.match(short):
        return 1.6
    ours, theirs = marks(line) - marks(asking), marks(old) - marks(asking)
    if ours and theirs and not ours & theirs:
        return 0
    return min(1.6, 1.2 * bool(ours & theirs) + 0.6 * len(common))


def _question_for(line: Line, book: Book) -> Item | None:
    polar = cues.YES_OR_NO.match(line.bare) is not None
    if not (line.link or line.file or polar) and (line.idle or not line.words):
        return None
    if parent := book.parent(line):
        asked = _asked_in(parent, book)
        return asked[0] if asked and parent.author != line.author else None
    for distance, old in enumerate(book.before(line, 6, timedelta(hours=3))):
        for item in _asked_in(old, book):
            if old.author != line.author and _waiting(item) and _fits(line, old, distance, polar, book):
                return item
    if line.has(cues.DECIDING, cues.POLICY) or re.search("问过|问了|确认了|答复|回复", line.plain):
        matches = book.search(Kind.QUESTION, line.terms, line.time)
        return next((m.item for m in matches if m.item.status is Status.OPEN and m.shared >= 3), None)
    return None


def _waiting(item: Item) -> bool:
    return item.steps[-1].action is not Action.ANSWERED


def _fits(line: Line, question: Line, distance: int, polar: bool, book: Book) -> bool:
    """Whether a line without a reply mark answers a question that stands `distance` messages above it."""
    calling = line.clauses and line.clauses[0].shape.startswith("N") and question.author not in line.named
    if (calling or line.asks or book.citing(line, Kind.TODO)) and not (polar and distance == 0 and not line.agrees):
        return False
    wanted = wanted_by(question.plain)
    prompt = line.time - question.time <= timedelta(minutes=30)
    if talk.is_acknowledgement(line.message.text):
        return polar and not wanted and distance == 0 and prompt
    shared = len(line.terms & question.terms)
    if shared < 2 and (line.has(cues.NOTICE) or any(word.tag == "A" for word in line.words)):
        return False  # said to all, and not to the one who asked
    others = [old for old in book.before(line, 5, timedelta(minutes=30)) if old is not question]
    if any(len(line.terms & old.terms) > shared + polar for old in others):
        return False  # it goes on with another thread
    if line.author in question.named or question.author in line.named or shared >= 2:
        return True
    shaped = (
        (polar and not wanted)
        or ("time" in wanted and (line.has(cues.PERIOD) or any(clause.times for clause in line.clauses)))
        or ("amount" in wanted and bool(re.search(r"\d|[两三四五六七八九十百千万]", line.plain)))
        or ("person" in wanted and bool(line.named or re.search(r"\d{7}", line.plain)))
        or ("way" in wanted and (line.link or bool(line.file)))
    )
    quiet = distance == 0 and not any(
        question.time - old.time <= timedelta(minutes=6) and old.author != question.author for old in others
    )
    if (
        quiet
        and len(line.plain) <= 60
        and line.time - question.time <= timedelta(minutes=15)
        and not wanted & {"time", "amount"}
    ):
        return True
    return prompt and bool(shaped or shared)
