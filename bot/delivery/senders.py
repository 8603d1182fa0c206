"""The sending half of a channel's contract."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import timedelta
from typing import ClassVar

from bot.app import App
from bot.delivery.destination import Destination
from bot.delivery.markup import Markup
from bot.errors import UserError
from bot.service.features import features
from bot.service.jobs import JobError
from storage import members
from storage.database import Session
from storage.members import Account
from storage.scope import Scope


class DeliveryError(JobError):
    """The platform did not take the message. The text holds no address or key."""


class UnansweredError(DeliveryError):
    """The request may have reached the platform, and no verdict came back."""


@dataclass(frozen=True)
class Part:
    """One message of a post."""

    text: str
    key: str
    """The same on every attempt, 32 characters long: for platforms that take an idempotency key."""
    request_id: str | None = None


@dataclass(frozen=True)
class Rate:
    limit: int
    window: timedelta = timedelta(minutes=1)


class Sender(ABC):
    """Delivers to one kind of destination. One instance serves all threads."""

    platform: ClassVar[str]
    """Whose member ids its mentions take."""
    title: ClassVar[str | None] = None
    """The Chinese name under which the console offers it. None for a kind that only the channel itself uses."""
    markup: ClassVar[Markup]
    rates: ClassVar[tuple[Rate, ...]] = ()
    """Kept to for each `rate_key`, across processes."""
    idempotent_for: ClassVar[timedelta | None] = None
    """For this long, sending the same part again shows it once."""
    private: ClassVar[bool] = False
    """Its target is a member's id on `platform`, and only that member sees the post."""

    def __init__(self, app: App) -> None:
        self.app = app

    @property
    def configured(self) -> bool:
        """Whether the settings that it needs are there."""
        return True

    def fault(self, destination: Destination) -> str | None:
        """Why this destination cannot be right, judged without sending anything."""
        return None

    def accepts(self, account: Account) -> bool:
        """Whether this can be the id of a member on `platform`. One that cannot is neither mentioned nor written to."""
        return True

    def accounts(self, session: Session, scope: Scope) -> dict[int, Account]:
        """By member, the best id that it accepts."""
        known = members.accounts(session, scope, self.platform)
        return {member: best for member, theirs in known.items() if (best := next(filter(self.accepts, theirs), None))}

    def rate_key(self, destination: Destination) -> str:
        return destination.fingerprint

    @abstractmethod
    def send(self, destination: Destination, part: Part) -> None:
        """Return only once the platform has accepted it. Otherwise raise DeliveryError."""


def senders(app: App) -> dict[str, Sender]:
    """By kind of destination."""
    return app.once(_make_senders)


def _make_senders(app: App) -> dict[str, Sender]:
    return {kind: make(app) for feature in features() for kind, make in feature.senders.items()}


def check(app: App, destination: Destination) -> Sender:
    """The destination's sender, or an error that says what is wrong with it."""
    known = senders(app)
    if destination.kind not in known:
        raise UserError(f"Unknown destination kind {destination.kind!r}. The kinds are: {', '.join(sorted(known))}")
    if fault := known[destination.kind].fault(destination):
        raise UserError(f"Destination {destination.label}: {fault}")
    return known[destination.kind]
