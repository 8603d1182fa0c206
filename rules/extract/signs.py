"""Weighs the signs that a passage settles something: its wording, who says it, and what it answers.

The weights are those of a logistic regression. `python -m tests.training.decisions` fits them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cache
from importlib.resources import files
from itertools import groupby, pairwise
from math import inf

from rules.extract.authority import has_a_say, is_chief
from rules.extract.book import Book
from rules.extract.clauses import Clause
from rules.extract.decision_cues import AGAINST, FOR, RULING
from rules.extract.figures import DAY, HOUR
from rules.extract.lines import Line
from rules.extract.words import chatter, cues
from rules.ledger import Action, Kind

WEIGHTS = files("rules.extract") / "decision_weights.txt"
_HEDGES = {"proposes", "doubts", "supposes", "defers", "outsider"}
"""No cue for a decision counts in a clause that has one of these."""
_FIRM = {"over 0 cues", "outright", "ruling"}
"""These get a further weight where no sign opposes them."""
_AMID_WORK = {"reports work", "moves work", "after work, with a say", "after work, without a say"}
_OPPOSING = {*(f"cue {name}" for name in AGAINST), *_AMID_WORK, "only work", "to somebody", "of oneself", "small talk"}
_OPPOSING |= {"notice", "after a question of fact, without a say", "after a question, without a say"}
_CERTAIN = {"unopposed, outright, with a say", "unopposed, outright, without a say", "unopposed, ruling, with a say"}
_NEEDED = {"over 0 cues", "outright", "echoes, with a say"}
"""Rank alone makes no remark a decision. It needs a cue, or must pick up the words that it answers."""
_SHORT_CLAUSE = 12
_WHOLE = 80
"""In characters. A longer message is weighed sentence by sentence."""
_OUTRIGHT = re.compile(
    "|".join(FOR[name].pattern for name in ("declares", "fixes", "closes", "henceforth", "all", "conferred", "tallies"))
)
"""Without one of these, the words of somebody who has no say are not weighed."""
_ANY_CUE = re.compile("|".join(cue.pattern for cue in (*FOR.values(), cues.DECIDING, cues.POLICY)))
_ANYBODY = re.compile("(?:谁|哪个|啥|什么|(.)不\\1).{0,6}[都也就谁]")
"""A question word that asks nothing, as in a rule: 谁说情也没用, 哪个店都一样."""
_PERSONAL = re.compile("I(?!K)")


@cache
def weights() -> dict[str, float]:
    rows = (row.split("\t") for row in WEIGHTS.read_text(encoding="utf-8").splitlines())
    return {sign: float(weight) for sign, weight in rows}


def weigh(signs: set[str], known: Mapping[str, float]) -> float:
    """Above zero, the signs speak for a decision. One that is stated outright counts whatever the weights say."""
    granting_time = {"cue deadline", "dated"} <= signs and signs & {*_AMID_WORK, "after a plea, with a say"}
    if signs.isdisjoint(_NEEDED) or (granting_time and "outright" not in signs):
        return -inf
    return sum(known.get(sign, 0) for sign in sorted(signs)) if signs.isdisjoint(_CERTAIN) else inf


def passages(line: Line, book: Book) -> list[list[Clause]]:
    """The runs of clauses that could each be one decision."""
    if not line.clauses or line.joking or line.file or not (has_a_say(line, book) or line.has(_OUTRIGHT)):
        return []
    if line.has(chatter.FORWARDED) or (line.asks and line.has(cues.ASKING_LEAVE)):
        return []
    if book.citing(line, Kind.CONFLICT, Action.CREATED, Action.NOTED):
        return []
    if len(line.plain) <= _WHOLE and not line.clauses[-1].listed:
        runs = [_before_orders(line.clauses)]
    else:
        runs = [list(run) for _, run in groupby(line.clauses[:40], key=lambda clause: clause.sentence)]
    return [[clause for clause in run if not _asks(clause)] for run in runs if not _asks(run[-1])]


def _before_orders(clauses: Sequence[Clause]) -> list[Clause]:
    """A decision is often followed at once by the work that it makes for somebody, whose name opens the clause."""
    order = next((i for i, clause in enumerate(clauses) if i and clause.shape.startswith("N")), len(clauses))
    return list(clauses[:order] if any(clause.terms for clause in clauses[:order]) else clauses)


def _asks(clause: Clause) -> bool:
    return clause.asks and not (_ANYBODY.search(clause.plain) and not clause.plain.endswith((*"?吗呢么",)))


def of_passage(
    passage: Sequence[Clause], line: Line, spent: set[Clause], proposal: Line | None, book: Book
) -> set[str]:
    """The passage's signs. It has none unless its words settle something, or pick up the last speaker's."""
    talk = {*_of_talk(line, book), *(["after a proposal"] if proposal else [])}
    speaker = "with a say" if has_a_say(line, book) else "without a say"
    signs = {f"{sign}, {speaker}" for sign in talk}
    if signs.isdisjoint(_NEEDED) and not any(_ANY_CUE.search(clause.plain) for clause in passage):
        return set()
    signs |= _of_wording(passage) | _of_setting(line, passage, spent, book)
    if signs.isdisjoint(_OPPOSING):
        signs |= {f"unopposed, {sign}, {speaker}" for sign in signs & _FIRM}
    return signs


def _of_wording(passage: Sequence[Clause]) -> set[str]:
    said = [clause.plain for clause in passage]
    text = " ".join(said)
    against = {name for name, cue in AGAINST.items() if cue.search(text)}
    meant = " ".join(_unhedged(words, against & _HEDGES) for words in said)
    settling = {name for name, cue in FOR.items() if cue.search(meant)}
    terms = len({one for clause in passage for one in (*clause.terms, *clause.figures)})
    signs = {"bias", *(f"cue {name}" for name in against | settling)}
    signs |= {f"over {count} cues" for count in range(min(len(settling), 3))}
    signs |= {f"under {count} terms" for count in (1, 2, 4) if terms < count}
    if cues.DECIDING.search(meant) or cues.POLICY.search(meant):
        signs.add("outright")
    elif RULING.search(meant) and terms > 1:
        signs.add("ruling")
    for clause in passage:
        signs.update(_of_clause(clause))
    return signs


def _unhedged(words: str, hedges: set[str]) -> str:
    """A clause up to its first hedge. A short one is all in doubt, and a long one is several run together."""
    starts = [found.start() for name in hedges if (found := AGAINST[name].search(words))]
    return words if not starts else words[: min(starts)] if min(starts) > _SHORT_CLAUSE else ""


def _of_clause(clause: Clause) -> Iterator[str]:
    shape = re.sub("x+", "x", clause.shape)
    yield from (f"tags {a}{b}" for a, b in pairwise(f"^{shape}$"))
    yield from (f"word {word.plain}" for word in clause.words if word.tag not in "NTx|")
    if any(figure.unit not in (DAY, HOUR) for figure in clause.figures):
        yield "amount"
    if _PERSONAL.search(clause.front) and not FOR["declares"].search(clause.plain):
        yield "of oneself"
    if clause.shape.startswith("N") or "Y" in clause.shape:
        yield "to somebody"
    if "N" in clause.shape:
        yield "names somebody"
    if clause.deadline and not FOR["henceforth"].search(clause.plain):
        yield "due" if clause.deadline.deadline else "dated"


def _of_setting(line: Line, passage: Sequence[Clause], spent: set[Clause], book: Book) -> set[str]:
    """Who speaks, and what else the line does."""
    found = {
        "has a say": has_a_say(line, book),
        "chief": is_chief(line, book),
        "small talk": line.idle or line.private or book.bantering(line),
        "businesslike": line.businesslike,
        "agrees": line.agrees,
        "notice": line.has(cues.NOTICE),
        "listed": passage[0].listed,
        "only work": all(clause in spent or not clause.terms for clause in passage) and not spent.isdisjoint(passage),
        "gives work": not spent.isdisjoint(passage) and book.citing(line, Kind.TODO, Action.CREATED),
        "cancels work": book.citing(line, Kind.TODO, Action.CANCELLED),
        "moves work": book.citing(line, Kind.TODO, Action.DUE_MOVED, Action.REASSIGNED),
        "reports work": book.citing(line, Kind.TODO, Action.DONE, Action.NOTED),
    }
    return {name for name, holds in found.items() if holds}


def _of_talk(line: Line, book: Book) -> Iterator[str]:
    for old in book.answered_by(line, 1, timedelta(hours=1)):
        if old.author == line.author:
            continue
        if book.citing(old, Kind.TODO):
            yield "after work"
        if old.has(cues.UNABLE, cues.MOVING, chatter.PRIVATE):
            yield "after a plea"
        if old.asks:
            yield "after a question of fact" if old.has(cues.ASKING_FACT) else "after a question"
        elif any(figure.unit not in (DAY, HOUR) for figure in old.figures):
            yield "after an amount"
        if line.clauses[0].plain in old.plain and not line.agrees:
            yield "echoes"
