"""What speaks for quoting a message, and for there being an answer at all."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from math import log, log1p

from rules.ledger import Kind
from rules.messages import in_order
from rules.query import words
from rules.query.ranking import Hit, Ranking
from rules.query.weights import Signs

MAX_CANDIDATES = 20
SLIGHT = 0.5
"""A share of the subject that is one word of two."""
AT_ONCE = timedelta(minutes=90)
EXACT = frozenset({"phone", "link", "email", "code"})
"""Kinds of fact that count even in a question or in chatter."""
MUST_GIVE = EXACT | {"time", "money", "amount", "name"}
"""Kinds of fact that a message surely lacks if it does not look as if it had one."""

_REACTIONS = ("dated", "moved", "corrects", "objects", "gives", "recent")
_CLAUSE = re.compile(r"[^\s,。;!?]+")

Linked = Sequence[tuple[Hit, float]]


class Candidates:
    """The hits that could be quoted, in time order."""

    def __init__(self, ranking: Ranking, *, for_fact: bool) -> None:
        self._ranking, self._question = ranking, ranking.question
        self._must_give = for_fact and self._question.want in MUST_GIVE
        self._all = {hit.seq: hit for hit in ranking.hits}
        self._top_own = max([0.01, *(hit.own for hit in ranking.hits)])
        self._top_share = max([0.01, *(hit.share for hit in ranking.hits)])
        self.firmness = {hit.seq: hit.tie * hit.share / self._top_share for hit in ranking.hits}
        """By seq, from 0 to 1: how surely a hit is about the matter."""
        best = sorted(filter(self._is_usable, ranking.hits), key=lambda hit: self.firmness[hit.seq], reverse=True)
        if for_fact and any(self._has_unit(hit) and self.firmness[hit.seq] >= 0.6 for hit in best):
            best = [hit for hit in best if self._has_unit(hit) or revises(hit) or "objects" in hit.marks]
        self.hits = sorted(best[:MAX_CANDIDATES], key=lambda hit: in_order(hit.message))
        # How far each counts as a word on the matter.
        self._weights = [
            self.firmness[hit.seq] ** 2 * (0.3 if hit.asks else 1) * (1 if hit.gives else 0.3) for hit in self.hits
        ]
        least = 0.8 * _most(found.own for found in ranking.items)
        self._in_best = {seq for found in ranking.items if found.own >= least for seq in found.item.evidence}
        self._cited: dict[int, dict[str, float]] = {}
        for found in reversed(ranking.items):
            for seq in found.item.evidence:
                self._cited.setdefault(seq, {})[f"in a {found.item.kind}"] = (found.share + found.own) / 2

    def signs(self, place: int) -> Signs:
        """For quoting the hit at this place."""
        hit, firm = self.hits[place], self.firmness
        earlier, later = self._linked(hit)
        kinds = self._kinds(place)
        at_once = _most(link * firm[other.seq] for other, link in earlier if is_near(other, hit))
        stated = _most(link * firm[other.seq] for other, link in earlier if other.gives and not other.asks)
        return {
            **{name: firm[hit.seq] ** 0.5 * value for name, value in kinds.items()},
            **self._cited.get(hit.seq, {}),
            "own": hit.own,
            "own, against the best": hit.own / self._top_own,
            "own, following up": hit.own * self._ranking.follows,
            "head": hit.head,
            "swaps a word": hit.swaps and hit.own < self._top_own,
            "goes on from a swap": _most(link for other, link in earlier if other.swaps and is_near(other, hit)),
            "in a lesser item": hit.seq in self._cited and hit.seq not in self._in_best,
            "share": hit.share,
            "share, against the best": hit.share / self._top_share,
            "tie": hit.tie,
            "hardly tied": -log(max(firm[hit.seq], 0.02)),
            "goes on": _most(link * firm[other.seq] for other, link in earlier),
            "support": log1p(sum(link * firm[other.seq] for other, link in (*earlier, *later))),
            "by a party": _most(firm[other.seq] for other in self.hits if _is_party(hit.message.author, other, hit)),
            "reports when asked": _most(link * firm[other.seq] for other, link in earlier if _prompts(other, hit)),
            "at once": at_once,
            **{f"at once {name}": at_once * kinds.get(name, 0) for name in _REACTIONS},
            "answers": _most(link * other.own for other, link in earlier if other.asks) * (not hit.asks),
            "corrects a fact": stated * revises(hit),
            "disputes a fact": stated * (hit.gives and "objects" in hit.marks),
            "is corrected": _most(link for other, link in later if revises(other)),
        }

    def certainty(self, chances: Sequence[float]) -> Signs:
        """For whether the chat holds an answer, given each hit's chance of being worth quoting."""
        question, best = self._question, self.hits[chances.index(max(chances))]
        return {
            **self._ranking.coverage,
            "best chance": max(chances),
            "all chances": log1p(sum(chances)),
            "own": self._top_own,
            "share": self._top_share,
            "quoted own": best.own,
            "quoted share": best.share,
            "quoted asks": best.asks,
            "quoted lacks": not best.gives,
            "best worded asks": all(hit.asks for hit in self._ranking.hits if hit.own >= 0.8 * self._top_own),
            "item": _most(found.own for found in self._ranking.items if found.item.kind is not Kind.QUESTION),
            "exact": question.want in EXACT,
            "name": question.want in ("name", "person"),
            "reason": question.want == "reason" and self._top_share < 0.8,
            "follows": self._ranking.follows and question.subjectless,
        }

    def is_of_another_thing(self) -> bool:
        """Whether the best that there is belongs to something else: A's venue or account, where B's was asked."""
        ranking = self._ranking
        lacking = 0 if ranking.follows else ranking.coverage.get("lacks the first noun", 0)
        if lacking and self._top_share < SLIGHT:
            return True
        return lacking == 1 and self._question.want in EXACT and ranking.hits[0].swaps

    def is_neighbour(self, hit: Hit) -> bool:
        """Whether it seems to be about another thing of the same kind."""
        return hit.swaps and hit.own < self._top_own and hit.seq not in self._in_best

    def _kinds(self, place: int) -> Signs:
        hit, question = self.hits[place], self._question
        after, before = sum(self._weights[place + 1 :]), sum(self._weights[:place])
        gives = hit.gives and question.want in words.GIVES
        return {
            **dict.fromkeys(hit.marks, 1.0),
            "gives": gives,
            "lacks": not hit.gives,
            "gives beside the subject": gives and self._gives_beside(hit),
            "has the unit": self._has_unit(hit),
            "latest": max(0, 1 - after),
            "recent": 0.6**after,
            "first": max(0, 1 - before),
            "settles what was asked": question.decided and not hit.marks.isdisjoint({"settles", "moved", "dropped"}),
            "names who": question.want == "person" and not hit.marks.isdisjoint({"handed", "addresses"}),
        }

    def _linked(self, hit: Hit) -> tuple[Linked, Linked]:
        """The earlier and the later hits that it is linked with."""
        links, now = self._ranking.links.get(hit.seq, {}), in_order(hit.message)
        found = [(self._all[seq], link) for seq, link in links.items() if seq in self._all]
        return (
            [pair for pair in found if in_order(pair[0].message) < now],
            [pair for pair in found if in_order(pair[0].message) > now],
        )

    def _is_usable(self, hit: Hit) -> bool:
        if self._must_give and (not hit.gives or self._question.want in EXACT):
            return hit.gives
        return "agrees" not in hit.marks and (hit.own > 0.3 or not hit.idle)

    def _has_unit(self, hit: Hit) -> bool:
        unit = self._question.unit
        return unit is not None and unit.search(hit.text) is not None

    def _gives_beside(self, hit: Hit) -> bool:
        needles = self._question.needles
        clauses = _CLAUSE.findall(hit.text[:400])
        return any(self._question.is_given(clause) and any(word in clause for word in needles) for clause in clauses)


def is_near(earlier: Hit, later: Hit) -> bool:
    return later.message.reply_to == earlier.seq or later.message.time - earlier.message.time <= AT_ONCE


def _is_party(member: int, other: Hit, hit: Hit) -> bool:
    """Whether another message shows the member to be doing the work."""
    takes = other.message.author == member and not other.marks.isdisjoint({"own", "pending", "done"})
    return other is not hit and (takes or member in other.traits.named)


def _prompts(earlier: Hit, later: Hit) -> bool:
    return "nudges" in earlier.marks and earlier.message.author != later.message.author and is_near(earlier, later)


def revises(hit: Hit) -> bool:
    return hit.gives and not hit.asks and not hit.marks.isdisjoint({"corrects", "moved", "dropped"})


def _most(values: Iterable[float]) -> float:
    return max(values, default=0.0)
