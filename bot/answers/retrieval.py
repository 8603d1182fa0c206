"""Gathering what the group said about a question. Nothing here words an answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from bot.app import App
from bot.groups import Group
from bot.meaning.recall import alike
from bot.minutes.briefing import readable
from rules.fusion import fused
from rules.ledger import Item, Key, Step, fold
from rules.messages import Message
from rules.query.matching import rarity
from rules.query.question import Question, literal, parse
from rules.query.ranking import CODED, Pool, codes, rank
from rules.script import plain
from storage import ledger, members, messages, retrieval
from storage.database import Session

RECENT = 200
"""So many of the latest messages are weighed whatever the index says."""
POSTINGS = 250
"""How many of the newest messages with one token are considered."""
COUNTED = 5000
MAX_NEEDLES = 48
CANDIDATES = 40
EXPANDED = 12
"""So many of the best candidates come with their neighbours, replies and items."""
WORDINGS = 400
MAX_ITEMS = 10
CITED_PER_ITEM = 8


def search(app: App, group: Group, text: str, *, now: datetime | None = None, limit: int = 20) -> list[Message]:
    """The group's messages that best match a text, best first, with private numbers masked."""
    until, near = now or group.now(app), alike(app, group, text).messages
    with app.db.read() as session:
        question = parse(text, members.roster(session, group), until, group.config.glossary)
        if not any(term.force == 1 for term in question.terms):
            question = literal(text)
        pool = gather(session, group, [question], until, anchors=near)
    worded = [hit.seq for hit in rank(question, pool).hits if hit.own or hit.message.quote]
    return [readable(group, pool.messages[seq]) for seq in fused(worded, near) if seq in pool.messages][:limit]


def gather(
    session: Session,
    group: Group,
    questions: Sequence[Question],
    now: datetime,
    *,
    anchors: Collection[int] = (),
    keys: Collection[Key] = (),
    pending: Sequence[Step] = (),
) -> Pool:
    """The messages and items that may bear on these questions, as they stood at `now`.

    `anchors` and `keys` are wanted whatever they say. `pending` are steps that the stored ledger does not have yet.
    """
    loader = _Loader(session, group, now)
    size = retrieval.size(session, group, COUNTED)
    frequency, candidates = _look_up(session, group, questions, now, size)
    loader.load([*anchors, *candidates])
    best = [loader.found[seq] for seq in dict.fromkeys([*anchors, *candidates]) if seq in loader.found]
    loader.surround(best[: EXPANDED + len(anchors)])

    numbers = {code for message in best[:CODED] for code in codes(plain(message.text))}
    loader.load(seq for code in numbers for seq in retrieval.holding(session, group, [code], EXPANDED, None))

    worded = _worded_like(session, group, questions, pending)
    wanted = {*keys, *worded, *retrieval.items_at(session, group, (message.time for message in best[:CANDIDATES]))}
    chosen = {message.seq for message in best}
    wanted |= {step.key for step in pending if not chosen.isdisjoint(step.evidence)}
    steps = [*ledger.steps(session, group, wanted), *(step for step in pending if step.key in wanted)]
    items = list(fold(steps, now).values())
    loader.load(seq for item in items for seq in _main_evidence(item))
    masked = [replace(item, text=group.mask(item.text)) for item in items]
    return Pool(loader.found, loader.previous, masked, frequency, size)


def _look_up(
    session: Session, group: Group, questions: Sequence[Question], now: datetime, size: int
) -> tuple[dict[str, int], list[int]]:
    """How common each needle is, and the messages that hold the most of the rare ones."""
    top = retrieval.ceiling(session, group, now)
    terms = [term for question in questions for term in question.terms]
    needles = [*(form for term in terms for form in term.forms), *(word for term in terms for word in term.synonyms)]
    postings = {
        needle: retrieval.holding(session, group, [needle], POSTINGS, top)
        for needle in list(dict.fromkeys(needles))[:MAX_NEEDLES]
    }
    # Where the postings were cut off, all that is known is that the word is common.
    frequency = {needle: len(seqs) * (3 if len(seqs) == POSTINGS else 1) for needle, seqs in postings.items()}
    common = [
        needle
        for needle in dict.fromkeys(form for term in terms for form in term.forms)
        if frequency.get(needle, 0) > POSTINGS
    ]
    if len(common) > 1:  # an old message may be the only one in which they meet
        together = retrieval.holding(session, group, common, CANDIDATES, top)
        postings |= {needle: postings[needle] + together for needle in common}
    scores: Counter[int] = Counter()
    for term in terms:
        weights: dict[int, float] = {}
        for needle in (*term.synonyms, *term.forms):
            weight = term.force * rarity(frequency.get(needle, 0), size) * (1 if needle in term.forms else 0.7)
            weights |= dict.fromkeys(postings.get(needle, ()), weight)
        scores.update(weights)
    return frequency, sorted(scores, key=lambda seq: (scores[seq], seq), reverse=True)[:CANDIDATES]


def _worded_like(session: Session, group: Group, questions: Sequence[Question], pending: Sequence[Step]) -> list[Key]:
    """Items are worded anew by whoever read the messages, so one may match where none of its messages does."""
    needles = [needle for question in questions for needle in question.needles]
    wordings = {step.key: step.text or "" for step in reversed(pending)} | retrieval.wordings(session, group, WORDINGS)
    texts = {key: plain(text) for key, text in wordings.items()}
    scores: Counter[Key] = Counter()
    for needle in needles:
        holders = [key for key, text in texts.items() if needle in text]
        scores.update(dict.fromkeys(holders, rarity(len(holders), len(texts))))
    return [key for key, _ in scores.most_common(MAX_ITEMS)]


def _main_evidence(item: Item) -> tuple[int, ...]:
    cited = item.evidence
    return (*cited[:2], *cited[2 - CITED_PER_ITEM :])


class _Loader:
    """Collects messages up to a time, starting from the latest, and knows which stand side by side."""

    def __init__(self, session: Session, group: Group, now: datetime) -> None:
        self._session, self._group, self._now = session, group, now
        self.found = {message.seq: message for message in messages.latest(session, group, now, RECENT)}
        self.previous = {later: earlier for earlier, later in pairwise(self.found)}
        self._recent = set(list(self.found)[retrieval.BEFORE if len(self.found) == RECENT else 0 :])

    def load(self, seqs: Iterable[int]) -> None:
        loaded = messages.by_seq(self._session, self._group, set(seqs) - self.found.keys())
        self.found |= {seq: message for seq, message in loaded.items() if message.time <= self._now}

    def surround(self, centres: Sequence[Message]) -> None:
        older = [message for message in centres if message.seq not in self._recent]
        wanted = {message.reply_to for message in centres if message.reply_to is not None}
        for message in older:
            stretch = retrieval.around(self._session, self._group, message)
            self.previous |= {later: earlier for earlier, later in pairwise(stretch)}
            wanted.update(stretch)
        if older:
            wanted.update(retrieval.replies(self._session, self._group, [message.seq for message in older]))
        self.load(wanted)
