"""Requests about documents: a file sent to the bot, a contract to review, the list of what is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bot.answers.request import PrivateRequest, Reply, Request
from bot.app import App
from bot.channels.files import download
from bot.contracts.review import review, review_unstored, unread_pages
from bot.delivery.post import Line, Post, Section
from bot.delivery.senders import DeliveryError
from bot.documents import lookup, shelf
from bot.documents.errors import MAX_BYTES, DocumentError
from bot.documents.readers import Content
from bot.documents.shelf import Added, NotYoursError, Upload
from bot.minutes import wording
from bot.runs import Run
from rules.masking import mask
from rules.passages.requests import best_named, wanted_contract, wants_a_look, wants_list
from storage import documents
from storage.documents import Document

HOW_TO_ADD = "把文件发给我，或者引用文件再@我"
_MAX_LISTED = 30
_OPENING_BLOCKS = 12
_MAX_OPENED = 30
_RECEIPTS = {"new": "已收录《{}》", "replaced": "已用新版本替换《{}》", "unchanged": "《{}》已经收录，内容没有变化"}


def handle(run: Run, request: Request) -> Reply | None:
    """None if the request is not of this kind."""
    try:
        if request.attachment and request.platform:
            return _take(run, request, _fetch(run.app, request.platform, request.attachment))
        if wants_list(request.text):
            return _list(run, request)
        words = wanted_contract(request.text)
        return None if words is None else _review_stored(run, words)
    except DocumentError as error:
        run.warnings.append(error.english)
        return Reply(Post.of(f"这个文件没能处理：{error.chinese}"), "command", "failed")


def answer_private(app: App, request: PrivateRequest) -> Post | None:
    """The key terms of a file sent outside any group, of which nothing is stored. None if there is no file."""
    if not request.attachment:
        return None
    try:
        upload = _fetch(app, request.platform, request.attachment)
        post = review_unstored(app.settings, app.model_settings, upload.name, upload.content, app).post
    except DocumentError as error:
        return Post.of(f"这个文件没能处理：{error.chinese}")
    return replace(post, request_id=None).reworded(mask)


def _fetch(app: App, platform: str, attachment: Mapping[str, Any]) -> Upload:
    try:
        return Upload.of(*download(app, platform, attachment, MAX_BYTES))
    except DeliveryError as error:
        raise DocumentError(f"The file could not be downloaded: {error}", "文件没有下载成功，请重新发一次。") from None


def _take(run: Run, request: Request, upload: Upload) -> Reply:
    """Store the file, and do what was asked with it. It can be reviewed even where it may not be stored."""
    reviewing = wanted_contract(request.text) is not None or (upload.contract and wants_a_look(request.text))
    try:
        added = None if run.group.paused else shelf.add(run.app, run.group, upload, request.asker)
    except NotYoursError as error:
        if not reviewing:
            raise
        return _reviewed(run, upload.name, upload.content, f"文件没有收录：{error.chinese}")
    receipt = _RECEIPTS[added.outcome].format(upload.name) if added else "记录已暂停，文件没有收录"
    if reviewing:
        return _reviewed(run, upload.name, upload.content, f"{receipt}。")
    return (
        _receipt(run, request, upload, added, receipt) if added else Reply(Post.of(f"{receipt}。"), "command", "failed")
    )


def _receipt(run: Run, request: Request, upload: Upload, added: Added, receipt: str) -> Reply:
    hint = "想看要点，可以说“帮我看下这份合同”" if added.document.contract else "可以@我问里面的内容"
    unread = [f"{problem.chinese}。" for problem in unread_pages(upload.content)]
    reply = Reply(Post.of("\n".join([f"{receipt}。{hint}。", *unread])), "command", sources=[upload.name])
    found = lookup.consult(run.app, run.group, request.text, request.now)
    if not found.question.asks:
        return reply
    own = replace(found, ranked=[item for item in found.ranked if item.candidate.name == upload.name])
    nothing = Post.of("\n".join([f"{receipt}，但没在里面找到这个问题的答案。", *unread]))
    return own.joined(Reply(nothing, "lookup", "not_found"), f"{receipt}。{lookup.BY_RULES}")


def _review_stored(run: Run, words: str) -> Reply | None:
    """A name that is no stored contract's is left to the other routes: the chat may know of that contract."""
    with run.app.db.read() as session:
        contracts = [document for document in documents.visible(session, run.group) if document.contract]
        index = best_named(words, [f"{document.name} {document.title}" for document in contracts]) if words else 0
        if index is None:  # people also call a contract after the other party
            openings = (documents.blocks(session, run.group, d.id)[:_OPENING_BLOCKS] for d in contracts[:_MAX_OPENED])
            index = best_named(words, [" ".join(block.text for block in blocks) for blocks in openings])
        blocks = documents.blocks(session, run.group, contracts[index].id) if contracts and index is not None else []
    if index is None:
        return None
    if not blocks:
        return Reply(Post.of(f"我这里还没有合同。{HOW_TO_ADD}，我来摘要点。"), "command", "not_found")
    return _reviewed(run, contracts[index].name, Content(blocks))


def _reviewed(run: Run, name: str, content: Content, closing: str = "") -> Reply:
    done = review(run, name, content)
    post = replace(done.post, sections=[*done.post.sections, *Post.of(closing).sections])
    return Reply(post.reworded(run.group.mask), "command", "ok" if done.found else "not_found", done.mode, [name])


def _list(run: Run, request: Request) -> Reply:
    found: Sequence[Document] = shelf.listed(run.app, run.group)
    if not found:
        return Reply(Post.of(f"还没有收录文档。{HOW_TO_ADD}，就能收录。"), "command")
    today = request.now.date()
    lines = [
        Line(
            f"· {d.name}（{'各群共用，' if d.shared else ''}{wording.day(run.group.local(d.added).date(), today)}收录）"
        )
        for d in found[:_MAX_LISTED]
    ]
    lines += [Line(f"另有{len(found) - _MAX_LISTED}份没有列出")] if len(found) > _MAX_LISTED else []
    return Reply(Post(None, [Section(f"已收录{len(found)}份文档", lines)]), "command")
