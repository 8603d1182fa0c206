"""One request being carried out, inside the transaction that stores its effects and its reply."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from bot.answers.request import Request
from bot.app import App
from bot.commands.edits import Actor, Change, EditError, Editor
from bot.delivery.post import Line
from bot.groups import Group
from bot.minutes import wording
from rules.commands import Command, Switch
from rules.commands.choices import Question, Want
from rules.ledger import Item, Key
from rules.members import Member, Roster
from rules.messages import Message
from storage import members, messages
from storage.database import Session

RECENT = 1000
"""How many messages back a quote, or the asker's last words, are looked for."""


@dataclass
class Effects:
    """What a command changed, which is what 撤销 takes back."""

    steps: list[tuple[Key, int]] = field(default_factory=list)
    omitted: int | None = None
    switched: tuple[Switch, bool] | None = None
    """What was switched, and whether on."""
    reminder_added: int | None = None
    reminders_removed: list[dict[str, Any]] = field(default_factory=list)
    faulted: str | None = None
    """The request id of the run that was called wrong."""


class AskBack(Exception):  # noqa: N818
    """The command cannot be carried out until the asker has answered."""

    def __init__(self, question: Question, *lines: Line) -> None:
        super().__init__()
        self.question, self.lines = question, lines


class NoCommand(Exception):  # noqa: N818
    """On a closer look, the request is for another handler."""


@dataclass
class Turn:
    app: App
    session: Session
    group: Group
    request: Request
    effects: Effects = field(default_factory=Effects)

    @property
    def asker(self) -> Member:
        return self.request.asker

    @property
    def now(self) -> datetime:
        return self.request.now

    @cached_property
    def roster(self) -> Roster:
        return members.roster(self.session, self.group)

    @cached_property
    def editor(self) -> Editor:
        evidence = [self.request.message.seq] if self.request.message else []
        return Editor(self.app, self.session, self.group, Actor.of(self.asker), self.now, evidence)

    @cached_property
    def replied_to(self) -> Message | None:
        seq = self.request.message.reply_to if self.request.message else None
        return messages.by_seq(self.session, self.group, [seq]).get(seq) if seq else None

    @property
    def quoted(self) -> str:
        """The words that the request quotes or replies to."""
        quote = self.request.message.quote if self.request.message else None
        return quote.text if quote else self.replied_to.text if self.replied_to else ""

    @cached_property
    def source(self) -> Message | None:
        """The stored message that the request replies to or quotes. A platform may cut a long quote short."""
        words = "".join(self.quoted.rstrip(".…").split())
        if self.replied_to or not words:
            return self.replied_to
        said = [(message, "".join(message.text.split())) for message in reversed(self.recent)]
        whole = (message for message, text in said if text.rstrip(".…") == words)
        begun = (message for message, text in said if len(words) >= 10 and text.startswith(words))
        return next(whole, None) or next(begun, None)

    def key(self, name: str) -> str:
        """Where something of this asker's is kept in `storage.shared`."""
        return f"{name}:{self.group.id}:{self.asker.id}"

    def keep(self, change: Change) -> None:
        self.effects.steps.append((change.step.key, change.step.id or 0))

    def line(self, item: Item) -> Line:
        return Line(f"· {wording.todo(item, self.roster, self.now)}", item.evidence, item=item.key)

    def named(self, words: str) -> tuple[Member, ...]:
        return (self.asker,) if words in ("我", "我自己") else self.roster.called(words.lstrip("＠"))

    def person(self, words: str, command: Command) -> Member:
        if not (people := self.named(words)):
            raise EditError(f"群里没有找到“{words}”，请用对方的群昵称或直接@对方再说一次。")
        return self.one_of(people, command)

    def one_of(self, namesakes: tuple[Member, ...], command: Command) -> Member:
        """Of those who share a name, the one whom the platform's mention or the asker's answer singles out."""
        mentioned = self.request.message.mentions if self.request.message else ()
        meant = [member for member in namesakes if member.id in (*command.members, *mentioned)] or namesakes
        if len(meant) == 1:
            return meant[0]
        choices = [(member.id, self._described(member)) for member in meant]
        raise AskBack(
            Question(command, Want.NAMESAKE, choices),
            Line("同名的有几位，是哪一位？@我回复序号即可："),
            *(Line(f"{place}. {described}") for place, (_, described) in enumerate(choices, 1)),
        )

    def _described(self, member: Member) -> str:
        last = next((said for said in reversed(self.recent) if said.author == member.id), None)
        spoke = f"最近发言 {wording.moment(last.time, self.now.date())}" if last else "最近没有发言"
        return f"{member.name}（{'，'.join(filter(None, [member.department, *member.aliases[:2], spoke]))}）"

    @cached_property
    def recent(self) -> list[Message]:
        return messages.latest(self.session, self.group, self.now, RECENT)
