"""Who is behind a user id, as the self-built app can tell. Answers are kept in the database for every process."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from bot.app import App
from bot.channels.text import as_name
from bot.channels.wecom import api, status
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.settings import settings
from bot.channels.wecom.sources import PLATFORM
from bot.delivery.senders import DeliveryError
from storage import chats, shared
from storage.database import chunks

_KEY = "wecom:person:"
_KEPT = timedelta(days=30)
_UNNAMED_KEPT = timedelta(hours=1)
"""Short, because the administrator may be about to widen the app's scope."""
_OUT_OF_SCOPE, _NO_SUCH_USER = 60011, 60111
_DISABLED, _RESIGNED = 2, 5
_WHOLE_FIRM = 1


@dataclass(frozen=True)
class Person:
    id: str
    """The plain user id, where it could be found out."""
    name: str | None = None
    department: str | None = None
    left: bool = False
    checked: float = 0


def available(app: App) -> bool:
    return settings(app).wecom_app_secret is not None


def known(app: App, ids: Collection[str]) -> dict[str, Person]:
    """Without asking WeCom."""
    if not available(app):
        return {}
    with app.db.read() as session:
        return {key: Person(**value) for key in ids if (value := shared.get(session, _KEY + key, app.clock()))}


def person(app: App, user_id: str) -> Person:
    return known(app, [user_id]).get(user_id) or Person(user_id)


def look_up(app: App, ids: Collection[str], max_age: timedelta = _KEPT) -> dict[str, Person]:
    """Ask about those who are not known, or not lately. Raises DeliveryError, keeping what it had learnt by then."""
    people = known(app, ids)
    oldest = (app.clock() - max_age).timestamp()
    wanted = [key for key in ids if key not in people or people[key].checked <= oldest]
    if not (wanted and available(app)):
        return people
    try:
        plain, departments = _plain_ids(app, wanted), _departments(app)
        for key in wanted:
            before = people.get(key) or Person(key)
            people[key] = _fetch(app, replace(before, id=plain.get(key, before.id)), departments)
            _remember(app, key, people[key])
    except DeliveryError as error:
        status.note(app, status.APP, str(error))
        raise
    status.note(app, status.APP)
    return people


def _plain_ids(app: App, ids: list[str]) -> dict[str, str]:
    """A bot that no super administrator created is given encrypted ids. Plain ones are just left out of the answer."""
    plain: dict[str, str] = {}
    for chunk in chunks(ids, 1000):
        result = api.as_app(app).call("batch/openuserid_to_userid", {"open_userid_list": chunk})
        plain |= {pair["open_userid"]: pair["userid"] for pair in result.get("userid_list") or ()}
    return plain


def _departments(app: App) -> dict[int, str]:
    try:
        listed = api.as_app(app).call("department/list").get("department") or ()
    except WeComError as error:
        if error.code != _OUT_OF_SCOPE:
            raise
        return {}
    return {entry["id"]: entry["name"] for entry in listed if entry.get("name") and entry["id"] != _WHOLE_FIRM}


def _fetch(app: App, before: Person, departments: dict[int, str]) -> Person:
    now = app.clock().timestamp()
    try:
        user = api.as_app(app).call("user/get", userid=before.id)
    except WeComError as error:
        if error.code not in (_OUT_OF_SCOPE, _NO_SUCH_USER):
            raise
        # An outsider's id is unknown too, so only somebody who once had a name has left.
        return replace(before, left=before.left or (error.code == _NO_SUCH_USER and bool(before.name)), checked=now)
    theirs = (user.get("main_department"), *(user.get("department") or ()))
    return Person(
        id=before.id,
        name=as_name(str(user.get("name") or "")) or None,
        department=next((departments[key] for key in theirs if key in departments), None),
        left=user.get("status") in (_DISABLED, _RESIGNED),
        checked=now,
    )


def _remember(app: App, key: str, found: Person) -> None:
    expires = app.clock() + (_KEPT if found.name else _UNNAMED_KEPT)
    with app.db.write() as session:
        if found.id != key:
            chats.change_account(session, PLATFORM, key, found.id)
        for name in sorted({key, found.id}):
            shared.put(session, _KEY + name, asdict(found), expires=expires)


def look_up_if_possible(app: App, ids: Collection[str]) -> dict[str, Person]:
    """A name is not worth holding messages up for. The daily sync fills in what is missed."""
    with suppress(DeliveryError):
        return look_up(app, ids)
    return known(app, ids)
