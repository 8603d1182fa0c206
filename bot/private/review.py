"""Releasing or dropping minutes that await review."""

from bot import groups
from bot.answers.request import PrivateRequest
from bot.app import App
from bot.delivery.post import Post
from bot.delivery.senders import senders
from bot.groups import Group
from bot.minutes import release, wording
from bot.minutes.release import Held
from rules.told.private import ReviewOrder
from storage import members


def carry_out(app: App, request: PrivateRequest, order: ReviewOrder) -> Post:
    """Minutes that are not theirs to review get the same answer as minutes that do not exist."""
    waiting = _waiting_for(app, request)
    if order.number is None:
        lines = [f"· {held.number}：{_name(app, group, held)}" for group, held in waiting]
        listing = "\n".join(["等你审核的纪要：", *lines, "发“发布 编号”发到群里，发“不发 编号”则不发。"])
        return Post.of(listing if lines else "现在没有等你审核的纪要。")
    act = release.approve if order.publish else release.discard
    for group, held in waiting:
        if held.number == order.number and act(app, group, held.number):
            name = _name(app, group, held)
            return Post.of(
                f"好的，{name}这就发到群里。" if order.publish else f"好的，{name}不发了，其中的待办仍然保留。"
            )
    return Post.of(f"没有编号为 {order.number} 的纪要等你审核，可能已经发出或撤下了。")


def _waiting_for(app: App, request: PrivateRequest) -> list[tuple[Group, Held]]:
    everyone = groups.every(app)
    with app.db.read() as session:
        known = members.memberships(session, request.platform, request.sender_id)

        def administers(group: Group) -> bool:
            member = members.roster(session, group).get(known[group.id]) if group.id in known else None
            return member is not None and member.admin

        theirs = [group for group in everyone if administers(group) or _receives_previews(app, group, request)]
        return [(group, held) for group in theirs for held in release.held(session, group)]


def _receives_previews(app: App, group: Group, request: PrivateRequest) -> bool:
    return any(
        place.target == request.sender_id
        and (sender := senders(app).get(place.kind))
        and sender.platform == request.platform
        for place in (group.config.review.destinations if group.config.review else ())
    )


def _name(app: App, group: Group, held: Held) -> str:
    return f"{group.name} {wording.day(held.period.day or held.period.end.date(), group.now(app).date())}的纪要"
