"""A source that has fallen silent must not look like a quiet day."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot import groups, health, intake
from bot.app import App
from bot.delivery.alerts import alert
from bot.groups import Group
from bot.minutes import wording
from bot.service.jobs import DIGESTS, Job, add_missing
from rules import silence
from storage import activity, jobs, shared
from storage.activity import Heard
from storage.database import Session

WATCH_JOB = "watch"
EVERY = timedelta(minutes=15)
LOOK_BACK = timedelta(days=30)
TOLD_TIMES = 3
"""On how many working days one silence is reported. The group may simply have ended."""
NAMED = 5
"""More silent groups than this have one cause, and share one alert."""
BAD_FOR = timedelta(minutes=30)
_JUDGED, _BAD = "watch:silences", "watch:bad:"
_LAPSED = "消息来源很可能中断了。"
_ADVICE = "如果群里其实有人发言，这段时间的纪要和待办会有遗漏。请运行 guanjia doctor 检查消息来源。"


@dataclass(frozen=True)
class Silence:
    group: Group
    since: datetime
    days: int
    mentioned: bool
    """What is said to the bot still arrives, which the full source should have brought too."""


def tick(app: App) -> None:
    slot = int(app.clock().timestamp() // EVERY.total_seconds())
    add_missing(app, [jobs.NewJob(f"{WATCH_JOB}:{slot}", WATCH_JOB, DIGESTS, queue=WATCH_JOB)])


def watch(app: App, _: Job) -> None:
    _watch_channels(app)
    _watch_groups(app)


def _watch_groups(app: App) -> None:
    """A silence is judged once for each working day that it lasts."""
    now, everyone = app.clock(), groups.every(app)
    with app.db.read() as session:
        heard = activity.last_heard(session, now - LOOK_BACK, now + EVERY, (intake.NATIVE.name, intake.UNNUMBERED))
        judged = shared.get(session, _JUDGED, now) or {}
        silences = [
            _silence(app, group, heard[group.id]) for group in everyone if group.id in heard and not group.paused
        ]
        fresh = [found for found in silences if found.days and judged.get(found.group.id) != _state(found)]
        odd = [found for found in fresh if _is_odd(session, found)]
    _tell(app, odd)
    states = {found.group.id: _state(found) for found in silences if found.days}
    if states != judged:
        with app.db.write() as session:
            shared.put(session, _JUDGED, states)


def _silence(app: App, group: Group, heard: Heard) -> Silence:
    since = group.local(heard.full)
    days = silence.silent_workdays(since.date(), group.now(app))
    return Silence(group, since, days, mentioned=group.local(heard.last).date() > since.date())


def _state(found: Silence) -> dict[str, object]:
    return {"since": found.since.isoformat(), "days": found.days}


def _is_odd(session: Session, found: Silence) -> bool:
    pause = silence.usual_pause(activity.active_on(session, found.group, silence.habit_days(found.since.date())))
    if pause is None:
        return False
    return found.days <= pause + TOLD_TIMES and (found.mentioned or found.days > pause)


def _tell(app: App, odd: list[Silence]) -> None:
    common = [found for found in odd if not found.group.config.alerts]
    if len(common) > NAMED:
        names = "、".join(found.group.name for found in common[:NAMED])
        text = f"{names}等{len(common)}个平时活跃的群，已经至少一个工作日没有收到群聊消息，{_LAPSED}"
        alert(app, None, f"silence:{common[0].group.id}", f"{text}\n{_ADVICE}")
        odd = [found for found in odd if found.group.config.alerts]
    for found in odd:
        alert(app, found.group, "silence", _wording(app, found))


def _wording(app: App, found: Silence) -> str:
    since = f"{wording.day(found.since.date(), found.group.now(app).date())} {found.since:%H:%M}"
    if found.mentioned:
        opening = f"{since} 之后，这个群只有@我的消息还能收到，其他消息已经{found.days}个工作日没有收到，{_LAPSED}"
    else:
        opening = f"这个群平时比较活跃，但 {since} 之后已经{found.days}个工作日没有收到任何消息。"
    return f"{opening}\n{_ADVICE}"


def _watch_channels(app: App) -> None:
    """A channel that has never worked has no last success, so a fault is timed from when we first saw it."""
    now = app.clock()
    for status in health.statuses(app):
        # A fault that nothing has confirmed for a day is of a channel that is no longer run.
        if status.problem is None or now - status.noted > timedelta(days=1):
            continue
        last_ok = status.last_ok.isoformat() if status.last_ok else None
        with app.db.write() as session:
            seen = shared.get(session, _BAD + status.name, now)
            if seen is None or seen["last_ok"] != last_ok:
                seen = {"last_ok": last_ok, "since": status.noted.isoformat()}
            shared.put(session, _BAD + status.name, seen, expires=now + timedelta(days=1))
        if (length := now - datetime.fromisoformat(seen["since"])) >= BAD_FOR:
            text = f"{status.name}已经异常{_length(length)}，期间的消息可能收不到或发不出。\n原因：{status.problem}"
            alert(app, None, f"health:{status.name}", f"{text}\n请运行 guanjia doctor 检查。")


def _length(length: timedelta) -> str:
    hours = length // timedelta(hours=1)
    return f"{hours}小时" if hours else f"{length // timedelta(minutes=1)}分钟"
