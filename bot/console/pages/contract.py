"""The key terms of a contract that is not stored."""

from fastapi import Response

from bot.console import routing
from bot.console.pages.documents import Uploading, uploaded
from bot.console.render import ROOT
from bot.console.visits import Visit
from bot.contracts.review import review_unstored
from bot.documents.errors import MAX_BYTES, DocumentError
from rules.masking import mask

router = routing.router(ROOT + "/contract")


@router.get("")
def blank(visit: Visit) -> Response:
    return visit.page("contract.html", limit=MAX_BYTES)


@router.post("")
def terms(visit: Uploading) -> Response:
    try:
        upload = uploaded(visit)
        done = review_unstored(visit.app.settings, visit.app.model_settings, upload.name, upload.content, visit.app)
    except DocumentError as error:
        return visit.page("contract.html", 400, limit=MAX_BYTES, error=error.chinese)
    return visit.page("terms.html", post=done.post.reworded(mask))
