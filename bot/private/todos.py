"""A member's own todos, across the groups that they belong to."""

from datetime import datetime

from bot import groups
from bot.answers.request import PrivateRequest
from bot.answers.settings import settings
from bot.app import App
from bot.delivery.post import Line, Post, Section
from bot.groups import Group
from bot.minutes import wording
from bot.minutes.reader import catch_up
from bot.runs import Run
from rules.ledger import Item, Kind, Status
from storage import ledger, members

PER_GROUP = 20
STRANGER = "我还不知道你在哪些群里。先在群里@我说句话，之后就能在这里查自己的待办。"
NONE_OPEN = "你名下没有未完成的待办。私聊里只能查自己的待办。"


def own_todos(app: App, request: PrivateRequest) -> Post:
    with app.db.read() as session:
        known = members.memberships(session, request.platform, request.sender_id)
    if not known:
        return Post.of(STRANGER)
    found = [
        (group, _open_todos(app, group, known[group.id])) for group in (groups.load(app, key) for key in sorted(known))
    ]
    sections = [_section(group, items, group.now(app)) for group, items in found if items]
    if not sections:
        return Post.of(NONE_OPEN)
    return Post(f"你的待办（共{sum(len(items) for _, items in found)}项）", sections)


def _open_todos(app: App, group: Group, member: int) -> list[Item]:
    """The most urgent first. The run records the group's reading, and nothing of who asked."""
    now = group.now(app)
    catch_up(Run(app, group, "minutes"), now, hurry=settings(app).answer_timeout)
    with app.db.read() as session:
        items = ledger.current(session, group, now, now).values()
    mine = [item for item in items if item.kind is Kind.TODO and item.status is Status.OPEN and item.owner == member]
    return sorted(
        mine, key=lambda item: (item.dormant(now), (item.due and item.due.limit) or datetime.max, item.number)
    )


def _section(group: Group, items: list[Item], now: datetime) -> Section:
    texts = [
        " · ".join(filter(None, [f"#{item.number} {item.text}", wording.due_of(item, now)]))
        for item in items[:PER_GROUP]
    ]
    if len(items) > PER_GROUP:
        texts.append(f"另有{len(items) - PER_GROUP}项未列出")
    return Section(group.name, [Line(group.mask(f"· {text}")) for text in texts])
