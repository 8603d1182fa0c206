"""Everything that an answer to a question may rest on, ranked. The rules and the model both write from this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.answers import retrieval
from bot.answers.conversation import Turn
from bot.answers.request import Request
from bot.answers.tail import pending_steps
from bot.answers.wording import is_answer
from bot.meaning.recall import Alike, alike
from bot.minutes.reader import catch_up
from bot.runs import Run
from rules.ledger import Action, Key, Kind
from rules.members import Roster
from rules.query import choice
from rules.query.question import Question, parse
from rules.query.ranking import Pool, Ranking, rank
from storage import ledger, messages


@dataclass(frozen=True)
class Evidence:
    question: Question
    roster: Roster
    pool: Pool
    """Its messages are as stored: mask them before they are shown."""
    alone: Ranking
    """With the question taken by itself."""
    following: Ranking | None
    """With the question taken as going on from the turn before, or from the message that it quotes."""
    earlier: Question | None
    """What it would then be about."""
    anchors: Sequence[int]
    """The messages of the turn before, or the one quoted."""
    refused: frozenset[int]
    """Messages that no prompt may hold."""
    provisional: frozenset[Key]
    """Items made from the unread messages for this answer only. Their numbers mean nothing."""
    partial: bool
    ledger_version: int
    alike: Alike
    """What is near in meaning. Only a model can tell whether it answers, so the rules get none."""


def collect(run: Run, request: Request, question: Question, roster: Roster, before: Turn | None) -> Evidence:
    """Never calls the model, nor waits for anyone who does."""
    app, group, now = run.app, run.group, request.now
    if app.model is None:
        catch_up(run, now)
    near = alike(app, group, question.text) if app.model else Alike()
    subject, anchors, keys = _background(request, before)
    leans = (
        bool(subject or anchors or keys)
        and question.number is None
        and (question.leaning or question.subjectless or _quotes(request))
    )
    with app.db.read() as session:
        if leans and not subject:
            subject = " ".join(message.text for message in messages.by_seq(session, group, anchors).values())
        earlier = parse(subject, roster, now, group.config.glossary) if leans else None
        if earlier and not question.want and not question.subjectless:  # 那小马呢 wants what was wanted before
            question = replace(question, want=earlier.want if "呢" in question.text else None)
        named = [Key(Kind.TODO, question.number)] if question.number is not None else []
        pending = pending_steps(app, session, group, roster, now) if app.model else []
        provisional = frozenset(step.key for step in pending if step.action is Action.CREATED)
        asked = [question, earlier] if earlier else [question]
        wanted = [*anchors, *near.messages]
        pool = retrieval.gather(session, group, asked, now, anchors=wanted, keys=[*keys, *named], pending=pending)
        refused = frozenset(messages.refused(session, group))
        partial = messages.partial_view(session, group, now)
        version = ledger.version(session, group)
    items = {item.key: item for item in pool.items if item.key not in provisional}
    alone = rank(question, pool)
    if named:
        alone = (
            choice.of_item(question, pool, items[named[0]]) if named[0] in items else replace(alone, hits=[], items=[])
        )
    following = None
    if earlier:
        known = [items[key] for key in keys if key in items]
        following = choice.narrowed(alone, rank(earlier, pool), pool, anchors, known)
    return Evidence(
        question, roster, pool, alone, following, earlier, anchors, refused, provisional, partial, version, near
    )


def _quotes(request: Request) -> bool:
    """Whether it points at somebody's message. To quote our own answer is only to go on from it."""
    message = request.message
    if message and message.quote:
        return not is_answer(message.quote.text)
    return bool(message and message.reply_to)


def _background(request: Request, before: Turn | None) -> tuple[str, Sequence[int], Sequence[Key]]:
    """The subject, messages and items that a request may be leaning on. A quotation outranks the turn before."""
    message = request.message
    if message and _quotes(request):
        return message.quote.text if message.quote else "", [message.reply_to] if message.reply_to else [], []
    return (before.subject, before.evidence, before.items) if before else ("", [], [])
