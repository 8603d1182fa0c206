"""Loading, creating and configuring groups."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from bot.app import App
from bot.delivery.destination import Destination
from bot.errors import UserError
from bot.groups.config import GroupConfig
from rules.masking import mask
from storage import groups, members
from storage.database import Session
from storage.scope import Scope

GROUP_ID = r"^[^\x00-\x1f\x7f/]{1,128}$"


class UnknownGroupError(UserError):
    def __init__(self, group_id: str) -> None:
        super().__init__(f"There is no group {group_id!r}. `guanjia groups list` shows those there are.")


class UnknownPlatformError(UserError):
    def __init__(self, written: str, platforms: Collection[str]) -> None:
        super().__init__(
            f"The member id {written!r} begins with no known platform ({', '.join(sorted(platforms))}). "
            f"If the colon is part of an id from a file or the API, write {members.NO_PLATFORM}:{written}"
        )


@dataclass(frozen=True)
class Group(Scope):
    """A group as it stood when loaded. Its times are local."""

    config: GroupConfig
    title: str | None
    home: Destination | None
    paused: bool
    scheduled_since: datetime
    posted_day: date | None
    posted_until: datetime | None

    @property
    def name(self) -> str:
        return self.config.name or self.title or self.id

    @property
    def destinations(self) -> list[Destination]:
        """Where its posts go."""
        return self.config.destinations or ([self.home] if self.home else [])

    def now(self, app: App) -> datetime:
        return self.local(app.clock())

    def mask(self, text: str) -> str:
        return mask(text, phones=self.config.mask_phones)


def find(app: App, session: Session, group_id: str) -> Group | None:
    row = groups.get(session, group_id) if re.fullmatch(GROUP_ID, group_id) else None
    return _group(app, row) if row else None


def load(app: App, group_id: str) -> Group:
    with app.db.read() as session:
        group = find(app, session, group_id)
    if group is None:
        raise UnknownGroupError(group_id)
    return group


def every(app: App) -> list[Group]:
    with app.db.read() as session:
        return [_group(app, row) for row in groups.every(session)]


def ensure(app: App, session: Session, group_id: str) -> Group:
    """The group, created if it is new, and locked for the rest of the transaction."""
    if not re.fullmatch(GROUP_ID, group_id):
        raise UserError("A group id has 1 to 128 characters, and no slash or control character")
    return _group(app, groups.ensure(session, group_id, app.clock()))


def lock_free(app: App, session: Session, ids: Collection[str]) -> dict[str, Group]:
    """By id, those of the groups that exist and can be locked without waiting."""
    rows = groups.lock_free(session, [group_id for group_id in ids if re.fullmatch(GROUP_ID, group_id)])
    return {row.id: _group(app, row) for row in rows}


def configure(app: App, group_id: str, config: GroupConfig) -> Group:
    """Replace the group's configuration, creating the group if need be."""
    if config.every_destination:
        from bot.delivery.senders import check  # loads every channel

        for destination in config.every_destination:
            check(app, destination)
    with app.db.write() as session:
        old = ensure(app, session, group_id)
        if (old.config.schedule, old.config.timezone) != (config.schedule, config.timezone) or not old.destinations:
            groups.change(session, group_id, scheduled_since=app.clock())
        groups.change(session, group_id, config=config.stored())
        if (old.config.members, old.config.admins) != (config.members, config.admins):
            _check_platforms(app, session, old, config)
            members.People(session, old, members.CONFIGURED).configure(_listed(config))
        return ensure(app, session, group_id)


def set_home(app: App, session: Session, group: Group, home: Destination | None) -> None:
    """Where the group's own channel can post, if anywhere. No post is owed from before one could be made."""
    groups.change(session, group.id, home=home.model_dump(exclude_none=True) if home else None)
    if not group.destinations:
        groups.change(session, group.id, scheduled_since=app.clock())


def _check_platforms(app: App, session: Session, group: Group, config: GroupConfig) -> None:
    """A misspelt platform would leave its member unrung, and nobody would be told."""
    seen = {known for ids in members.all_ids(session, group).values() for known in ids}
    for written in (known for member in config.members for known in member.id if known not in seen):
        if platform := members.split_id(written)[0]:
            from bot.delivery.senders import senders  # loads every channel

            platforms = {sender.platform for sender in senders(app).values()}
            if platform not in (*platforms, members.NO_PLATFORM):
                raise UnknownPlatformError(written, platforms)


def _listed(config: GroupConfig) -> list[members.Listed]:
    admins = set(config.admins)
    return [
        members.Listed(
            name=member.name,
            department=member.department or None,
            aliases=member.aliases,
            ids=member.id,
            admin=member.admin or not admins.isdisjoint((member.name, *member.aliases)),
            left=member.left,
        )
        for member in config.members
    ]


@lru_cache(maxsize=4096)
def _parsed(stored: str) -> GroupConfig:
    """Every message loads its group, and every tick loads them all."""
    return GroupConfig.model_validate(json.loads(stored))


def _group(app: App, row: groups.Record) -> Group:
    config = _parsed(row.config)
    scope = Scope(row.id, ZoneInfo(config.timezone or app.settings.timezone))
    return Group(
        id=scope.id,
        zone=scope.zone,
        config=config,
        title=row.title,
        home=Destination.model_validate(row.home) if row.home else None,
        paused=row.paused,
        scheduled_since=scope.local(row.scheduled_since),
        posted_day=row.posted_day,
        posted_until=scope.local(row.posted_until) if row.posted_until else None,
    )
