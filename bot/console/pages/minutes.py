"""Minutes by day, their sources, and the posts that await review."""

from datetime import date, timedelta
from typing import Annotated, Literal

from fastapi import Query, Response

from bot.console import days, routing, sharing
from bot.console.excerpts import Said, excerpt
from bot.console.render import GROUP
from bot.console.routing import FIRST_DAY, LARGEST_NUMBER, LAST_DAY, Day, Number, Refusal, ours, redirect
from bot.console.settings import console_settings
from bot.console.visits import GroupVisit, InGroup
from bot.exports import MinutesFormat, minutes_file
from bot.minutes import release
from bot.minutes.view import Period
from bot.service.web import download
from rules.ledger import Key, Kind
from storage import ledger, messages

CHAT_AROUND = 25
router = routing.router(GROUP)


@router.get("")
@router.get("/")
@router.get("/minutes")
def latest(visit: InGroup, day: Annotated[date | None, Query(ge=FIRST_DAY, le=LAST_DAY)] = None) -> Response:
    """The chosen day, or the last on which anything was said."""
    if day is None:
        with visit.app.db.read() as session:
            last = messages.latest(session, visit.group, visit.now, 1)
        day = last[0].time.date() if last else visit.now.date()
    return visit.to("minutes", day, done=visit.request.query_params.get("done"))


@router.get("/minutes/{day}")
def of_day(visit: InGroup, day: Day) -> Response:
    return _page(visit, day)


def _page(visit: GroupVisit, day: date, link: str | None = None) -> Response:
    app, group, period = visit.app, visit.group, _period(visit, day)
    week = [day + timedelta(days=offset - day.weekday()) for offset in range(7)]
    with app.db.read() as session:
        minutes, post = days.corrected(app, session, group, period)
        return visit.page(
            "minutes.html",
            day=day,
            post=post,
            quiet=not minutes.messages and not any(map(minutes.changes, minutes.items)),
            week={other: days.talk(session, group, other, other) for other in week},
            neighbours=days.neighbours(session, group, period, visit.now),
            backlog=days.backlog(session, group, period.end),
            held=[(waiting, waiting.post(app, session, group)) for waiting in release.held(session, group)],
            sharing=console_settings(app),
            link=link,
        )


def _period(visit: GroupVisit, day: date) -> Period:
    if day > visit.now.date():
        raise Refusal(404, "这一天还没到。")
    return Period.of_days(day, day, visit.now)


@router.get("/minutes/{day}/download/{form}")
def as_file(visit: InGroup, day: Day, form: MinutesFormat) -> Response:
    with visit.app.db.read() as session:
        _, post = days.corrected(visit.app, session, visit.group, _period(visit, day))
    return download(minutes_file(post, form))


@router.post("/minutes/{day}/read")
def read(visit: InGroup, day: Day) -> Response:
    days.ask_to_read(visit.app, visit.group, _period(visit, day).start.date())
    return redirect(ours(visit.form["back"], visit.url("minutes", day)))


@router.post("/minutes/{day}/share")
def share(visit: InGroup, day: Day) -> Response:
    with visit.app.db.write() as session:
        link = sharing.link(visit.app, session, visit.group, _period(visit, day))
    if link is None:
        raise Refusal(400, "要先设置 GUANJIA_PUBLIC_URL，才能生成分享链接。")
    return _page(visit, day, link)


@router.post("/held/{number}/{verdict}")
def review(visit: InGroup, number: Number, verdict: Literal["approved", "discarded"]) -> Response:
    if not (release.approve if verdict == "approved" else release.discard)(visit.app, visit.group, number):
        raise Refusal(404, "这期纪要已经发出或撤下了。")
    return visit.to("minutes", done=verdict)


@router.get("/sources")
def sources(
    visit: InGroup,
    m: Annotated[str, Query(pattern=r"^([0-9]{1,15}(,[0-9]{1,15}){0,99})?$")] = "",
    kind: Kind | None = None,
    number: Annotated[int | None, Query(ge=1, le=LARGEST_NUMBER)] = None,
) -> Response:
    with visit.app.db.read() as session:
        said = excerpt(session, visit.group, [int(seq) for seq in m.split(",") if seq])
        items = ledger.items(session, visit.group, [Key(kind, number)] if kind and number else [])
    if not said and not items:
        raise Refusal(404, "这些消息不在这个群里，或者已经撤回。")
    return visit.page("sources.html", said=said, item=next(iter(items.values()), None))


@router.get("/chat/{seq}")
def chat(visit: InGroup, seq: Number, mark: bool = True) -> Response:
    """A stretch of the chat around one message."""
    group = visit.group
    with visit.app.db.read() as session:
        centre = messages.by_seq(session, group, [seq]).get(seq)
        if centre is None:
            raise Refusal(404, "这条消息不在这个群里，或者已经撤回。")
        before = messages.before(session, group, centre, CHAT_AROUND)
        after = messages.after(session, group, centre, CHAT_AROUND)
    return visit.page(
        "chat.html",
        said=[Said.of(message, cited=mark and message is centre) for message in (*before, centre, *after)],
        earlier=before[0].seq if len(before) == CHAT_AROUND else None,
        later=after[-1].seq if len(after) == CHAT_AROUND else None,
    )
