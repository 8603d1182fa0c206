"""A group's settings."""

from typing import Literal

from fastapi import Response

from bot.console import configuring, routing, sharing
from bot.console.configuring import SettingError
from bot.console.render import GROUP
from bot.console.routing import Number, Refusal
from bot.console.settings import console_settings
from bot.console.visits import GroupVisit, InGroup
from bot.delivery.senders import senders
from rules.members import Member
from storage import members

_SECTIONS = {"general": configuring.general, "timing": configuring.timing, "destinations": configuring.destinations}
router = routing.router(GROUP + "/settings")


@router.get("")
def show(visit: InGroup) -> Response:
    return _page(visit)


def _page(visit: GroupVisit, error: str | None = None, section: str | None = None) -> Response:
    config = visit.group.config
    with visit.app.db.read() as session:
        roster = members.roster(session, visit.group)
    return visit.page(
        "settings.html",
        400 if error else 200,
        error=error,
        refused=section,
        config=config,
        roster=roster,
        uses=configuring.USES,
        destinations=[(use, known) for use in configuring.USES for known in configuring.used_for(config, use)],
        kinds=[
            (kind, sender.title) for kind, sender in senders(visit.app).items() if sender.title and sender.configured
        ],
        sharing=console_settings(visit.app),
    )


@router.post("/revoke")
def revoke(visit: InGroup) -> Response:
    sharing.revoke(visit.app, visit.group)
    return visit.to("settings", done="revoked")


@router.post("/{section}")
def save(visit: InGroup, section: Literal["general", "timing", "destinations"]) -> Response:
    try:
        configuring.save(visit.app, visit.group, _SECTIONS[section](visit.group.config, visit.form))
    except SettingError as error:
        return _page(visit, str(error), section)
    return visit.to("settings", done="saved")


@router.api_route("/members/new", methods=["GET", "POST"])
def new_member(visit: InGroup) -> Response:
    return _member_page(visit, None, [])


@router.api_route("/members/{number}", methods=["GET", "POST"])
def member(visit: InGroup, number: Number) -> Response:
    with visit.app.db.read() as session:
        known, ids = members.roster(session, visit.group).get(number), members.all_ids(session, visit.group)
    if known is None:
        raise Refusal(404, "这个群里没有这位成员。")
    return _member_page(visit, known, ids.get(number, []))


def _member_page(visit: GroupVisit, known: Member | None, ids: list[str]) -> Response:
    if visit.request.method == "GET":
        return visit.page("member.html", member=known, ids=ids)
    try:
        configuring.save(visit.app, visit.group, configuring.member(visit.group.config, visit.form, known, ids))
    except SettingError as error:
        return visit.page("member.html", 400, member=known, ids=ids, error=str(error))
    return visit.to("settings", done="saved")
