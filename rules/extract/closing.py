"""Weighs the signs that a message closes a todo, as a second opinion where the rules have left it open.

The weights are those of a logistic regression. `python -m tests.training.closing` fits them.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cache
from importlib.resources import files
from math import inf

from rules.extract.book import Match
from rules.extract.clauses import Clause, is_content
from rules.extract.figures import DAY, HOUR
from rules.extract.lazy import lazy
from rules.extract.listener import Listener
from rules.extract.outcomes import is_first_step, names_a_part
from rules.extract.words import cues, verbs
from rules.ledger import Action, Item, Kind, Status
from rules.script import plain

WEIGHTS = files("rules.extract") / "closing_weights.txt"
SURE = 1.1
"""In log odds: three to one."""
_REPORTING = {"finished": cues.FINISHED, "result": cues.RESULT, "presenting": cues.PRESENTING}
_HINDERING = {
    "unfinished": cues.UNFINISHED,
    "unable": cues.UNABLE,
    "snag": cues.SNAG,
    "not yet": cues.NOT_YET,
    "pending": cues.PENDING,
    "draft": cues.DRAFT,
    "supposing": cues.SUPPOSING,
    "futile": cues.FUTILE,
    "moving": cues.MOVING,
    "calling off": cues.CALLING_OFF,
}
_CUES = {
    **_REPORTING,
    **_HINDERING,
    "approving": cues.APPROVING,
    "thanking": cues.THANKING,
    "hearsay": cues.HEARSAY,
    "trouble": cues.TROUBLE,
    "instead": cues.INSTEAD,
    "starting": cues.STARTING_ON,
}
_BUTS = {*_HINDERING, "asks", "ahead", "under way"}
_HINTS = {"replies", "nudged", "in focus", "over 0 terms", "over 1 characters"}
_BARRING = {"another name", "fits a closed one", "unfinished", "promises word", "there prepares", "there first step"}
"""The chats hold too few of these for a weight to outdo all the rest, as it should."""
_CLAUSES = 12


@cache
def weights() -> dict[str, float]:
    rows = (row.split("\t") for row in WEIGHTS.read_text(encoding="utf-8").splitlines())
    return {sign: float(weight) for sign, weight in rows}


def weigh(signs: set[str], known: Mapping[str, float]) -> float:
    return sum(known.get(sign, 0) for sign in sorted(signs)) if signs.isdisjoint(_BARRING) else -inf


class Closing(Listener):
    def hear(self) -> None:
        """Closes the likeliest todo, if the signs leave little doubt and the rules made nothing of the line."""
        line, book = self.line, self.book
        if book.citing(line, Kind.TODO) or line.asks or line.joking:
            return
        weighed = ((weigh(signs, weights()), item) for item, signs in self.candidates())
        weight, item = max(weighed, key=lambda pair: pair[0], default=(0, None))
        if item and weight > SURE:
            book.record(item, Action.DONE, line, doubtful=line.has(cues.HEARSAY))

    def candidates(self) -> Iterator[tuple[Item, set[str]]]:
        """The open todos that a report may be about, with the signs of each. One report ends no call to everybody."""
        line = self.line
        if not (line.file or line.link or any(c.past for c in self._clauses) or line.has(*_REPORTING.values())):
            return
        near = {item.key: item for item in (*(m.item for m in self._found[:2]), *self.focus[:3], *self._mine[-4:])}
        for item in near.values():
            if item.status is Status.OPEN and item.owner is not None and (ties := set(self._ties(item))) & _HINTS:
                yield item, self._signs(item, ties)

    @lazy
    def _clauses(self) -> Sequence[Clause]:
        return self.line.clauses[:_CLAUSES]

    @lazy
    def _alike(self) -> list[Match]:
        return self.book.search(Kind.TODO, self.line.terms, self.line.time)

    @lazy
    def _found(self) -> list[Match]:
        return [match for match in self._alike if match.item.status is Status.OPEN]

    @lazy
    def _mine(self) -> list[Item]:
        return self.book.owned(self.line.author, self.line.time)

    @lazy
    def _characters(self) -> set[str]:
        return {char for word in self.line.words if is_content(word) for char in word.plain if not char.isascii()}

    @lazy
    def _manner(self) -> set[str]:
        """How the line reads, whichever todo it is about."""
        line = self.line
        found = {
            "file": line.file,
            "link": line.link,
            "agrees": line.agrees,
            "ticked": cues.TICKED.search(line.message.text),
            "amount": any(figure.unit not in (DAY, HOUR) for figure in line.figures),
            "promises word": any(cues.THEN.match(c.plain) and not c.past for c in self._clauses[1:]),
            "no terms": not line.terms,
            "long": len(line.terms) > 12,
        } | {name: line.has(cue) for name, cue in _CUES.items()}
        return {name for name, holds in found.items() if holds} | _of_grammar(self._clauses)

    def _signs(self, item: Item, ties: set[str]) -> set[str]:
        author = self.line.author
        role = "owner" if item.owner == author else "giver" if item.created.by == author else "other"
        tie = "named" if {"best match", "over 0 terms"} <= ties else "hinted"
        tone = "with a but" if self._manner & _BUTS else "outright"
        signs = {"bias", role, tone, f"{role}, {tie}", f"{tie}, {tone}", f"{role}, {tone}", f"{role}, {tie}, {tone}"}
        signs |= {form for sign in ties | self._manner for form in (sign, f"{role}: {sign}")}
        return {*signs, *self._timing(item), *self._of_wording(item)}

    def _ties(self, item: Item) -> Iterator[str]:
        """What connects the line with this todo, and what with another."""
        line, own = self.line, self._wording(item)
        shared, characters = len(own & line.terms), len(self._characters.intersection("".join(own)))
        match = next((m for m in self._found if m.item.key == item.key), Match(item, 0, 0))
        parent = self.book.parent(line)
        found = {
            "half its terms": own and 2 * shared >= len(own),
            "its background": match.shared > shared,
            "best match": self._found and match.score >= self._found[0].score,
            "another name": shared and self.book.is_other(item, line.nouns),
            "in focus": item in self.focus,
            "only todo": item.owner == line.author and len(self._mine) == 1,
            "names the owner": item.owner in line.named,
            "names the giver": item.owner == line.author and item.created.by in line.named,
        }
        yield from (name for name, holds in found.items() if holds)
        yield from (f"over {count} terms" for count in (0, 1, 3) if shared > count)
        yield from (f"over {count} characters" for count in (0, 1, 3) if characters > count)
        if self._alike and self._alike[0].score > 1.3 * match.score:
            yield "fits another" if self._alike[0].item.status is Status.OPEN else "fits a closed one"
        if parent:
            yield "replies" if self.book.cites(item, parent) else "replies to another"
        for old in self.book.answered_by(line, 1, timedelta(hours=2)):
            about = self.book.cites(item, old) or not own.isdisjoint(old.terms)
            if old.author != line.author and (old.asks or old.has(cues.NUDGING)):
                yield "nudged" if about else "after another question"
            elif about:
                yield "follows the owner" if old.author == item.owner else "follows a mention"

    def _timing(self, item: Item) -> Iterator[str]:
        now = self.line.time
        yield from (f"under {n} hours old" for n in (0.25, 2, 20) if now - item.created.time < timedelta(hours=n))
        if item.due and item.due.day:
            left = (item.due.day - now.date()).days
            yield "overdue" if left < 0 else "due today" if left == 0 else "due soon" if left < 4 else "due later"

    def _of_wording(self, item: Item) -> Iterator[str]:
        """The line's verbs and function words, and how the clause that is nearest to the task reads."""
        clauses, own, task = self._clauses, self._wording(item), plain(item.text)
        if not clauses:
            return
        for said in clauses:
            yield from (f"word {word.plain}" for word in said.words if word.tag not in "NTx|")
            if said.verb and said.verb not in verbs.LIGHT and said.verb[0] in task:
                yield "its verb, " + ("past" if said.past else "ahead" if said.prospective else "bare")
        clause = max(clauses, key=lambda c: (len(c.terms & own), len(set(task) & set(c.plain))))
        found = {
            "prepares": clause.verb in verbs.PREPARING | verbs.DIAGNOSING and clause.verb not in task,
            "delivers": clause.verb in verbs.DELIVERING,
            "first step": is_first_step(clause, clauses[clauses.index(clause) + 1 :], item),
            "a part": any(names_a_part(clause, item, cue) for cue in (cues.FINISHED, cues.RESULT)),
        } | {name: _CUES[name].search(clause.plain) for name in self._manner & _CUES.keys()}
        yield from (f"there {name}" for name in (*filter(found.get, found), *_of_grammar([clause])))


def _of_grammar(clauses: Sequence[Clause]) -> set[str]:
    found = {
        "past": any(c.past for c in clauses),
        "ends past": any(c.past for c in clauses[-1:]),
        "already": any("H" in c.shape for c in clauses),
        "ahead": any(c.prospective for c in clauses),
        "dated": any(c.deadline and not c.past for c in clauses),
        "under way": any(c.under_way for c in clauses),
        "negated": any(c.negated for c in clauses),
        "asks": any(c.asks for c in clauses),
    }
    return {name for name, holds in found.items() if holds}
