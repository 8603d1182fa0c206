"""Answering without a model: choosing the item and the few messages that say it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum

from rules.duplicates import same
from rules.ledger import Item, Kind, Status
from rules.messages import Message, in_order
from rules.query import words
from rules.query.pool import Pool
from rules.query.question import Question
from rules.query.ranking import Hit, ItemHit, Ranking, describe
from rules.query.signs import Candidates, is_near, revises
from rules.query.threads import LIKELY
from rules.query.weights import chance

CERTAIN = 0.65
"""The least chance that the chat holds an answer with which one is given."""
POSSIBLE = 0.15
"""The least with which the nearest messages are shown instead."""
ENOUGH = 0.55
"""The share of the subject that an item, or the best message of a story, must have."""
NEAR = 0.35
LEADING = 0.6
"""With this share of the best one's chance, it can open the answer."""
LINKED = 0.3
MAX_STORY = 10


class Aim(StrEnum):
    FACT = "fact"
    STATE = "state"
    DRAFT = "draft"


RIVAL = {Aim.FACT: 0.35, Aim.STATE: 0.25, Aim.DRAFT: 0.25}
"""A further message is quoted if its chance is this share of the best one's."""
MAX_QUOTES = {Aim.FACT: 3, Aim.STATE: 4, Aim.DRAFT: 4}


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
    bases: Mapping[int, Message] = field(default_factory=dict)
    """By the seq of a quotation, the message without which it would not be understood."""
    certainty: float = 0.0
    unanswered: Hit | None = None
    """With no answer: somebody who asked the same."""
    nearest: Sequence[Hit] = ()
    """With no answer: what came closest."""

    @property
    def found(self) -> bool:
        return bool(self.quotes or self.todos)


def choose(ranking: Ranking, pool: Pool, aim: Aim) -> Choice:
    """The messages that state a fact, tell how a matter stands, or that a draft would rest on."""
    candidates = Candidates(ranking, for_fact=aim is Aim.FACT)
    chances = {hit.seq: chance(aim, candidates.signs(place)) for place, hit in enumerate(candidates.hits)}
    hits = sorted(candidates.hits, key=lambda hit: chances[hit.seq], reverse=True)
    signs = {**candidates.certainty(list(chances.values())), aim: 1.0} if hits else None
    certainty = chance("answerable", signs) if signs else 0.0
    if candidates.is_of_another_thing():
        certainty = min(certainty, POSSIBLE)
    elif ranking.follows and ranking.question.subjectless:  # the turn before has shown that the subject is known
        certainty = min(1.0, 2 * certainty)
    if certainty < CERTAIN and (todos := _todos(ranking, [], aim)):
        return Choice(todos=todos, certainty=CERTAIN)
    if certainty < POSSIBLE:
        return nothing(ranking)
    # Each one's chance as a share of the best one's.
    standing = {hit.seq: chances[hit.seq] / chances[hits[0].seq] for hit in hits}
    leading = _leading(candidates, hits, standing, aim)
    rivals = [hit for hit in hits if standing[hit.seq] >= RIVAL[aim] and hit not in leading and not _only_asks(hit)]
    quotes = _distinct([*leading, *rivals], MAX_QUOTES[aim])
    main = _main([hit for hit in leading if hit in quotes], aim)
    chosen = _arranged(ranking, _completed(ranking, quotes, main, hits, aim), main, aim)
    if certainty < CERTAIN:
        return nothing(ranking, chosen.quotes)
    settled = _owns_up(leading[0]) or any("dropped" in hit.marks for hit in (main, chosen.quotes[0]))
    disputed = () if settled else pool.citing.get(leading[0].seq, ())
    relevant = {hit.seq for hit in hits if standing[hit.seq] >= RIVAL[aim] / 2}
    return replace(
        chosen,
        todos=_todos(ranking, chosen.quotes, aim),
        conflict=next((item for item in disputed if _is_dispute(item, relevant)), None),
        bases={hit.seq: basis.message for hit in chosen.quotes if (basis := _basis(hit, ranking))},
        certainty=certainty,
    )


def choose_story(ranking: Ranking, pool: Pool) -> list[Hit]:
    """The main messages on a subject, in time order."""
    top = max((hit.share for hit in ranking.hits), default=0)
    if top < ENOUGH:
        return []
    told = [hit for hit in ranking.hits if not hit.idle and hit.share * hit.tie >= 0.25 * top]
    told.sort(key=lambda hit: hit.share + hit.tie + 0.3 * (hit.seq in pool.citing) - 0.3 * hit.asks, reverse=True)
    return sorted(_distinct(told, MAX_STORY), key=_when)


def narrowed(own: Ranking, subject: Ranking, pool: Pool, anchors: Sequence[int], items: Sequence[Item]) -> Ranking:
    """A follow-up's ranking, kept to the subject before it and to the messages and items of that answer."""
    question = own.question
    top = max([0.01, *(hit.share for hit in subject.hits)])
    about = {hit.seq: (hit.tie * hit.share / top) ** 0.5 for hit in subject.hits}
    known = {*anchors, *(seq for item in items for seq in item.evidence)} & pool.messages.keys()
    about |= {seq: max(0.65 if subject.hits else 1, about.get(seq, 0)) for seq in known}
    for seq in known.intersection(anchors[:2]):  # the answer opened with these
        linked = {seq: 1.0, **subject.links.get(seq, {})}
        about |= {other: max(link**0.3, about[other]) for other, link in linked.items() if other in about}
    if not subject.hits:  # a list, or a quoted message with no words to go by
        about = {other.seq: 0.6 for seq in known for other in pool.after(seq, 2)} | about
    worded = {hit.seq: hit for hit in own.hits}
    # An attribute is often not named by the message that gives it.
    needed = 0 if question.is_bare else 0.3 if question.subjectless else 0.5
    hits = []
    for seq in about:
        hit = worded.get(seq) or describe(question, pool, seq, 0.0)
        share = about[seq] * (1 - needed + needed * hit.share)
        hits.append(replace(hit, own=0 if question.is_bare else hit.own, share=share, tie=share))
    hits.sort(key=lambda hit: (hit.share, hit.seq), reverse=True)
    links = {seq: {**subject.links.get(seq, {}), **own.links.get(seq, {})} for seq in {*subject.links, *own.links}}
    todos = ([ItemHit(item, 1.0, 1.0) for item in items] or subject.items) if question.subjectless else own.items
    return Ranking(question, hits, todos, links, subject.coverage if question.subjectless else own.coverage, True)


def of_item(question: Question, pool: Pool, item: Item) -> Ranking:
    """The ranking for a question that names its todo by number."""
    hits = [describe(question, pool, seq, 1.0) for seq in item.evidence if seq in pool.messages]
    return Ranking(question, hits, [ItemHit(item, 1.0, 1.0)])


def nothing(ranking: Ranking, closest: Sequence[Hit] = ()) -> Choice:
    want = words.WANTS.get(ranking.question.want or "")
    alike = (hit for hit in ranking.hits if hit.asks and hit.own >= 0.7 and not _is_answered(hit, ranking))
    asked = next((hit for hit in alike if want is None or want.search(hit.text)), None)
    facts = {"figure", "dated", "done", "pending"}
    telling = [hit for hit in closest if not _only_asks(hit) and (hit.own >= NEAR or not hit.marks.isdisjoint(facts))]
    return Choice(unanswered=asked, nearest=[] if asked else telling[:2])


def _leading(candidates: Candidates, hits: Sequence[Hit], standing: Mapping[int, float], aim: Aim) -> list[Hit]:
    """Those that could open the answer. One that is loosely tied must be nearly as good as the best."""
    firm = 0.75 * candidates.firmness[hits[0].seq]
    sure = [hit for hit in hits if not candidates.is_neighbour(hit) and standing[hit.seq] >= RIVAL[aim]] or hits
    best = standing[sure[0].seq]
    return [
        hit for hit in sure if standing[hit.seq] >= best * (LEADING if candidates.firmness[hit.seq] >= firm else 0.9)
    ]


def _is_answered(asking: Hit, ranking: Ranking) -> bool:
    links = ranking.links.get(asking.seq, {})
    later = (hit for hit in ranking.hits if _when(hit) > _when(asking) and not hit.asks and not hit.idle)
    return any(links.get(hit.seq, 0) >= LIKELY for hit in later)


def _completed(ranking: Ranking, quotes: Sequence[Hit], main: Hit, others: Sequence[Hit], aim: Aim) -> list[Hit]:
    """With what the main quotation would mislead without. They keep the order of `others`."""
    links = ranking.links.get(main.seq, {})
    linked = [hit for hit in others if links.get(hit.seq, 0) >= LINKED]
    needed = [
        next((hit for hit in linked if _changes(hit, main, ranking.question, aim)), None),
        next((hit for hit in linked if _explains(hit, main)), None),
    ]
    kept = {hit.seq for hit in _distinct([main, *filter(None, needed), *quotes], MAX_QUOTES[aim])}
    return [hit for hit in others if hit.seq in kept]


def _changes(hit: Hit, main: Hit, question: Question, aim: Aim) -> bool:
    """Whether it corrects the main quotation, or at once objects to it, rules on it or gives another value."""
    if _when(hit) < _when(main) or not is_near(main, hit):
        return _when(hit) > _when(main) and _owns_up(hit)
    changing = {"corrects", "objects", *(("moved", "dated", "dropped", "pending") if aim is Aim.STATE else ())}
    rival = question.want in ("time", "money", "amount") and hit.gives and hit.message.author != main.message.author
    return rival or not hit.marks.isdisjoint(changing)


def _explains(hit: Hit, main: Hit) -> bool:
    """Whether it is what the main quotation corrects or disputes, or the report that goes with its file."""
    if _owns_up(main):
        return _when(hit) < _when(main) and "figure" in hit.marks and not hit.asks
    if hit.message.author == main.message.author:
        sent_together = is_near(hit, main) and is_near(main, hit)
        return "file" in main.marks and sent_together and not hit.marks.isdisjoint({"figure", "done"})
    return "objects" in main.marks and not _only_asks(hit) and bool(hit.marks & main.marks & {"figure", "dated"})


def _main(leading: Sequence[Hit], aim: Aim) -> Hit:
    """Of a matter's state, it is the latest word that is surely on it."""
    if aim is Aim.STATE:
        return max([hit for hit in leading if not _only_asks(hit)] or leading, key=_when)
    return leading[0]


def _arranged(ranking: Ranking, quotes: Sequence[Hit], first: Hit, aim: Aim) -> Choice:
    if revision := _revision(ranking, quotes, first, aim):
        new, old = revision
        return Choice([new, *(hit for hit in quotes if hit not in revision)], revised=old)
    if aim is not Aim.STATE:
        return Choice(quotes)
    standing = [hit.item for hit in ranking.items if hit.item.kind is Kind.DECISION and hit.share >= ENOUGH]
    deciding = {seq for item in standing if item.status is Status.OPEN for seq in item.created.evidence[:1]}
    decisions = [hit for hit in quotes if hit.seq in deciding and ranking.question.decided]
    if decisions:
        first = max(decisions, key=_when)
    elif (basis := _basis(first, ranking)) and basis in quotes and not _only_asks(basis):
        first = basis  # an exchange reads best from its start
    later = sorted((hit for hit in quotes if _when(hit) > _when(first)), key=_when)
    earlier = sorted((hit for hit in quotes if _when(hit) < _when(first)), key=_when, reverse=True)
    return Choice([first, *later, *earlier], decided=bool(decisions))


def _revision(ranking: Ranking, quotes: Sequence[Hit], main: Hit, aim: Aim) -> tuple[Hit, Hit] | None:
    """A correction and what it corrected, if the main quotation is one of the two."""
    for new in sorted(filter(_owns_up if aim is Aim.STATE else revises, quotes), key=_when, reverse=True):
        links = ranking.links.get(new.seq, {})
        for old in quotes:
            if main in (old, new) and _when(old) < _when(new) and not old.asks and links.get(old.seq, 0) >= LINKED:
                return new, old
    return None


def _owns_up(hit: Hit) -> bool:
    return {"corrects", "figure"} <= hit.marks and "objects" not in hit.marks


def _basis(hit: Hit, ranking: Ranking) -> Hit | None:
    if hit.own >= 0.3 or "long" in hit.marks:
        return None
    links = ranking.links.get(hit.seq, {})
    earlier = [
        other
        for other in ranking.hits
        if links.get(other.seq, 0) >= 0.4 and _when(other) < _when(hit) and not other.idle
        if is_near(other, hit)
    ]
    return max(earlier, key=lambda other: links[other.seq] + other.own, default=None)


def _todos(ranking: Ranking, quotes: Sequence[Hit], aim: Aim) -> list[Item]:
    """The todo that matches best, with one more if it is as good and still open."""
    quoted = {hit.seq for hit in quotes}
    found = [
        hit
        for hit in ranking.items
        if hit.item.kind is Kind.TODO
        if (hit.own >= (ENOUGH if quotes else 0.8) and hit.share >= ENOUGH)
        or (hit.own >= 0.25 and not quoted.isdisjoint(hit.item.evidence))
    ]
    rivals = [hit for hit in found[1:] if hit.item.status is Status.OPEN and hit.own >= max(0.9 * found[0].own, 0.7)]
    todos = [hit.item for hit in (*found[:1], *rivals[:1])]
    if aim is Aim.STATE:  # a todo that closed long before the latest word was only an earlier stage
        return [item for item in todos if item.status is Status.OPEN or not _overtaken(item, quotes)]
    return [item for item in todos if aim is Aim.FACT and _tells(item, ranking.question)]


def _tells(todo: Item, question: Question) -> bool:
    """Whether a todo's owner or deadline is the fact wanted."""
    if question.want == "person":
        return todo.owner is not None
    return question.want == "time" and todo.due is not None and todo.status is Status.OPEN


def _only_asks(hit: Hit) -> bool:
    return hit.asks and hit.marks.isdisjoint({"dated", "figure", "long"})


def _overtaken(todo: Item, quotes: Sequence[Hit]) -> bool:
    return sum(hit.message.time - todo.touched > timedelta(days=1) for hit in quotes) > 1


def _is_dispute(item: Item, relevant: set[int]) -> bool:
    """Whether it is an open conflict, with more than one of its messages on the matter."""
    return item.kind is Kind.CONFLICT and item.status is Status.OPEN and len(relevant.intersection(item.evidence)) > 1


def _distinct(hits: Iterable[Hit], most: int) -> list[Hit]:
    kept: list[Hit] = []
    for hit in hits:
        if len(kept) < most and not any(_repeats(hit, other) for other in kept):
            kept.append(hit)
    return kept


def _repeats(hit: Hit, other: Hit) -> bool:
    words, others = hit.traits.words, other.traits.words
    return 2 * len(words & others) >= min(len(words), len(others)) and same(hit.message.text, other.message.text)


def _when(hit: Hit) -> tuple[datetime, int]:
    return in_order(hit.message)
