"""One item with its history, and changing it as the chat's commands do."""

from contextlib import suppress
from datetime import time

from fastapi import Response

from bot.commands import edits
from bot.commands.edits import Actor, EditError, Editor, NoChangeError
from bot.console import routing
from bot.console.excerpts import Said
from bot.console.render import GROUP
from bot.console.routing import Form, Number, Refusal, ours, redirect
from bot.console.visits import GroupVisit, InGroup
from rules.ledger import Action, Due, Key, Kind
from storage import ledger, members, messages

_PLAIN = (Action.DONE, Action.REOPENED, Action.CANCELLED, Action.WITHDRAWN, Action.SETTLED, Action.ANSWERED)
router = routing.router(GROUP)


@router.get("/items/{kind}/{number}")
def show(visit: InGroup, kind: Kind, number: Number) -> Response:
    return _page(visit, Key(kind, number))


def _page(visit: GroupVisit, key: Key, error: str | None = None) -> Response:
    group = visit.group
    with visit.app.db.read() as session:
        item = ledger.items(session, group, [key], visit.now).get(key)
        if item is None:
            raise Refusal(404, "没有这一条，或者它依据的消息已经撤回。")
        cited = messages.by_seq(session, group, item.evidence)
        history = [
            (step, [Said.of(cited[seq]) for seq in step.evidence if seq in cited], ledger.made_by(session, group, step))
            for step in item.steps
        ]
        roster = members.roster(session, group)
    actions = edits.ACTIONS[key.kind]
    return visit.page(
        "item.html", 400 if error else 200, item=item, history=history, roster=roster, actions=actions, error=error
    )


@router.post("/items/{kind}/{number}")
def change(visit: InGroup, kind: Kind, number: Number) -> Response:
    key, form = Key(kind, number), visit.form
    try:
        with edits.editing(visit.app, visit.group, Actor.administrator(visit.administrator)) as editor:
            if form["action"] == "edit":
                _edit(editor, key, form)
            elif form["action"] in ("confirm", "unchanged"):
                editor.confirm(key, unchanged=form["action"] == "unchanged")
            elif form["action"] in _PLAIN:
                editor.edit(key, Action(form["action"]), text=form["answer"] or None)
            else:
                raise Refusal(400, "没有这种操作。")
    except EditError as error:
        return _page(visit, key, str(error))
    return redirect(ours(form["back"], visit.url("items", kind, number, done="saved")))


def _edit(editor: Editor, key: Key, form: Form) -> None:
    """Only the fields that the user changed, so that a page left open cannot undo what happened meanwhile."""
    fields = {Action.REWORDED: ["text"], Action.REASSIGNED: ["owner"], Action.DUE_MOVED: ["day", "time"]}
    editor.item(key)
    for action, names in fields.items():
        if any(form[name] != form[f"old_{name}"] for name in names):
            with suppress(NoChangeError):
                text = form["text"] if action is Action.REWORDED else None
                editor.edit(key, action, text=text, owner=form.number("owner"), due=_due(form))


@router.post("/todos")
def add(visit: InGroup) -> Response:
    form, actor = visit.form, Actor.administrator(visit.administrator)
    try:
        edits.add_todo(visit.app, visit.group, actor, form["text"], owner=form.number("owner"), due=_due(form))
    except EditError as error:
        raise Refusal(400, str(error)) from None
    return visit.to("todos", done="added")


def _due(form: Form) -> Due | None:
    day = form.day("day")
    if day is None:
        if form["time"] and not form["old_day"]:
            raise EditError("填了时间，还要选一个日期。")
        return None
    try:
        at = time.fromisoformat(form["time"]).replace(second=0, microsecond=0, tzinfo=None) if form["time"] else None
    except ValueError:
        raise EditError("时间请写成 15:00 这样。") from None
    return Due("", day, at)
