"""The one way from a request to its answer, whichever channel it came by."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bot.answers import conversation, questions
from bot.answers.conversation import Turn
from bot.answers.request import Reply, Request
from bot.app import App
from bot.capture import handler as capture
from bot.commands import handler as commands
from bot.delivery.post import Post
from bot.documents import handler as documents
from bot.groups import Group
from bot.runs import Run
from rules.members import Member
from rules.mention import without_mention
from rules.messages import in_order
from storage import members, messages
from storage.database import Session, UnavailableError

GUEST = 0
"""The id of an asker who is no member."""
FAILED = "抱歉，这条我没处理成，请稍后再问一次。"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    reply: Reply
    run: Run
    evidence: Sequence[str]
    """The source's own ids of the messages behind it, in time order."""

    @property
    def text(self) -> str:
        return self.reply.post.text

    @property
    def json(self) -> dict[str, Any]:
        return {
            "request_id": self.run.id,
            "mode": self.reply.mode,
            "status": self.reply.status,
            "route": self.reply.route,
            "reply": self.text,
            "evidence": list(self.evidence),
            "sources": list(self.reply.sources),
            "warnings": self.run.warnings,
            "usage": self.run.usage,
        }


def request_from(app: App, group: Group, asker: str, text: str) -> Request:
    """A request made now, outside the chat. `asker` is a member's name, alias or platform id.

    A name that is nobody's, or that several members share, asks as a guest with no rights.
    """
    name = asker.strip()
    with app.db.read() as session:
        roster = members.roster(session, group)
        found = roster.called(name) or [
            member for key, ids in members.all_ids(session, group).items() if name in ids if (member := roster.get(key))
        ]
    member = found[0] if len(found) == 1 else Member(GUEST, name)
    return Request(without_mention(text, [app.settings.bot_name]), member, group.now(app))


def answer(
    app: App, group: Group, request: Request, deliver: Callable[[Session, Answer], None] | None = None
) -> Answer:
    """Answer, and store the run. `deliver` is called inside the transaction that stores it."""
    run = Run(app, group, "answer", {"asker": request.asker.name, "text": group.mask(request.text)})
    reply, turn = _reply(run, request)
    reply = replace(reply, post=replace(reply.post, request_id=run.id).reworded(group.mask))
    run.request |= {"route": reply.route, "status": reply.status}
    cited = {seq for section in reply.post.sections for line in section.lines for seq in line.evidence}
    with app.db.write() as session:
        sources = sorted(messages.by_seq(session, group, cited).values(), key=in_order)
        result = Answer(reply, run, [message.id for message in sources])
        run.store(session, reply.mode, result.text)
        if reply.route != "command":
            conversation.remember(session, run, request, turn)
        if deliver:
            deliver(session, result)
    return result


def _reply(run: Run, request: Request) -> tuple[Reply, Turn | None]:
    try:
        # Pasted and quoted material comes first, so that nothing in it is taken for a command.
        for handle in (capture.handle_material, commands.handle, documents.handle, capture.handle):
            if reply := handle(run, request):
                return reply, None
        return questions.respond(run, request)
    except UnavailableError:
        raise  # nothing could be stored or sent either, so the caller tries again
    except Exception as error:
        log.exception("Request %s failed", run.id)
        run.warnings.append(f"The request failed with {type(error).__name__}; the log has the details.")
        return Reply(Post.of(FAILED), "open", "failed"), None
