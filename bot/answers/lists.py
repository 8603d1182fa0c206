"""Todo lists and the minutes of a period, which code renders from the ledger."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from bot.answers import wording as answer_wording
from bot.answers.request import Reply, Request
from bot.answers.settings import settings
from bot.delivery.post import Line, Post, Section
from bot.minutes import view, wording
from bot.minutes.compose import compose
from bot.minutes.reader import HORIZON, catch_up
from bot.runs import Run
from rules.ledger import IDLE_AFTER, IDLE_PAST_DUE, Action, Item, Kind, Status
from rules.members import Roster
from rules.query.matching import Matcher
from rules.query.todos import Wanted, wanted
from rules.script import plain
from storage import ledger, messages, retrieval
from storage.database import Session
from storage.tables.messages import Reader

MAX_LINES = 20
LONGEST_PERIOD = timedelta(days=92)
READING_PATIENCE = 3
"""Reading a day's talk may take so many times as long as an answer."""


def todos(run: Run, request: Request, roster: Roster) -> Reply:
    group, now = run.group, request.now
    want = wanted(request.text, request.asker, roster, now, group.config.glossary)
    catch_up(run, now, hurry=_hurry(run))
    with run.app.db.read() as session:
        found, unloaded = _admitted(session, run, want, now)
        on_subject = _on_subject(session, run, want, found)
        by_model, notes = _notes(session, run, now)
    subject = ""
    if want.subject and (on_subject or want.insists):
        found, subject = on_subject, "".join(f"“{phrase[:16]}”" for phrase in want.subject.phrases[:3])
    name = _heading(want, subject, bool(found))
    if not found:
        post = answer_wording.post([Line(f"{name}。"), *notes])
        return Reply(post, "todos", "not_found" if subject else "ok", _mode(by_model))
    found.sort(key=lambda item: _order(item, now))
    lines = [_line(item, roster, now) for item in found[:MAX_LINES]]
    count = len(found) + unloaded
    if count > MAX_LINES:
        lines.append(Line(f"· 另有{count - MAX_LINES}项未列出，可以按人、部门或期限再问"))
    return Reply(Post(None, [Section(f"{name}（{count}项）", [*lines, *notes])]), "todos", "ok", _mode(by_model))


def troubles(run: Run, request: Request, roster: Roster) -> Reply:
    """What the ledger can say about risks: open conflicts, and late todos."""
    group, now = run.group, request.now
    catch_up(run, now, hurry=_hurry(run))
    with run.app.db.read() as session:
        keys = ledger.current_keys(session, group, now - IDLE_AFTER, due=(now - IDLE_PAST_DUE, now))
        items = [item for item in ledger.items(session, group, keys, now).values() if item.status is Status.OPEN]
        by_model, notes = _notes(session, run, now)
    disputed = [Line(f"· {item.text}", item.evidence, item=item.key) for item in items if item.kind is Kind.CONFLICT]
    late = sorted(
        (item for item in items if item.overdue(now) and not item.dormant(now)), key=lambda item: _order(item, now)
    )
    sections = [
        Section("还没对上的说法", disputed[-MAX_LINES // 4 :]),
        Section("已逾期的待办", [_line(item, roster, now) for item in late[: MAX_LINES // 2]]),
    ]
    sections = [section for section in sections if section.lines] or [
        Section(None, [Line("没有记录到分歧或逾期的待办。")])
    ]
    return Reply(Post(None, [*sections, Section(None, notes)]), "open", "ok", _mode(by_model))


def minutes(run: Run, request: Request, days: tuple[date, date] | None) -> Reply:
    """With no days named, those of the last day on which the group talked."""
    now = request.now
    if days is None:
        with run.app.db.read() as session:
            latest = messages.latest(session, run.group, now, 1)
        days = (latest[0].time.date(),) * 2 if latest else (now.date(), now.date())
    first, last = days[0], min(days[1], now.date())
    if first > last:
        return Reply(Post.of(f"{wording.day(first, now.date())}还没到，没有可整理的记录。"), "minutes", "not_found")
    period = view.Period.of_days(max(first, last - LONGEST_PERIOD), last, now)
    made = view.make(run, period, hurry=_hurry(run), post_only=True)
    post = compose(made, run.id)
    if last - first > LONGEST_PERIOD:
        post = replace(post, sections=[*post.sections, Section(None, [Line(f"一次最多整理{LONGEST_PERIOD.days}天。")])])
    return Reply(post, "minutes", "ok" if made.messages else "not_found", _mode(made.mode == "model"))


def _hurry(run: Run) -> float:
    return READING_PATIENCE * settings(run.app).answer_timeout


def _mode(by_model: bool) -> Literal["rules", "model"]:
    return "model" if by_model else "rules"


def _notes(session: Session, run: Run, now: datetime) -> tuple[bool, list[Line]]:
    """Whether the model read all that the list rests on, and what the list should say about itself."""
    by_model = run.app.model is not None and not messages.read_by(
        session, run.group, Reader.RULES, now - HORIZON, now, 1
    )
    notes = [answer_wording.PARTIAL] if messages.partial_view(session, run.group, now) else []
    return by_model, [Line(note) for note in (notes if by_model else [*notes, answer_wording.BY_RULES])]


def _admitted(session: Session, run: Run, want: Wanted, now: datetime) -> tuple[list[Item], int]:
    """The todos that a list is about, and how many more it has that come too late to be shown."""
    unloaded = 0
    if want == Wanted(owners=want.owners, whose=want.whose):
        keys, unloaded = retrieval.first_todo_keys(session, run.group, now, want.owners, MAX_LINES)
    else:
        since, due_by = None, now if want.overdue else None
        if want.days and want.status is not Status.OPEN:
            since = datetime.combine(want.days[0], time.min)
        elif want.days and not want.given:
            due_by = datetime.combine(want.days[1], time.max)
        keys = retrieval.todo_keys(session, run.group, want.status, now, owners=want.owners, since=since, due_by=due_by)
    return [item for item in ledger.items(session, run.group, keys, now).values() if want.admits(item, now)], unloaded


def _on_subject(session: Session, run: Run, want: Wanted, items: Sequence[Item]) -> list[Item]:
    if want.subject is None:
        return []
    first = messages.by_seq(session, run.group, {seq for item in items for seq in item.created.evidence[:1]})
    matcher = Matcher(replace(want.subject, terms=[term for term in want.subject.terms if term.force == 1]), {}, 0)

    def text(item: Item) -> str:
        return " ".join([item.text, *(first[seq].text for seq in item.created.evidence[:1] if seq in first)])

    return [item for item in items if matcher.share(matcher.credits(plain(text(item)))) >= 0.7]


def _heading(want: Wanted, subject: str, any_found: bool) -> str:
    closed = {Status.DONE: "完成", Status.CANCELLED: "取消"}.get(want.status)
    kinds = [
        f"{want.by_whom}安排" if want.by_whom else "",
        f"与{subject}有关" if subject else "",
        f"{want.days_text}{closed or ('新增' if want.given else '到期')}" if want.days else "",
        "已逾期" if want.overdue else "",
        "没人认领" if want.unowned else "",
        "没定期限" if want.undated else "",
    ]
    kind = "、".join(filter(None, kinds))
    if not any_found:
        return f"{want.whose}{'名下' if want.whose else ''}没有记录到{kind or '未完成'}的待办"
    return f"{want.whose}{kind}的待办" if want.whose or kind else "未完成的待办"


def _order(item: Item, now: datetime) -> tuple[bool, float, int]:
    """Open todos by deadline, with the long idle last. Closed ones from the latest."""
    if item.status is not Status.OPEN:
        return False, -item.touched.timestamp(), item.number
    limit = item.due.limit if item.due else None
    return item.dormant(now), (limit - now).total_seconds() if limit else float("inf"), item.number


def _line(item: Item, roster: Roster, now: datetime) -> Line:
    remarks = []
    if item.status is not Status.OPEN and (step := item.last(Action.DONE, Action.CANCELLED)):
        reporter = roster.name(step.by) if step.by != item.owner else None
        remarks.append(wording.moment(step.time, now.date()) + (f" {reporter}报告" if reporter else ""))
    elif item.owner is None:
        remarks.append(wording.NO_OWNER)
    if item.doubt:
        remarks.append("待确认")
    return Line(" · ".join([f"· {wording.todo(item, roster, now)}", *remarks]), item.evidence, item=item.key)
