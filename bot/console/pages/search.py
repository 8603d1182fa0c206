"""Searching a group's messages and items, and asking it a question."""

from datetime import timedelta
from typing import Annotated

from fastapi import Query, Response
from pydantic import TypeAdapter

from bot.answers.pipeline import answer, request_from
from bot.answers.retrieval import search
from bot.console import routing
from bot.console.render import GROUP
from bot.console.routing import Refusal, Token
from bot.console.visits import GroupVisit, InGroup
from bot.delivery.post import Post
from bot.text import encodable
from rules.ledger import Item, Kind
from storage import ledger, members, shared
from storage.database import Session

MAX_QUERY, MAX_QUESTION = 200, 2000
MAX_MESSAGES, MAX_ITEMS = 30, 10
ITEMS_SEARCHED = 20_000
ANSWER_KEPT = timedelta(hours=1)
"""Long enough to reload or come back to. After that the run has it, without its sources."""
_POST = TypeAdapter(Post)
router = routing.router(GROUP)


@router.get("/search")
def find(visit: InGroup, q: Annotated[str, Query(max_length=MAX_QUERY)] = "") -> Response:
    words = encodable(q).split()
    said = search(visit.app, visit.group, " ".join(words), limit=MAX_MESSAGES) if words else []
    with visit.app.db.read() as session:
        items, roster = _items(visit, session, words) if words else [], members.roster(session, visit.group)
    return visit.page("search.html", q=" ".join(words), said=said, items=items, roster=roster, post=None)


def _items(visit: GroupVisit, session: Session, words: list[str]) -> list[Item]:
    """Those whose wording holds every word, the latest first."""
    keys = []
    for kind in Kind:
        texts = ledger.texts(session, visit.group, kind, ITEMS_SEARCHED)
        keys += [key for key, text in texts.items() if all(w.lower() in text.lower() for w in words)][:MAX_ITEMS]
    items = ledger.items(session, visit.group, keys, visit.now).values()
    return sorted(items, key=lambda item: item.touched, reverse=True)[:MAX_ITEMS]


@router.post("/ask")
def ask(visit: InGroup) -> Response:
    app, group, text = visit.app, visit.group, visit.form["q"]
    if not 0 < len(text) <= MAX_QUESTION:
        raise Refusal(400, f"请输入问题，最多{MAX_QUESTION}个字。")
    result = answer(app, group, request_from(app, group, visit.administrator, text))
    kept = {"q": group.mask(text), "post": _POST.dump_python(result.reply.post, mode="json")}
    with app.db.write() as session:
        shared.put(session, _key(visit, result.run.id), kept, group_id=group.id, expires=app.clock() + ANSWER_KEPT)
    return visit.to("answers", result.run.id)


@router.get("/answers/{request_id}")
def answered(visit: InGroup, request_id: Token) -> Response:
    with visit.app.db.read() as session:
        kept = shared.get(session, _key(visit, request_id), visit.app.clock())
    if kept is None:
        return visit.to("runs", request_id)
    return visit.page("search.html", q=kept["q"], post=_POST.validate_python(kept["post"]))


def _key(visit: GroupVisit, request_id: str) -> str:
    return f"console-answer:{request_id}:{visit.group.id}"
