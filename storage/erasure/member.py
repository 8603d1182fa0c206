"""Erasing a member from one group: what they said, what was made of it, and their name in what others said."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, delete, select, tuple_, update
from sqlmodel import col

from rules.ledger import Action, Key, Kind
from rules.members import Member, Roster
from storage import arrivals, groups, indexes, ledger, members, retention, search
from storage.database import Database, Session, chunks
from storage.erasure import leftovers
from storage.scope import Scope
from storage.tables.documents import DocumentRow
from storage.tables.groups import MemberRow
from storage.tables.ledger import StepRow, TopicRow
from storage.tables.messages import Hidden, MessageRow, Role
from storage.tables.reminders import ReminderRow
from storage.tables.runs import FeedbackRow, RunRow
from storage.tables.work import JobRow, State

SOMEBODY = "某成员"
_PAGE = 1000
_SHORTEST_ID = 3
"""A shorter one cannot be told from a number or a word."""
_WORDS_ALONE = (Action.NOTED, Action.REWORDED, Action.ASKED, Action.ANSWERED)
"""Steps that mean nothing without their words."""


class BusyError(Exception):
    """A running job of the group has read what is being erased, and would store it again."""


def ids_by_member(session: Session, scope: Scope) -> dict[int, set[str]]:
    """Each id as it was written, and without its platform."""
    found = members.all_ids(session, scope)
    return {member: {*ids, *(members.split_id(written)[1] for written in ids)} for member, ids in found.items()}


@dataclass(frozen=True)
class Traces:
    """What a member is known by."""

    member: Member
    roster: Roster
    names: frozenset[str]
    """In lower case, without those that another member has too."""
    ids: frozenset[str]
    digests: frozenset[str]
    """Of their messages, for knowing a quote that names no author."""

    @classmethod
    def of(cls, session: Session, scope: Scope, member: Member) -> "Traces":
        theirs = select(col(MessageRow.sender), col(MessageRow.digest)).where(_said_by(scope, member))
        said = session.execute(theirs).all()
        ids = ids_by_member(session, scope).get(member.id, set())
        shown = {*member.names, *(sender for sender, _ in said), *ids}
        called = {name for name in shown if name not in ids or len(name) >= _SHORTEST_ID}
        others = [other for other in members.roster(session, scope) if other.id != member.id]
        names = {name.lower() for name in called} - {name.lower() for other in others for name in other.names}
        # The others are listed so that 林晓 is not found in 林晓东.
        roster = Roster([*others, replace(member, aliases=tuple(called))])
        return cls(member, roster, frozenset(names), frozenset(ids), frozenset(digest for _, digest in said))

    def unnamed(self, text: str) -> str:
        for naming in reversed(self.roster.find(text)):
            start = naming.start + naming.at
            name, rest = text[start : naming.end], text[naming.end :]
            # user1 is not named in user12, and 1001 without the sign is more likely an amount than an id.
            other = (name.isascii() and rest[:1].isdigit()) or (name.isdigit() and not naming.at)
            if name.lower() in self.names and not other:
                text = text[:start] + SOMEBODY + rest
        return text

    def named_in(self, text: str) -> bool:
        return self.unnamed(text) != text

    def identified_in(self, key: str) -> bool:
        return leftovers.holds_id(key, [known for known in self.ids if len(known) >= _SHORTEST_ID])


def erase(database: Database, scope: Scope, traces: Traces, now: datetime, config: dict[str, Any]) -> None:
    """`config` is the group's, without them. The member goes last, so an interrupted erasure can be run again."""
    place: tuple[datetime, int] | None = None
    while True:
        with database.write() as session:
            groups.get(session, scope.id, lock=True)
            if (place := _clean_page(session, scope, traces, place)) is None:
                _erase_the_rest(session, scope, traces, now)
                groups.change(session, scope.id, config=config)
                return


def _clean_page(
    session: Session, scope: Scope, traces: Traces, after: tuple[datetime, int] | None
) -> tuple[datetime, int] | None:
    """Take them out of a page of other people's messages, and return where the page ends."""
    time, seq = col(MessageRow.time), col(MessageRow.seq)
    query = select(MessageRow).where(col(MessageRow.group_id) == scope.id, col(MessageRow.author) != traces.member.id)
    query = query.where(time >= after[0], tuple_(time, seq) > after) if after else query
    rows = session.scalars(query.order_by(time, seq).limit(_PAGE)).all()
    for row in rows:
        if traces.member.id in (row.mentions or ()):
            row.mentions = [member for member in row.mentions or () if member != traces.member.id] or None
        cleaned = traces.unnamed(row.text), _quote(row.quote, traces)
        if cleaned != (row.text, row.quote):
            row.text, row.quote = cleaned
            indexes.forget_messages(session, [row.seq])
            if row.hidden is None and row.role == Role.TALK:
                search.MESSAGES.add(session, scope, [(row.seq, search.message_text(*cleaned))])
    return (rows[-1].time, rows[-1].seq) if rows else None


def _quote(quote: dict[str, Any] | None, traces: Traces) -> dict[str, Any] | None:
    if quote is None or arrivals.digest(quote["text"]) in traces.digests:
        return None
    # A quote that names them is theirs, with the sender put in front, or is one of our posts.
    return None if traces.named_in(f"@{quote['sender'] or ''} {quote['text']}") else quote


def _erase_the_rest(session: Session, scope: Scope, traces: Traces, now: datetime) -> None:
    member = traces.member
    running = (col(JobRow.state) == State.RUNNING) & (col(JobRow.run_at) > now)
    if session.scalar(select(col(JobRow.id)).where(running, col(JobRow.group_id) == scope.id).limit(1)):
        raise BusyError
    ledger.advance(session, scope)
    seqs = set(session.scalars(select(col(MessageRow.seq)).where(_said_by(scope, member))))
    _clean_ledger(session, scope, traces, seqs)
    _blank_messages(session, scope, member)
    _clean_reminders(session, scope, traces)
    connection = session.connection()
    uploaded = (col(DocumentRow.group_id) == scope.id) & (col(DocumentRow.uploader) == member.id)
    connection.execute(update(DocumentRow).where(uploaded).values(uploader=None))
    # Every prompt lists the members, and a reply rewords what it was shown.
    connection.execute(delete(FeedbackRow).where(col(FeedbackRow.group_id) == scope.id))
    connection.execute(delete(RunRow).where(col(RunRow.group_id) == scope.id))
    leftovers.drop_from_group(session, scope.id, lambda text: traces.identified_in(text) or traces.named_in(text))
    leftovers.drop_ungrouped(session, traces.identified_in, traces.named_in)
    connection.execute(delete(MemberRow).where(col(MemberRow.id) == member.id))


def _blank_messages(session: Session, scope: Scope, member: Member) -> None:
    """Theirs, and our posts that came back. As after a recall, the id stays known, so that none is stored again."""
    ours = (col(MessageRow.group_id) == scope.id) & (col(MessageRow.role) == Role.OWN)
    blank = {"author": 0, "sender": "", "text": "", "digest": "", "hidden": Hidden.RECALLED, "covered": True}
    statement = update(MessageRow).where(_said_by(scope, member) | ours)
    statement = statement.values(blank | dict.fromkeys(("sender_id", "reply_to", "mentions", "quote")))
    indexes.forget_messages(session, session.connection().scalars(statement.returning(col(MessageRow.seq))).all())


def items_of(session: Session, scope: Scope, member: Member) -> set[Key]:
    """The items that would go with them."""
    seqs = set(session.scalars(select(col(MessageRow.seq)).where(_said_by(scope, member))))
    created = select(StepRow).where(col(StepRow.group_id) == scope.id, col(StepRow.action) == Action.CREATED)
    return {_key(step) for step in session.scalars(created) if _in_their_words(step, member, seqs)}


def _in_their_words(created: StepRow, member: Member, seqs: set[int]) -> bool:
    """A todo that somebody else gave them is not theirs for having been accepted."""
    given = created.kind == Kind.TODO and created.owner == member.id
    return created.by == member.id or not seqs.isdisjoint(created.evidence[:1] if given else created.evidence)


def _clean_ledger(session: Session, scope: Scope, traces: Traces, seqs: set[int]) -> None:
    member = traces.member
    retention.drop_items(session, scope, items_of(session, scope, member))
    hidden = select(col(MessageRow.seq)).where(_said_by(scope, member), col(MessageRow.hidden).is_not(None))
    withdrawn = set(session.scalars(hidden))
    steps = session.scalars(select(StepRow).where(col(StepRow.group_id) == scope.id)).all()
    for step in steps:
        caused = step.by == member.id or not seqs.isdisjoint(step.evidence[:1])
        if caused and (step.action in _WORDS_ALONE or step.doubtful or withdrawn.intersection(step.evidence[:1])):
            session.delete(step)
        elif caused:  # what they reported done stays done
            step.by, step.text, step.evidence = None, None, []
        else:
            step.evidence = [seq for seq in step.evidence if seq not in seqs]
        step.owner = None if step.owner == member.id else step.owner
        step.text = step.text and traces.unnamed(step.text)
        step.due = step.due and step.due | {"text": traces.unnamed(step.due["text"])}
    session.flush()
    for keys in chunks(list({_key(step) for step in steps})):
        ledger.reindex(session, scope, keys)
    retention.drop_topics_citing(session, scope, seqs)
    for topic in session.scalars(select(TopicRow).where(col(TopicRow.group_id) == scope.id)):
        topic.title, topic.summary = traces.unnamed(topic.title), traces.unnamed(topic.summary)


def _clean_reminders(session: Session, scope: Scope, traces: Traces) -> None:
    member = traces.member.id
    for reminder in session.scalars(select(ReminderRow).where(col(ReminderRow.group_id) == scope.id)).all():
        if reminder.creator == member or reminder.people == [member]:  # no people would mean everyone
            session.delete(reminder)
        else:
            reminder.people = [person for person in reminder.people if person != member]
            reminder.text = traces.unnamed(reminder.text)


def _said_by(scope: Scope, member: Member) -> ColumnElement[bool]:
    return (col(MessageRow.group_id) == scope.id) & (col(MessageRow.author) == member.id)


def _key(step: StepRow) -> Key:
    return Key(Kind(step.kind), step.number)
