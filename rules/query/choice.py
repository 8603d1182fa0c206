"""Answering without a model: choosing the item and the few messages that say it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from rules.duplicates import same
from rules.ledger import Item, Kind, Status
from rules.messages import in_order
from rules.query import words
from rules.query.question import Question
from rules.query.ranking import GOING_ON, Hit, ItemHit, Pool, Ranking, describe
from rules.script import plain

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
    decided: bool = False
    """The first quotation is the decision that was asked about."""
    unanswered: Hit | None = None
    """With no answer: somebody who asked the same."""
    nearest: Hit | None = None
    """With no answer: what came closest."""

    @property
    def found(self) -> bool:
        return bool(self.quotes or self.todos)


def choose_fact(ranking: Ranking, pool: Pool) -> Choice:
    """The message that states a fact. A correction outranks what it corrected."""
    question = ranking.question
    fitting = [hit for hit in ranking.hits if hit.share >= ENOUGH and _informs(hit, question)]
    fitting.sort(key=lambda hit: _worth(hit, pool), reverse=True)
    todos = [item for item in _todos([hit for hit in ranking.items if hit.own >= ENOUGH]) if _tells(item, question)]
    if not fitting:
        return Choice(todos=todos) if todos else nothing(ranking)
    best = fitting[0]
    close = _distinct(hit for hit in fitting if _worth(hit, pool) >= 0.82 * _worth(best, pool))[:MAX_QUOTES]
    revisions = [hit for hit in fitting if _revises(hit, pool) and hit.share >= 0.7 * best.share]
    revision = max(revisions, key=_when, default=None)
    if revision and _when(revision) > _when(best):
        return Choice([revision], todos, _conflict([revision], pool), revised=best)
    if revision is best:
        close = [hit for hit in close if _when(hit) >= _when(best)]
    return Choice(close, todos, _conflict([best], pool))


def choose_state(ranking: Ranking, pool: Pool) -> Choice:
    """How a matter stands: its todo, and the latest word on it."""
    top = max([0, *(hit.share for hit in ranking.hits), *(found.share for found in ranking.items)])
    least = max(ENOUGH, 0.72 * top)
    matching = [found for found in ranking.items if found.share >= least]
    todos = _todos(matching)
    cited = {seq for item in todos for seq in item.evidence}
    telling = [hit for hit in ranking.hits if not hit.idle and (hit.share >= least or hit.seq in cited)]
    telling = [hit for hit in telling if not hit.asks or hit.seq in cited or _states_too(hit)]
    if not telling and not todos:
        return nothing(ranking)
    telling.sort(key=_when, reverse=True)
    age = {hit.seq: place for place, hit in enumerate(telling)}
    telling.sort(key=lambda hit: _worth(hit, pool) + 0.45 * 0.65 ** age[hit.seq], reverse=True)
    decided = _decision(ranking.question, matching, telling)
    quotes = sorted(_distinct([*filter(None, [decided]), *telling])[:MAX_QUOTES], key=_when, reverse=True)
    if decided:
        quotes = [decided, *(hit for hit in quotes if _when(hit) > _when(decided))]
    # A todo that closed long before the latest word was only an earlier stage.
    todos = [item for item in todos if item.status is Status.OPEN or not _overtaken(item, quotes)]
    disputed = next((hit.item for hit in matching if _is_dispute(hit.item) and hit.share >= 0.88 * top), None)
    disputed = disputed or _conflict([hit for hit in quotes if hit.share >= 0.88 * top], pool)
    return Choice(quotes, todos, disputed, decided=decided is not None)


def choose_material(ranking: Ranking, pool: Pool) -> Choice:
    """What the group said that a draft or an opinion would rest on."""
    useful = [hit for hit in ranking.hits if not hit.idle and not hit.asks and hit.share >= ENOUGH_TO_DRAFT]
    useful.sort(key=lambda hit: _worth(hit, pool), reverse=True)
    return Choice(_distinct(useful)[:MAX_QUOTES]) if useful else nothing(ranking)


def choose_story(ranking: Ranking, pool: Pool) -> list[Hit]:
    """The main messages on a subject, in time order."""
    if not ranking.hits or ranking.hits[0].share < ENOUGH:
        return []
    told = [hit for hit in ranking.hits if not hit.idle and hit.share >= 0.35 * ranking.hits[0].share]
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
        describe(question, pool, seq, share ** (1 - named.get(seq, 0) / 2) * (1 - needed + needed * named.get(seq, 0)))
        for seq, share in about.items()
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
    return worth * (1 if hit.gives else 0.75) * (0.75 if hit.asks else 1) * (1 if 6 <= len(text) <= 120 else 0.85)


def _informs(hit: Hit, question: Question) -> bool:
    if question.want in _MUST_GIVE and not hit.gives:
        return False
    return question.want in ("phone", "link") or (not hit.idle and (not hit.asks or _states_too(hit)))


def _tells(todo: Item, question: Question) -> bool:
    """Whether a todo's owner or deadline is the fact wanted."""
    if question.want == "person":
        return todo.owner is not None
    return question.want == "time" and todo.due is not None and todo.status is Status.OPEN


def _decision(question: Question, matching: Sequence[ItemHit], telling: Sequence[Hit]) -> Hit | None:
    """For a question that asks what was decided, the message that decided it."""
    standing = [hit.item for hit in matching if hit.item.kind is Kind.DECISION and hit.item.status is Status.OPEN]
    if not standing or not words.DECIDED.search(plain(question.text)):
        return None
    return next((hit for hit in telling if hit.seq in standing[0].created.evidence[:1]), None)


def _overtaken(todo: Item, quotes: Sequence[Hit]) -> bool:
    return len(quotes) > 1 and all(hit.message.time - todo.touched > timedelta(days=1) for hit in quotes)


def _states_too(hit: Hit) -> bool:
    """A long message can report one thing and ask another."""
    return len(hit.message.text) >= 28 and len(hit.message.text.replace("，", " ").split()) >= 3


def _revises(hit: Hit, pool: Pool) -> bool:
    text = pool.texts[hit.seq]
    return not hit.asks and bool(words.REVISING.search(text) or words.CORRECTING.search(text))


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
    want = words.WANTS.get(ranking.question.want or "")
    alike = (hit for hit in ranking.hits if hit.asks and hit.own >= 0.7)
    asked = next((hit for hit in alike if want is None or want.search(plain(hit.message.text))), None)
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
