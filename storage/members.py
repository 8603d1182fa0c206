"""Members: who is in a group, and which member a sender is."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlmodel import col

from rules.members import Member, Roster
from storage.database import Session
from storage.scope import Scope
from storage.tables.groups import MemberLinkRow, MemberRow

CONFIGURED = "config"
"""The platform of an id that an administrator wrote down, which is taken to hold on any platform."""
MAX_ALIASES = 12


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


def platform_ids(session: Session, scope: Scope, platform: str) -> dict[int, str]:
    """By member, the id to mention them with on this platform."""
    usable = (CONFIGURED, platform)
    links = [link for link in _links(session, scope) if link.platform in usable]
    return {link.member_id: link.external_id for link in sorted(links, key=lambda link: usable.index(link.platform))}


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
        .where(col(MemberLinkRow.external_id) == external_id, ~col(MemberRow.left))
        .where(col(MemberLinkRow.platform).in_((CONFIGURED, platform)))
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
        link = self._links.get(name_or_id)
        return self._rows[link.member_id] if link else self._named(name_or_id)

    def configure(self, listed: Sequence[Listed]) -> None:
        """Make the roster agree with the configuration. Members that it no longer lists stay, as plain members."""
        taken: set[int] = set()
        for entry in sorted(listed, key=lambda entry: not entry.ids):
            row = self._listed_row(entry, taken) or self._add(entry.name)
            taken.add(row.id)
            row.name, row.department, row.aliases = entry.name, entry.department, list(entry.aliases)
            row.admin, row.configured, row.left = entry.admin, True, entry.left
            self._drop_configured_ids(row, keep=entry.ids)
            for external_id in entry.ids:
                self._link(row, external_id, CONFIGURED)
        for row in self._rows.values():
            if row.id not in taken:
                row.admin = row.configured = False

    def _listed_row(self, entry: Listed, taken: set[int]) -> MemberRow | None:
        linked = (self._rows[self._links[known].member_id] for known in entry.ids if known in self._links)
        # A listed id must not be given to somebody who merely shares the name and has an account of their own.
        others = (
            {link.member_id for link in self._links.values() if link.platform != CONFIGURED} if entry.ids else set()
        )
        named = (self._named(name, taken | others) for name in (entry.name, *entry.aliases))
        return next((row for row in (*linked, *named) if row and row.id not in taken), None)

    def _drop_configured_ids(self, row: MemberRow, keep: Sequence[str]) -> None:
        for link in list(self._links.values()):
            if link.member_id == row.id and link.platform == CONFIGURED and link.external_id not in keep:
                self._session.delete(self._links.pop(link.external_id))
        self._session.flush()

    def _by_id(self, name: str, external_id: str) -> MemberRow:
        if link := self._links.get(external_id):
            row = self._rows[link.member_id]
            if name != external_id:
                self._rename(row, name)
            return row
        # Whoever has another account on this platform is another person, whatever name the newcomer shows.
        others = {link.member_id for link in self._links.values() if link.platform in (self._platform, CONFIGURED)}
        row = self._named(name, others) or self._add(name)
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
        if alias not in self._links and not self._named(alias, {row.id}) and len(row.aliases) < MAX_ALIASES:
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
