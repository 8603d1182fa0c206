"""Answering without a model: choosing the item and the few messages that say it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from rules.duplicates import same
from rules.ledger import Item, Kind, Status
from rules.messages import in_order
from rules.query import words
from rules.query.question import Question
from rules.query.ranking import GOING_ON, Hit, ItemHit, Pool, Ranking, describe

ENOUGH = 0.55
"""The share of the subject that a message must have, in context, to be taken for an answer."""
ENOUGH_TO_DRAFT = 0.4
NEAR = 0.4
MAX_QUOTES = 3
MAX_STORY = 10
_MUST_GIVE = frozenset({"phone", "link", "time", "code", "money", "amount", "name"})


@dataclass(frozen=True)
class Choice:
    quotes: Sequence[Hit] = ()
    """The one that answers best comes first."""
    todos: Sequence[Item] = ()
    conflict: Item | None = None
    """Still open."""
    revised: Hit | None = None
    """What the first quotation corrected."""
    unanswered: Hit | None = None
    """With no answer: somebody who asked the same."""
    nearest: Hit | None = None
    """With no answer: what came closest."""

    @property
    def found(self) -> bool:
        return bool(self.quotes or self.todos)


def choose_fact(ranking: Ranking, pool: Pool) -> Choice:
    """The message that states a fact. A correction outranks what it corrected."""
    must_give = ranking.question.want in _MUST_GIVE
    fitting = [hit for hit in ranking.hits if _informs(hit, ranking) and (hit.gives or not must_give)]
    fitting.sort(key=lambda hit: _worth(hit, pool), reverse=True)
    fitting = [hit for hit in fitting if hit.share >= ENOUGH]
    if not fitting:
        return nothing(ranking)
    best = fitting[0]
    close = _distinct(hit for hit in fitting if _worth(hit, pool) >= 0.8 * _worth(best, pool))
    later = [hit for hit in fitting if in_order(hit.message) > in_order(best.message) and hit.share >= 0.7 * best.share]
    revision = max((hit for hit in later if _revises(hit, pool)), key=_when, default=None)
    if revision:
        return Choice([revision], conflict=_conflict([revision], pool), revised=best)
    if _revises(best, pool):
        close = [hit for hit in close if _when(hit) >= _when(best)]
    return Choice(close[:MAX_QUOTES], conflict=_conflict([best], pool))


def choose_state(ranking: Ranking, pool: Pool) -> Choice:
    """How a matter stands: its todo, and the latest word on it."""
    top = max([0, *(hit.share for hit in ranking.hits), *(found.share for found in ranking.items)])
    least = max(ENOUGH, 0.75 * top)
    todos = _todos([found for found in ranking.items if found.share >= least])
    cited = {seq for item in todos for seq in item.evidence}
    telling = [hit for hit in ranking.hits if not hit.idle and (hit.share >= least or hit.seq in cited)]
    telling = [hit for hit in telling if not hit.asks or hit.seq in cited or _states_too(hit)]
    if not telling and not todos:
        return nothing(ranking)
    telling.sort(key=_when, reverse=True)
    age = {hit.seq: place for place, hit in enumerate(telling)}
    telling.sort(key=lambda hit: _worth(hit, pool) + 0.45 * 0.65 ** age[hit.seq], reverse=True)
    quotes = sorted(_distinct(telling)[:MAX_QUOTES], key=_when, reverse=True)
    disputed = [found.item for found in ranking.items if found.share >= least and _is_dispute(found.item)]
    return Choice(quotes, todos, next(iter(disputed), None) or _conflict(quotes, pool))


def choose_material(ranking: Ranking, pool: Pool) -> Choice:
    """What the group said that a draft or an opinion would rest on."""
    useful = [hit for hit in ranking.hits if not hit.idle and not hit.asks and hit.share >= ENOUGH_TO_DRAFT]
    useful.sort(key=lambda hit: _worth(hit, pool), reverse=True)
    return Choice(_distinct(useful)[:MAX_QUOTES]) if useful else nothing(ranking)


def choose_story(ranking: Ranking, pool: Pool) -> list[Hit]:
    """The main messages on a subject, in time order."""
    if not ranking.hits or ranking.hits[0].share < ENOUGH:
        return []
    told = [hit for hit in ranking.hits if not hit.idle and hit.share >= 0.45 * ranking.hits[0].share]
    told.sort(key=lambda hit: _worth(hit, pool) + 0.2 * (hit.seq in pool.citing), reverse=True)
    return sorted(_distinct(told)[:MAX_STORY], key=_when)


def narrowed(own: Ranking, subject: Ranking, pool: Pool, anchors: Iterable[int], items: Sequence[Item]) -> Ranking:
    """A follow-up's ranking, kept to the subject before it and to the messages and items of that answer."""
    about = {hit.seq: hit.share for hit in subject.hits}
    for seq in {*anchors, *(seq for item in items for seq in item.evidence)} & pool.messages.keys():
        about[seq] = 1.0
        for other in [*(message.seq for message in pool.after(seq, 2)), *pool.replies.get(seq, ())]:
            about[other] = max(about.get(other, 0), GOING_ON - 0.2)
    question = own.question
    if not question.subjectless:
        hits = [replace(hit, share=hit.share * (0.7 + 0.3 * about.get(hit.seq, 0))) for hit in own.hits]
        return Ranking(question, sorted(hits, key=lambda hit: hit.share, reverse=True), own.items)
    # An attribute is often not named by the message that gives it, so its words only break ties.
    named = {hit.seq: hit.own for hit in own.hits}
    needed = 0.5 if question.want in (None, "code") and question.terms else 0.2
    hits = [
        describe(question, pool, seq, share * (1 - needed + needed * named.get(seq, 0))) for seq, share in about.items()
    ]
    known = [ItemHit(item, 1.0, 1.0) for item in items] or subject.items
    return Ranking(question, sorted(hits, key=lambda hit: hit.share, reverse=True), known)


def of_item(question: Question, pool: Pool, item: Item) -> Ranking:
    """The ranking for a question that names its todo by number."""
    hits = [describe(question, pool, seq, 1.0) for seq in item.evidence if seq in pool.messages]
    return Ranking(question, hits, [ItemHit(item, 1.0, 1.0)])


def _worth(hit: Hit, pool: Pool) -> float:
    text = pool.texts[hit.seq]
    settles = words.SETTLING.search(text) or words.REVISING.search(text)
    worth = hit.share + 0.15 * hit.own + 0.08 * bool(settles)
    return worth * (1 if hit.gives else 0.75) * (0.75 if hit.asks else 1) * (0.85 if len(text) < 6 else 1)


def _informs(hit: Hit, ranking: Ranking) -> bool:
    if hit.gives and ranking.question.want in ("phone", "link", "code"):
        return True
    return not hit.idle and (not hit.asks or _states_too(hit))


def _states_too(hit: Hit) -> bool:
    """A long message can report one thing and ask another."""
    return len(hit.message.text) >= 28 and len(hit.message.text.replace("，", " ").split()) >= 3


def _revises(hit: Hit, pool: Pool) -> bool:
    return not hit.asks and words.REVISING.search(pool.texts[hit.seq]) is not None


def _todos(found: Sequence[ItemHit]) -> list[Item]:
    """The todo that matches best, with one more if it is as good and still open."""
    todos = [hit for hit in found if hit.item.kind is Kind.TODO and hit.own >= 0.3]
    rivals = [hit for hit in todos[1:] if hit.item.status is Status.OPEN and hit.own >= 0.9 * todos[0].own]
    return [hit.item for hit in (*todos[:1], *rivals[:1])]


def _is_dispute(item: Item) -> bool:
    return item.kind is Kind.CONFLICT and item.status is Status.OPEN


def _conflict(hits: Sequence[Hit], pool: Pool) -> Item | None:
    return next((item for hit in hits for item in pool.citing.get(hit.seq, ()) if _is_dispute(item)), None)


def nothing(ranking: Ranking) -> Choice:
    asked = next((hit for hit in ranking.hits if hit.asks and hit.own >= 0.7), None)
    near = next((hit for hit in ranking.hits if not hit.idle and not hit.asks and hit.own >= NEAR), None)
    return Choice(unanswered=asked, nearest=None if asked else near)


def _distinct(hits: Iterable[Hit]) -> list[Hit]:
    kept: list[Hit] = []
    for hit in hits:
        if len(kept) < MAX_STORY and not any(same(hit.message.text, other.message.text) for other in kept):
            kept.append(hit)
    return kept


def _when(hit: Hit) -> tuple[datetime, int]:
    return in_order(hit.message)
