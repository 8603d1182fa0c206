"""Minutes of a pasted or dropped chat."""

import secrets
from typing import Annotated, TypeVar

from fastapi import Depends, Path, Response

from bot import groups
from bot.console import pastes, routing
from bot.console.pastes import Paste, Result
from bot.console.render import ROOT, url
from bot.console.routing import FIRST_DAY, LAST_DAY, Refusal, Token, redirect
from bot.console.visits import SiteVisit, Visit, visit_up_to
from bot.exports import MinutesFormat, minutes_file
from bot.groups.config import GroupConfig
from bot.service.web import download

T = TypeVar("T")
REFILL_BYTES = 200_000
Index = Annotated[int, Path(ge=0, le=10**6)]
router = routing.router(ROOT + "/paste")


@router.get("")
def blank(visit: Visit) -> Response:
    return _form(visit, 200)


def _form(visit: SiteVisit, status: int, error: str | None = None, text: str = "") -> Response:
    return visit.page("paste.html", status, error=error, text=text, limit=pastes.MAX_BYTES)


@router.post("")
def submit(visit: Annotated[SiteVisit, Depends(visit_up_to(pastes.MAX_BYTES + 2**16))]) -> Response:
    form = visit.form
    if form["sample"]:
        data, name = _sample(), None
    elif form.file is not None:
        data, name = form.file, form.file_name
    elif form["text"]:
        data, name = form.fields["text"].encode(), None
    else:
        return _form(visit, 400, "请先粘贴聊天记录，或者选一个文件。")
    return redirect(url("paste", pastes.begin(visit.app, data, name)))


def _sample() -> bytes:
    from bot import demo

    return "\n".join(f"{said.sender} {said.time:%Y-%m-%d %H:%M:%S}\n{said.text}\n" for said in demo.chat()).encode()


@router.get("/{paste_id}")
def show(visit: Visit, paste_id: Token) -> Response:
    paste = _paste(visit, paste_id)
    if paste.busy:
        return visit.page("paste_progress.html", paste=paste)
    if paste.stage == "failed":
        with visit.app.db.read() as session:
            typed = pastes.data(visit.app, session, paste) if paste.file_name is None else b""
        return _form(visit, 200, paste.failure, typed.decode() if len(typed) <= REFILL_BYTES else "")
    return visit.page("paste_result.html", paste=paste, result=_result(visit, paste_id))


@router.get("/{paste_id}/sources/{section}/{line}")
def sources(visit: Visit, paste_id: Token, section: Index, line: Index) -> Response:
    try:
        return visit.page("sources.html", said=_result(visit, paste_id).sources[section][line], item=None)
    except IndexError:
        raise Refusal from None


@router.get("/{paste_id}/download/{form}")
def as_file(visit: Visit, paste_id: Token, form: MinutesFormat) -> Response:
    return download(minutes_file(_result(visit, paste_id).post, form))


@router.post("/{paste_id}/dates")
def set_dates(visit: Visit, paste_id: Token) -> Response:
    year = visit.form.number("year", FIRST_DAY.year, LAST_DAY.year)
    pastes.again(visit.app, _paste(visit, paste_id).id, year=year, day=visit.form.day("day"))
    return redirect(url("paste", paste_id))


@router.post("/{paste_id}/keep")
def keep(visit: Visit, paste_id: Token) -> Response:
    paste = _paste(visit, paste_id)
    if not paste.busy and not paste.group_id:  # a second click makes no second group
        chosen = visit.form.fields.get("group")
        group = groups.load(visit.app, chosen) if chosen else _new_group(visit)
        pastes.again(visit.app, paste_id, group_id=group.id)
    return redirect(url("paste", paste_id))


def _new_group(visit: SiteVisit) -> groups.Group:
    name = "".join(filter(str.isprintable, visit.form["name"])).strip()[:128]
    if not name:
        raise Refusal(400, "请给新的群起个名字。")
    return groups.configure(visit.app, f"chat-{secrets.token_hex(4)}", GroupConfig(name=name))


@router.post("/{paste_id}/forget")
def forget(visit: Visit, paste_id: Token) -> Response:
    pastes.forget(visit.app, paste_id)
    return redirect(url("paste", done="removed"))


def _paste(visit: SiteVisit, paste_id: str) -> Paste:
    with visit.app.db.read() as session:
        return _present(pastes.find(visit.app, session, paste_id))


def _result(visit: SiteVisit, paste_id: str) -> Result:
    with visit.app.db.read() as session:
        return _present(pastes.result(visit.app, session, paste_id))


def _present(found: T | None) -> T:
    if found is None:
        raise Refusal(404, "粘贴的内容只保留一小时，这一份已经删除了。请重新粘贴。")
    return found
