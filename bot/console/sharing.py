"""Signed, expiring links to one group's minutes of one period.

A link names a stored grant, which keeps it short enough for a chat, and signs that grant with the group's own key.
"""

import hmac
import json
import secrets
from base64 import b32encode
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter

from bot import groups
from bot.app import App
from bot.console.settings import console_settings
from bot.groups import Group
from bot.minutes.view import Period
from storage import console, shared
from storage.database import Session

PATH = "/s"
TOKEN = "^[a-z2-7]{40}$"
"""No chat reads these characters as markup."""
_NAME_LENGTH = 16
_PERIOD = TypeAdapter(Period)


@dataclass(frozen=True)
class Grant:
    group: Group
    period: Period
    expires: datetime
    """Local time."""


def link(app: App, session: Session, group: Group, period: Period) -> str | None:
    """None unless GUANJIA_PUBLIC_URL is set. `session` is a write: the link works once it commits."""
    settings = console_settings(app)
    if settings.public_url is None:
        return None
    expires = app.clock() + timedelta(days=settings.link_days)
    name = _letters(secrets.token_bytes(10))
    grant = {"group": group.id, "period": _PERIOD.dump_python(period, mode="json"), "expires": expires.isoformat()}
    console.put_once(session, _key_of(group.id), {"key": secrets.token_hex(32)}, group.id)
    shared.put(session, f"link:{name}", grant, group_id=group.id, expires=expires)
    return f"{str(settings.public_url).rstrip('/')}{PATH}/{name}{_signature(app, session, name, grant)}"


def opened(app: App, session: Session, token: str) -> Grant | None:
    """None for a link that is forged, expired or revoked."""
    name, given = token[:_NAME_LENGTH], token[_NAME_LENGTH:]
    grant = shared.get(session, f"link:{name}", app.clock())
    signature = _signature(app, session, name, grant) if grant else None
    if not (grant and signature and hmac.compare_digest(signature, given)):
        return None
    group = groups.find(app, session, grant["group"])
    period, expires = _PERIOD.validate_python(grant["period"]), datetime.fromisoformat(grant["expires"])
    return Grant(group, period, group.local(expires)) if group else None


def revoke(app: App, group: Group) -> None:
    """End every link of the group. The next one gets a new key."""
    with app.db.write() as session:
        shared.drop(session, _key_of(group.id))


def _key_of(group_id: str) -> str:
    return f"link-key:{group_id}"


def _signature(app: App, session: Session, name: str, grant: dict[str, Any]) -> str | None:
    secret = shared.get(session, _key_of(grant["group"]), app.clock())
    signed = json.dumps([name, grant], sort_keys=True).encode()
    return _letters(hmac.digest(secret["key"].encode(), signed, "sha256")[:15]) if secret else None


def _letters(data: bytes) -> str:
    return b32encode(data).decode().lower()
