"""Taking a message out of all output, and putting it in."""

from sqlalchemy import select
from sqlmodel import col

from storage import groups, ledger, search
from storage.database import Session
from storage.scope import Scope
from storage.tables.messages import Hidden, MessageRow, Role


def hide(session: Session, scope: Scope, seq: int, reason: Hidden) -> None:
    """The steps and topics that rest on the message go with it. A recall also erases its text."""
    row = _locked(session, scope, seq)
    if row is None or row.hidden == Hidden.RECALLED:
        return
    row.hidden = reason
    if reason is Hidden.RECALLED:
        row.text, row.quote = "", None
    _settle(session, scope, row)


def unhide(session: Session, scope: Scope, seq: int) -> None:
    """Bring back an omitted message, with what rested on it."""
    row = _locked(session, scope, seq)
    if row and row.hidden == Hidden.OMITTED:
        row.hidden = None
        _settle(session, scope, row)


def set_role(session: Session, scope: Scope, seq: int, role: Role) -> None:
    """Said to the bot can turn out to be talk, which is then read and searched like any other."""
    if row := _locked(session, scope, seq):
        row.role = role
        _settle(session, scope, row)


def _locked(session: Session, scope: Scope, seq: int) -> MessageRow | None:
    groups.get(session, scope.id, lock=True)
    return session.scalar(select(MessageRow).where(col(MessageRow.group_id) == scope.id, col(MessageRow.seq) == seq))


def _settle(session: Session, scope: Scope, row: MessageRow) -> None:
    session.flush()
    search.MESSAGES.remove(session, [row.seq])
    if row.hidden is None and row.role == Role.TALK:
        search.MESSAGES.add(session, scope, [(row.seq, search.message_text(row.text, row.quote))])
    ledger.advance(session, scope)
    ledger.reindex(session, scope, {step.key for step in ledger.steps_at(session, scope, scope.local(row.time))})
