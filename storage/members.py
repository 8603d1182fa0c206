"""Members: who is in a group, and which member a sender is."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select, update
from sqlmodel import col

from rules.members import Member, Roster
from storage.database import Session
from storage.scope import Scope
from storage.tables.groups import MemberLinkRow, MemberRow

CONFIGURED = "config"
"""In place of a platform: an administrator wrote the id down, as `platform:id` or bare for any platform."""
NO_PLATFORM = "native"
"""Files and the API do not say whose ids they carry, so an id written for any platform is recognised in them."""
MAX_ALIASES = 12
_PREFIXED = re.compile(r"([a-z]+):(.+)")


@dataclass(frozen=True)
class Account:
    """A member's id, as a platform would take it."""

    id: str
    certain: bool
    """It was seen on that platform or written for it. Otherwise it was written with no platform."""


@dataclass(frozen=True)
class Listed:
    """A member as the group's configuration lists them."""

    name: str
    department: str | None
    aliases: Sequence[str]
    ids: Sequence[str]
    admin: bool
    left: bool


def roster(session: Session, scope: Scope) -> Roster:
    return Roster(
        Member(row.id, row.name, row.department, tuple(row.aliases), row.admin, row.left)
        for row in _rows(session, scope)
    )


def split_id(written: str) -> tuple[str | None, str]:
    """The platform, if it names one, and the id."""
    match = _PREFIXED.fullmatch(written)
    return (match[1], match[2]) if match else (None, written)


def account_on(link: MemberLinkRow, platform: str) -> Account | None:
    """None if the id is another platform's."""
    named, key = split_id(link.external_id) if link.platform == CONFIGURED else (link.platform, link.external_id)
    return Account(key, certain=named is not None) if named in (None, platform) else None


def accounts(session: Session, scope: Scope, platform: str) -> dict[int, list[Account]]:
    """By member, their ids on this platform: those seen there, then those written for it, then the bare ones."""
    found: dict[int, list[Account]] = {}
    for link in sorted(_links(session, scope), key=lambda link: (link.platform == CONFIGURED, link.external_id)):
        if account := account_on(link, platform):
            found.setdefault(link.member_id, []).append(account)
    return {member: sorted(theirs, key=lambda account: not account.certain) for member, theirs in found.items()}


def by_id(session: Session, scope: Scope, platform: str, ids: Collection[str] | None = None) -> dict[str, MemberRow]:
    """The members behind this platform's ids, or behind these. A member with no name yet is called by the id."""
    query = select(MemberLinkRow, MemberRow).join(MemberRow, col(MemberRow.id) == MemberLinkRow.member_id)
    query = query.where(col(MemberLinkRow.group_id) == scope.id)
    if ids is not None:
        query = query.where(col(MemberLinkRow.external_id).in_([*ids, *(f"{platform}:{key}" for key in ids)]))
    found = [(account, row) for link, row in session.execute(query) if (account := account_on(link, platform))]
    return {account.id: row for account, row in sorted(found, key=lambda pair: pair[0].certain)}


def all_ids(session: Session, scope: Scope) -> dict[int, list[str]]:
    ids: dict[int, list[str]] = {}
    for link in _links(session, scope):
        ids.setdefault(link.member_id, []).append(link.external_id)
    return ids


def memberships(session: Session, platform: str, external_id: str) -> dict[str, int]:
    """By group id, the member that this account is there, for the groups that it has not left."""
    query = (
        select(col(MemberRow.group_id), col(MemberRow.id))
        .join(MemberLinkRow, col(MemberLinkRow.member_id) == MemberRow.id)
        .where(col(MemberLinkRow.external_id).in_((external_id, f"{platform}:{external_id}")), ~col(MemberRow.left))
        .where(col(MemberLinkRow.platform).in_((CONFIGURED, platform)))
        .order_by(func.length(col(MemberLinkRow.external_id)))  # the id that names the platform has the last word
    )
    return dict(session.execute(query).all())


def set_left(session: Session, scope: Scope, member_id: int, left: bool) -> None:
    mine = (col(MemberRow.group_id) == scope.id) & (col(MemberRow.id) == member_id)
    session.execute(update(MemberRow).where(mine).values(left=left))


class People:
    """Tells which member a sender is, within one transaction that holds the group's lock."""

    def __init__(self, session: Session, scope: Scope, platform: str) -> None:
        self._session = session
        self._scope = scope
        self._platform = platform
        self._rows = {row.id: row for row in _rows(session, scope)}
        self._links = {link.external_id: link for link in _links(session, scope)}
        self._seen: dict[tuple[str, str | None], MemberRow] = {}

    def identify(self, name: str, external_id: str | None = None, department: str | None = None) -> MemberRow:
        """The member behind a display name and perhaps an id. An unknown sender becomes a member."""
        row = self._seen.get((name, external_id))
        if row is None:
            row = self._by_id(name, external_id) if external_id else self.find(name) or self._add(name)
            self._seen[name, external_id] = row
        if department and not (row.configured and row.department):
            row.department = department
        return row

    def find(self, name_or_id: str) -> MemberRow | None:
        link = self._link_of(name_or_id)
        return self._rows[link.member_id] if link else self._named(name_or_id)

    def without_account(self, name: str) -> MemberRow | None:
        """Whoever has an account on this platform is another person than a newcomer who shows the same name."""
        return self._named(name, {link.member_id for link in self._links.values() if account_on(link, self._platform)})

    def configure(self, listed: Sequence[Listed]) -> None:
        """Make the roster agree with the configuration. Members that it no longer lists stay, as plain members."""
        taken: set[int] = set()
        for entry in sorted(listed, key=lambda entry: not entry.ids):
            row = self._listed_row(entry, taken) or self._add(entry.name)
            taken.add(row.id)
            row.name, row.department, row.aliases = entry.name, entry.department, list(entry.aliases)
            row.admin, row.configured, row.left = entry.admin, True, entry.left
            self._drop_configured_ids(row, keep=entry.ids)
            for written in entry.ids:
                for link in self._links_of(written):
                    link.member_id = row.id
                self._link(row, written, CONFIGURED)
        for row in self._rows.values():
            if row.id not in taken:
                row.admin = row.configured = False

    def _link_of(self, external_id: str) -> MemberLinkRow | None:
        link = self._links.get(f"{self._platform}:{external_id}") or self._links.get(external_id)
        if link or self._platform != NO_PLATFORM:
            return link
        written = (link for link in self._links.values() if link.platform == CONFIGURED)
        return next((link for link in written if split_id(link.external_id)[1] == external_id), None)

    def _links_of(self, written: str) -> list[MemberLinkRow]:
        """The id as it is written, and as it has been seen on its platform or in a file."""
        platform, key = split_id(written)
        same, seen = self._links.get(written), self._links.get(key)
        return [*filter(None, [same]), *([seen] if seen and seen.platform in (platform, NO_PLATFORM) else [])]

    def _listed_row(self, entry: Listed, taken: set[int]) -> MemberRow | None:
        linked = (self._rows[link.member_id] for written in entry.ids for link in self._links_of(written))
        # A listed id must not be given to somebody who merely shares the name and has an account of their own.
        platforms = {split_id(written)[0] for written in entry.ids}
        seen = (link for link in self._links.values() if link.platform != CONFIGURED)
        others = {link.member_id for link in seen if not platforms.isdisjoint((None, link.platform))}
        named = (self._named(name, taken | others) for name in (entry.name, *entry.aliases))
        return next((row for row in (*linked, *named) if row and row.id not in taken), None)

    def _drop_configured_ids(self, row: MemberRow, keep: Sequence[str]) -> None:
        for link in list(self._links.values()):
            if link.member_id == row.id and link.platform == CONFIGURED and link.external_id not in keep:
                self._session.delete(self._links.pop(link.external_id))
        self._session.flush()

    def _by_id(self, name: str, external_id: str) -> MemberRow:
        if link := self._link_of(external_id):
            row = self._rows[link.member_id]
            if name != external_id:
                self._rename(row, name)
            return row
        row = self.without_account(name) or self._add(name)
        self._link(row, external_id, self._platform)
        return row

    def _named(self, name: str, excluded: Collection[int] = ()) -> MemberRow | None:
        wanted = name.casefold()
        rows = [row for row in self._rows.values() if row.id not in excluded]
        named = [row for row in rows if row.name.casefold() == wanted]
        named = named or [row for row in rows if any(alias.casefold() == wanted for alias in row.aliases)]
        return min(named, key=lambda row: (row.left, row.id), default=None)

    def _rename(self, row: MemberRow, name: str) -> None:
        if name == row.name or name in row.aliases:
            return
        alias = name if row.configured else row.name
        if not row.configured:
            row.name = name
        if not self._link_of(alias) and not self._named(alias, {row.id}) and len(row.aliases) < MAX_ALIASES:
            row.aliases = [*row.aliases, alias]

    def _add(self, name: str) -> MemberRow:
        row = MemberRow(group_id=self._scope.id, name=name, aliases=[])
        self._session.add(row)
        self._session.flush()
        self._rows[row.id] = row
        return row

    def _link(self, row: MemberRow, external_id: str, platform: str) -> None:
        link = self._links.get(external_id)
        if link is None:
            link = MemberLinkRow(group_id=self._scope.id, external_id=external_id, platform=platform, member_id=row.id)
            self._session.add(link)
            self._links[external_id] = link
        link.member_id = row.id


def _rows(session: Session, scope: Scope) -> Sequence[MemberRow]:
    return session.scalars(
        select(MemberRow).where(col(MemberRow.group_id) == scope.id).order_by(col(MemberRow.id))
    ).all()


def _links(session: Session, scope: Scope) -> Sequence[MemberLinkRow]:
    return session.scalars(select(MemberLinkRow).where(col(MemberLinkRow.group_id) == scope.id)).all()
