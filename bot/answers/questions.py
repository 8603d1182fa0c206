"""Answering a request that is no command: choosing its route, then who writes the reply."""

from dataclasses import replace

from bot.answers import by_model, by_rules, conversation, evidence, lists, wording
from bot.answers.by_rules import Written
from bot.answers.conversation import Turn
from bot.answers.evidence import Evidence
from bot.answers.request import Reply, Request
from bot.delivery.post import Post
from bot.documents import lookup
from bot.model import ModelError
from bot.runs import Run
from prompts.replies import UnusableReply
from rules.extract import is_small_talk
from rules.ledger import Key
from rules.members import Roster
from rules.query import choice, words
from rules.query.question import MAX_CHARS, Question, parse
from rules.query.scope import scope_of
from rules.routing import Route, question_route, wants_writing
from rules.script import plain
from storage import members

HELLO = "我在。可以问我某件事的进展、查群里说过的信息、要纪要或待办；发“帮助”看全部用法。"
WELCOME = "不客气。"
MODEL_AWAY = "（模型暂不可用，规则模式）"
MAX_ANCHORS = 8
MAX_ITEMS = 3


def respond(run: Run, request: Request) -> tuple[Reply, Turn | None]:
    """The reply, and what to remember for the asker's next request."""
    with run.app.db.read() as session:
        roster = members.roster(session, run.group)
        last = conversation.last(session, run, request)
    return _Responder(run, request, roster, last).respond()


class _Responder:
    def __init__(self, run: Run, request: Request, roster: Roster, last: Turn | None) -> None:
        self._run, self._request, self._roster, self._last = run, request, roster, last
        self._text = run.group.mask(request.text[:MAX_CHARS])
        self._glossary = run.group.config.glossary
        self._before = last.before if last and last.text == self._text else last

    def respond(self) -> tuple[Reply, Turn | None]:
        request = self._request
        route = question_route(request.text, {str(name): own for name, own in self._run.group.config.routes.items()})
        filler = words.DRAFT_FILLER if route is Route.OPEN and wants_writing(self._text) else None
        question = parse(self._text, self._roster, request.now, self._glossary, filler)
        route = self._refined(route, question)
        if route is Route.TODOS:
            return self._listed(lists.todos(self._run, request, self._roster))
        if route is Route.MINUTES:
            return self._minutes()
        if route is Route.OPEN and self._is_greeting(question):
            return Reply(Post.of(WELCOME if "谢" in plain(self._text) else HELLO), "open"), self._last
        if route is Route.OPEN and self._run.app.model is None and words.TROUBLE.search(plain(self._text)):
            return self._listed(lists.troubles(self._run, request, self._roster))
        return self._answer(self._collect(question), route)

    def _refined(self, route: Route, question: Question) -> Route:
        """The route, given the roster and the turn before: 那小马呢 asks again what was asked of somebody else."""
        before = self._before
        only_people = bool(question.people) and all(term.members for term in question.terms)
        if route is Route.PROGRESS and only_people and not question.want:
            return Route.TODOS
        if route is not Route.OPEN or before is None or not question.leaning or wants_writing(self._text):
            return route
        if before.route is Route.MINUTES and not any(term.days for term in question.terms):
            return Route.LOOKUP
        named = question.people or any(term.days for term in question.terms) or self._names_department()
        if before.route is Route.TODOS and not named:
            return Route.PROGRESS
        return Route.LOOKUP if before.route is Route.OPEN else before.route

    def _names_department(self) -> bool:
        return any(member.department and member.department[:2] in self._text for member in self._roster)

    def _is_greeting(self, question: Question) -> bool:
        message = self._request.message
        if message and (message.quote or message.reply_to):
            return False
        return is_small_talk(self._text) and not question.want and len(question.terms) <= 2

    def _minutes(self) -> tuple[Reply, Turn | None]:
        scope = scope_of(self._text, self._roster, self._request.now, self._glossary)
        if scope.subject:
            found = self._collect(replace(scope.subject, leaning=False, subjectless=False))
            if scope.insists or choice.choose_story(found.alone, found.pool):
                return self._answer(found, Route.MINUTES)
        return self._listed(lists.minutes(self._run, self._request, scope.days))

    def _collect(self, question: Question) -> Evidence:
        return evidence.collect(self._run, self._request, question, self._roster, self._before)

    def _answer(self, found: Evidence, route: Route) -> tuple[Reply, Turn]:
        run, request = self._run, self._request
        writer = wording.Writer(run.group, self._roster, request.now, found.question, found.provisional)
        note = wording.BY_RULES
        documents = self._consult(found, route)
        if run.app.model:
            try:
                asked = by_model.write(run, request, writer, found, documents, route, (self._last, self._before))
            except (ModelError, UnusableReply) as error:
                run.warnings.append(f"The rules answered instead of the model: {error}")
                note = MODEL_AWAY if isinstance(error, ModelError) else note
            else:
                turn = self._turn(asked.written, found, route).model_copy(update={"stored": asked.stored})
                sources = lookup.sources(asked.stored[1].excerpts)
                return Reply(asked.written.post, route.value, asked.written.status, "model", sources), turn
        written = by_rules.write(writer, found, route, note)
        reply = Reply(written.post, route.value, written.status)
        if route is not Route.PROGRESS or written.status != "ok":  # no handbook knows how far a piece of work is
            reply = documents.joined(reply, note)
        return reply, self._turn(written, found, route)

    def _consult(self, found: Evidence, route: Route) -> lookup.Consulted:
        """A follow-up with no subject of its own is searched with the request that it goes on from."""
        earlier = found.earlier.text if found.earlier and found.question.subjectless else ""
        text = f"{earlier} {self._text}".strip()
        documents = lookup.consult(self._run.app, self._run.group, text, self._request.now, found.alike.passages)
        return replace(documents, ranked=[]) if route is Route.MINUTES else documents

    def _turn(self, written: Written, found: Evidence, route: Route) -> Turn:
        before = self._before if found.following and found.question.subjectless else None
        cited = [
            seq for section in written.post.sections for line in section.lines if not line.item for seq in line.evidence
        ]
        keys = [item.key for item in written.items if item.key not in found.provisional]
        if written.status == "not_found":
            cited = []
        return Turn(
            text=self._text,
            time=self._request.now,
            route=route,
            subject=before.subject if before else self._text,
            evidence=tuple(dict.fromkeys([*cited, *(before.evidence if before else ())]))[:MAX_ANCHORS],
            items=tuple(keys or (before.items if before else ()))[:MAX_ITEMS],
            before=self._before,
        )

    def _listed(self, reply: Reply) -> tuple[Reply, Turn]:
        """A short list can be asked about; a long one has no single subject."""
        keys: list[Key] = [line.item for section in reply.post.sections for line in section.lines if line.item]
        items = tuple(keys) if len(keys) <= MAX_ITEMS else ()
        return reply, Turn(text=self._text, time=self._request.now, route=Route(reply.route), items=items)
