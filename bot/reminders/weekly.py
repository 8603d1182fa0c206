"""The weekly report: finished, slipped, overdue and stalled work."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from bot import groups
from bot.app import App
from bot.delivery import outbox
from bot.delivery.post import Line, Post, Section
from bot.groups import Group
from bot.minutes import schedule, wording
from bot.minutes.reader import catch_up
from bot.runs import Run
from bot.service.jobs import DIGESTS, Job, digest_queue
from rules.ledger import Action, Item, Kind, Status, fold
from rules.members import Roster
from rules.workdays import add_workdays, is_workday
from storage import jobs, ledger, members
from storage.database import Session

WEEKLY_JOB = "weekly"
MADE_UP_WITHIN = timedelta(days=4)
STALLED_AFTER = timedelta(days=7)
MAX_LINES = 15


@lru_cache(maxsize=16)
def _working_days(day: date) -> tuple[date, ...]:
    """Those of the day's week."""
    week = (day + timedelta(days=offset - day.weekday()) for offset in range(7))
    return tuple(filter(is_workday, week))


def _slot(group: Group, now: datetime) -> datetime | None:
    """The time of the latest report, while it is still worth making up."""
    config = group.config
    if not (config.reminders.weekly_report and config.schedule.enabled and group.destinations) or group.paused:
        return None
    last_days = (day for weeks in (0, 1) for day in _working_days(now.date() - timedelta(weeks=weeks))[-1:])
    slots = (datetime.combine(day, config.schedule.time) for day in last_days)
    return next((slot for slot in slots if max(group.scheduled_since, now - MADE_UP_WITHIN) <= slot <= now), None)


def wanted(group: Group, now: datetime) -> jobs.NewJob | None:
    slot = _slot(group, now)
    if slot is None or schedule.due_slot(group, now):  # the minutes go first
        return None
    key = f"{WEEKLY_JOB}:{group.id}:{slot.date()}"
    return jobs.NewJob(key, WEEKLY_JOB, DIGESTS, group_id=group.id, queue=digest_queue(group.id))


def post_weekly(app: App, job: Job) -> None:
    """A group whose minutes are reviewed first gets no report unreviewed: it goes to the reviewers."""
    group = groups.load(app, job.group_id or "")
    now = group.now(app)
    slot = _slot(group, now)
    if slot is None:
        return
    run = Run(app, group, "weekly", {"day": slot.date().isoformat()})
    catch_up(run, now)
    with app.db.write() as session:
        post = replace(weekly_report(session, group, slot.date(), now), request_id=run.id)
        if review := group.config.review:
            note = Section("这份周报没有发到群里", [Line("看过之后可以直接转发，或在群里@我说“周报”。")])
            parcel = outbox.Parcel(job.key, replace(post, sections=[*post.sections, note]), review.destinations)
        else:
            parcel = outbox.Parcel(job.key, post, group.destinations)
        eventful = any(section.title for section in post.sections)
        if eventful:
            outbox.enqueue(app, session, group, parcel)
        if eventful or run.calls:
            run.store(session, "model" if run.calls else "rules", post.text if eventful else "")


def weekly_report(session: Session, group: Group, day: date, now: datetime) -> Post:
    """The report of the week that holds `day`, from what has been read up to `now` or that week's end."""
    monday = day - timedelta(days=day.weekday())
    end = min(now, datetime.combine(monday + timedelta(days=6), time.max))
    # The last report went out on the last working day before, so it is this one that covers the days off since.
    start = min(
        datetime.combine(monday, time.min), datetime.combine(add_workdays(monday, -1), group.config.schedule.time)
    )
    todos = [item for item in ledger.current(session, group, start, end).values() if item.kind is Kind.TODO]
    week = _Week(todos, members.roster(session, group), start, end)
    days = [worked for worked in _working_days(day) if worked <= end.date()] or [monday, end.date()]
    dates = "–".join(dict.fromkeys(wording.day(edge, now.date()) for edge in (days[0], days[-1])))
    sections = [Section(None, [Line(week.summary())]), *(section for section in week.sections() if section.lines)]
    return Post(f"{group.name} · {dates} 周报", sections).reworded(group.mask)


class _Week:
    def __init__(self, todos: Sequence[Item], roster: Roster, start: datetime, end: datetime) -> None:
        self._roster, self._start, self._end = roster, start, end
        self._new = [item for item in todos if item.created.time >= start and item.status is not Status.WITHDRAWN]
        self._done = [item for item in todos if item.status is Status.DONE and self._within(item, Action.DONE)]
        still_open = [item for item in todos if item.status is Status.OPEN]
        self._open = [item for item in still_open if not item.dormant(max(start, end - timedelta(weeks=1)))]
        self._dormant = len(still_open) - len(self._open)

    def _within(self, item: Item, action: Action) -> bool:
        step = item.last(action)
        return step is not None and step.time >= self._start

    def summary(self) -> str:
        if not (self._new or self._done or self._open or self._dormant):
            return "这一周没有记录到待办。"
        idle = f"，另有{self._dormant}项长期没有动静" if self._dormant else ""
        return f"新增{len(self._new)}项，完成{len(self._done)}项，还有{len(self._open)}项进行中{idle}。"

    def sections(self) -> list[Section]:
        """Each todo stands in one section."""
        late = [item for item in self._open if item.overdue(self._end)]
        slipped = [item for item in self._open if item not in late and self._first_due(item)]
        stalled = [item for item in self._open if item not in late and self._stalled(item)]
        return [
            self._section("已完成", self._done, self._reporter),
            self._section("已延期", slipped, lambda item: f" · 原定{self._first_due(item)}"),
            self._section("已逾期", late, lambda _: ""),
            self._section("未收到更新", stalled, lambda item: f" · {(self._end - item.touched).days}天没有动静"),
        ]

    def _stalled(self, item: Item) -> bool:
        """Silence about a deadline that is weeks away is no sign of trouble."""
        limit = item.due.limit if item.due else None
        return self._end - item.touched >= STALLED_AFTER and (limit is None or limit - self._end <= timedelta(weeks=1))

    def _first_due(self, item: Item) -> str:
        """The day that it was due before this week's postponements. Empty if it has not slipped."""
        moves = [
            index
            for index, step in enumerate(item.steps)
            if step.action is Action.DUE_MOVED and step.time >= self._start
        ]
        earlier = (fold(item.steps[:index])[item.key].due for index in moves)
        was = next((due.day for due in earlier if due and due.day), None)
        slipped = was and item.due and item.due.day and item.due.day > was
        return wording.day(was, self._end.date()) if was and slipped else ""

    def _reporter(self, item: Item) -> str:
        step = item.last(Action.DONE)
        name = self._roster.name(step.by) if step and step.by != item.owner else None
        return f"（{name}报告完成）" if name else ""

    def _section(self, title: str, items: Sequence[Item], remark: Callable[[Item], str]) -> Section:
        lines = [
            Line(f"· {wording.todo(item, self._roster, self._end)}{remark(item)}", item.evidence, item=item.key)
            for item in items[:MAX_LINES]
        ]
        return Section(title, lines + ([Line(f"· 另有{len(items) - MAX_LINES}项未列出")] if items[MAX_LINES:] else []))
