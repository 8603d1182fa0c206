"""Reminding owners of their deadlines: one look a working day, and one post for all."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time

from pydantic import TypeAdapter

from bot import groups
from bot.app import App
from bot.delivery import outbox
from bot.delivery.destination import Destination
from bot.delivery.post import Line, Post, Section
from bot.delivery.senders import senders
from bot.groups import Group
from bot.minutes import wording
from bot.minutes.reader import HORIZON, catch_up
from bot.runs import Run
from bot.service.jobs import DIGESTS, Job, digest_queue
from rules.ledger import Action, Item, Kind, Origin, Status
from rules.members import Roster
from rules.workdays import add_workdays, is_workday
from storage import arrivals, jobs, ledger, members, messages, shared
from storage.database import Session
from storage.tables.messages import Reader

DEADLINES_JOB = "deadlines"
TIMES_OVERDUE = 2
WORKDAYS_BETWEEN = 2


@dataclass(frozen=True)
class Chase:
    """How often one owner has been reminded of one deadline."""

    terms: str
    """The owner and the deadline. When either changes, the count starts again."""
    warned: bool = False
    overdue: int = 0
    last_overdue: date | None = None


@dataclass
class Record:
    """A group's last look at its deadlines."""

    day: date | None = None
    chases: dict[int, Chase] = field(default_factory=dict)
    """By number, every open todo that had a deadline then."""


_RECORDS = TypeAdapter(Record)


def wanted(group: Group, now: datetime) -> jobs.NewJob | None:
    config = group.config.reminders
    if not config.enabled or group.paused or not (group.destinations or config.private):
        return None
    if not (config.start <= now.time() < config.end and is_workday(now.date())):
        return None
    key = f"{DEADLINES_JOB}:{group.id}:{now.date()}"
    return jobs.NewJob(key, DEADLINES_JOB, DIGESTS, group_id=group.id, queue=digest_queue(group.id))


def remind(app: App, job: Job) -> None:
    group = groups.load(app, job.group_id or "")
    now = group.now(app)
    if not wanted(group, now):  # the job was held up, or the settings have changed
        return
    run = Run(app, group, "reminders")
    if _worth_reading(app, group, now):
        catch_up(run, now)
    with app.db.write() as session:
        group, roster = groups.ensure(app, session, group.id), members.roster(session, group)
        due, record = _look(app, session, group, now)
        if wanted(group, now):
            shared.put(session, _key(group), _RECORDS.dump_python(record, mode="json"), group_id=group.id)
        else:
            due = []
        for name, places, items in _batches(app, session, group, due):
            post = _post(group, roster, items, now, run.id)
            outbox.enqueue(app, session, group, outbox.Parcel(f"{job.key}:{name}", post, places))
        if due or run.calls:
            output = _post(group, roster, due, now, run.id).reworded(group.mask).text if due else ""
            run.store(session, "model" if run.calls else "rules", output)


def _key(group: Group) -> str:
    return f"{DEADLINES_JOB}:{group.id}"


def _worth_reading(app: App, group: Group, now: datetime) -> bool:
    """Today's talk can only call a reminder off, so with nobody to remind it is left for the minutes."""
    with app.db.read() as session:
        older = messages.read_by(session, group, Reader.NOBODY, now - HORIZON, datetime.combine(now, time.min), 1)
        return bool(older or _look(app, session, group, now)[0])


def _look(app: App, session: Session, group: Group, now: datetime) -> tuple[list[Item], Record]:
    """The todos to remind of today, and the record as it is once that is done."""
    record, today = _RECORDS.validate_python(shared.get(session, _key(group), app.clock()) or {}), now.date()
    if record.day == today:
        return [], record
    roster = members.roster(session, group)
    due, chases = [], {}
    for item in ledger.current(session, group, now, now).values():
        limit = item.due.limit if item.due else None
        if item.kind is not Kind.TODO or item.status is not Status.OPEN or limit is None:
            continue
        chase, terms = record.chases.get(item.number), f"{item.owner} {limit.isoformat()}"
        if chase is None and _is_history(session, group, item, limit):
            chase = Chase(terms, overdue=TIMES_OVERDUE)
        elif chase is None or chase.terms != terms:
            chase = Chase(terms)
        chases[item.number] = _advanced(chase, limit, now) if _may_chase(item, roster, now) else chase
        if chases[item.number] != chase:
            due.append(item)
    return due, Record(today, chases)


def _is_history(session: Session, group: Group, item: Item, limit: datetime) -> bool:
    """It was late before its deadline reached us, or before the group had posts, and no member has edited it."""
    if any(step.origin is Origin.MEMBER for step in item.steps):
        return False
    dated = item.last(Action.DUE_MOVED) or item.created
    learnt = arrivals.stored_at(session, group, dated.evidence[0]) if dated.evidence else None
    return limit < max(group.scheduled_since, learnt or dated.time)


def _may_chase(item: Item, roster: Roster, now: datetime) -> bool:
    """Nobody is chased over a todo that was spoken of today, or that may be no todo, or finished already."""
    owner = roster.get(item.owner)
    return (
        bool(owner and not owner.left and not item.doubt and not item.dormant(now)) and item.touched.date() < now.date()
    )


def _advanced(chase: Chase, limit: datetime, now: datetime) -> Chase:
    today = now.date()
    if limit >= now:
        return replace(chase, warned=True) if limit.date() <= add_workdays(today, 1) else chase
    rested = chase.last_overdue is None or today >= add_workdays(chase.last_overdue, WORKDAYS_BETWEEN)
    return (
        replace(chase, overdue=chase.overdue + 1, last_overdue=today)
        if rested and chase.overdue < TIMES_OVERDUE
        else chase
    )


def _batches(
    app: App, session: Session, group: Group, due: Sequence[Item]
) -> list[tuple[str, Sequence[Destination], list[Item]]]:
    """A name, the destinations and the todos of each post."""
    alone = _private_places(app, session, group) if due and group.config.reminders.private else {}
    batches: list[tuple[str, Sequence[Destination], list[Item]]] = [
        (str(owner), [place], [item for item in due if item.owner == owner]) for owner, place in alone.items()
    ]
    batches.append(("group", group.destinations, [item for item in due if item.owner not in alone]))
    return [batch for batch in batches if batch[2]]


def _private_places(app: App, session: Session, group: Group) -> dict[int, Destination]:
    """An id that is known to be its platform's is preferred to one that only may be."""
    ways = [
        (account, member, kind)
        for kind, sender in senders(app).items()
        if sender.private and sender.configured
        for member, account in sender.accounts(session, group).items()
    ]
    ways.sort(key=lambda way: way[0].certain)
    return {member: Destination(kind=kind, target=account.id) for account, member, kind in ways}


def _post(group: Group, roster: Roster, items: Sequence[Item], now: datetime, request_id: str) -> Post:
    def lines(*, late: bool) -> list[Line]:
        chosen = sorted((item for item in items if item.overdue(now) == late), key=lambda item: item.owner or 0)
        return [Line(f"· {wording.todo(item, roster, now)}", item.evidence, item.owner, item.key) for item in chosen]

    number = items[0].number
    hint = Line(f"已完成或要改期，在群里@我说“完成 {number}”或“{number} 改到下周三”即可。")
    sections = [Section("即将到期", lines(late=False)), Section("已过期限，未收到更新", lines(late=True))]
    title = f"{group.name} · {wording.day(now.date(), now.date())} 待办提醒"
    return Post(title, [*(section for section in sections if section.lines), Section(None, [hint])], request_id)
