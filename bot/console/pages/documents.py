"""A group's documents."""

from typing import Annotated

from fastapi import Depends, Response

from bot.console import routing
from bot.console.render import GROUP
from bot.console.routing import Refusal
from bot.console.visits import GroupVisit, InGroup, SiteVisit, in_group, visit_up_to
from bot.contracts.review import review, unread_pages
from bot.documents import shelf
from bot.documents.errors import MAX_BYTES, DocumentError
from bot.documents.readers import Content
from bot.runs import Run
from storage import documents

Uploading = Annotated[SiteVisit, Depends(visit_up_to(MAX_BYTES + 2**16))]
router = routing.router(GROUP + "/documents")
_OUTCOMES = {"new": "已收录", "replaced": "已换成新版", "unchanged": "内容没有变化"}


def uploaded(visit: SiteVisit) -> shelf.Upload:
    """Raises DocumentError."""
    if visit.form.file is None:
        raise DocumentError("No file was chosen.", "请先选一个文件。")
    return shelf.Upload.of(visit.form.file_name or "", visit.form.file)


@router.get("")
def listing(visit: InGroup) -> Response:
    return _page(visit, 200)


def _page(visit: GroupVisit, status: int, **messages: str) -> Response:
    found = shelf.listed(visit.app, visit.group)
    return visit.page("documents.html", status, documents=found, limit=MAX_BYTES, **messages)


@router.post("")
def add(signed_in: Uploading, group_id: str) -> Response:
    visit = in_group(signed_in, group_id)
    try:
        upload = uploaded(visit)
        added = shelf.add(visit.app, None if visit.form["shared"] else visit.group, upload)
    except DocumentError as error:
        return _page(visit, 400, error=error.chinese)
    notes = [f"《{upload.name}》{_OUTCOMES[added.outcome]}", *(page.chinese for page in unread_pages(upload.content))]
    return _page(visit, 200, notice="。".join(notes) + "。")


@router.post("/remove")
def remove(visit: InGroup) -> Response:
    document = _chosen(visit)
    shelf.remove(visit.app, None if document.shared else visit.group, document.name)
    return visit.to("documents", done="removed")


@router.post("/terms")
def terms(visit: InGroup) -> Response:
    document = _chosen(visit)
    with visit.app.db.read() as session:
        content = Content(documents.blocks(session, visit.group, document.id))
    run = Run(visit.app, visit.group, "contract", {"text": document.name})
    try:
        done = review(run, document.name, content)
    except DocumentError as error:
        return _page(visit, 400, error=error.chinese)
    post = done.post.reworded(visit.group.mask)
    run.save(done.mode, post.text)
    return visit.page("terms.html", post=post)


def _chosen(visit: GroupVisit) -> documents.Document:
    for document in shelf.listed(visit.app, visit.group):
        if str(document.id) == visit.form["document"]:
            return document
    raise Refusal(404, "这份文档已经删除或换成了新版，请刷新后再试。")
