"""The addresses that WeCom calls: the bot's, the self-built app's and the archive's."""

import json
import logging
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal
from xml.etree import ElementTree

from fastapi import APIRouter, Depends, HTTPException, Query, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import BaseModel, ValidationError

from bot import intake
from bot.answers.request import PrivateRequest
from bot.app import App
from bot.channels.wecom import hosts, inbound, status, streams
from bot.channels.wecom.origin import Origin
from bot.channels.wecom.payloads import Payload
from bot.channels.wecom.private import APP
from bot.channels.wecom.settings import revealed, settings
from bot.channels.wecom.sources import ARCHIVE, PLATFORM
from bot.delivery.destination import Destination
from bot.errors import UserError, explain
from bot.importers.bodies import MEDIA
from bot.service.web import CurrentApp, body_up_to

if TYPE_CHECKING:
    from bot.channels.wecom.crypto import Envelope

MAX_BODY_BYTES = 512_000
MAX_AGE_SECONDS = 300
Interface = Literal["bot", "app", "archive"]
_HEALTH = {"bot": status.CALLBACK, "app": status.APP, "archive": status.ARCHIVE}
# Nobody's XML is parsed before its signature has been checked.
_ENCRYPT = re.compile(rb"<Encrypt>\s{0,20}(?:<!\[CDATA\[)?([A-Za-z0-9+/=]+)")

router = APIRouter(prefix="/wecom", include_in_schema=False)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Seal:
    signature: str
    timestamp: str
    nonce: str


async def _seal(
    msg_signature: str, timestamp: Annotated[str, Query(pattern=r"^[0-9]{1,12}$")], nonce: str
) -> _Seal:  # async spares each request a thread
    return _Seal(msg_signature, timestamp, nonce)


class _Sealed(BaseModel):
    encrypt: str


Seal = Annotated[_Seal, Depends(_seal)]
Body = Annotated[bytes, Depends(body_up_to(MAX_BODY_BYTES))]


@router.get("/{interface}")
def verify(app: CurrentApp, interface: Interface, seal: Seal, echostr: str) -> Response:
    """WeCom tries an address when the administrator saves it."""
    echo = _open(app, interface, seal, echostr.replace(" ", "+"))  # a proxy may have decoded the query already
    if echo.lstrip().startswith(("{", "<")):  # an overheard message is signed alike, and must not be read out
        raise HTTPException(403, "That is no echo string")
    return PlainTextResponse(echo)


@router.post("/bot")
def bot_callback(app: CurrentApp, seal: Seal, body: Body) -> Response:
    try:
        payload = Payload.model_validate(json.loads(_open(app, "bot", seal, _Sealed.model_validate_json(body).encrypt)))
    except ValidationError as error:
        raise UserError(f"Not a callback of the bot's: {explain(error)}") from None
    except (ValueError, RecursionError):
        raise UserError("The decrypted message is not JSON") from None
    reply = _handle(app, payload)
    status.note(app, status.CALLBACK)
    if reply is None:
        return Response()
    text = json.dumps(reply, ensure_ascii=False)
    return JSONResponse(envelopes(app)["bot"].seal(text, int(app.clock().timestamp()), seal.nonce))


def _handle(app: App, payload: Payload) -> dict[str, Any] | None:
    if payload.stream:
        return streams.reply(app, payload.stream.id)
    if payload.event_type == "enter_chat":
        return inbound.welcome(app)
    whence = (app.clock().timestamp(), payload.user, payload.group_chat)
    if not payload.is_message or hosts.may_reply(app, payload.response_url or ""):
        inbound.take(app, payload, Origin("url", payload.response_url or "", *whence))
        return None
    stream = streams.id_for(str(payload.msgid))
    streams.begin(app, stream)
    inbound.take(app, payload, Origin("stream", stream, *whence))
    return streams.reply(app, stream, first=True)


@router.post("/app")
def app_callback(app: CurrentApp, seal: Seal, body: Body) -> Response:
    """What a member writes in the app's own chat, where their reminders arrive."""
    fields = _open_xml(app, "app", seal, body)
    user, kind, message_id = (fields.get(name) for name in ("FromUserName", "MsgType", "MsgId"))
    if user and kind and message_id:  # events have no id
        text = fields.get("Content") or MEDIA.get(kind, "")
        reply = [Destination(kind=APP, target=user)]
        intake.receive_private(app, PrivateRequest(message_id, PLATFORM, user, text, reply))
    return Response()


@router.post("/archive")
def archive_notice(app: CurrentApp, seal: Seal, body: Body) -> Response:
    """There is something new. If another process reads the archive, its next poll finds it."""
    if _open_xml(app, "archive", seal, body).get("Event") == "msgaudit_notify":
        app.bells[ARCHIVE.name].set()
    return Response()


def _open_xml(app: App, interface: Interface, seal: _Seal, body: bytes) -> dict[str, str]:
    encrypted = _ENCRYPT.search(body)
    text = _open(app, interface, seal, encrypted[1].decode() if encrypted else "")
    try:
        return {field.tag: (field.text or "").strip() for field in ElementTree.fromstring(text)}
    except ElementTree.ParseError:
        raise UserError("The decrypted message is not XML") from None


def _open(app: App, interface: Interface, seal: _Seal, encrypted: str) -> str:
    envelope = envelopes(app).get(interface)
    if envelope is None:
        prefix = f"GUANJIA_WECOM_{interface.upper()}"
        raise HTTPException(404, f"This address is closed until {prefix}_TOKEN and {prefix}_AES_KEY are set")
    from bot.channels.wecom.crypto import ForgeryError

    try:
        text = envelope.open(encrypted, seal.signature, seal.timestamp, seal.nonce)
    except ForgeryError as error:
        log.warning("Refused a call at /wecom/%s. %s", interface, error)
        raise HTTPException(403, str(error)) from None
    if abs(app.clock().timestamp() - int(seal.timestamp)) > MAX_AGE_SECONDS:
        problem = "A callback's timestamp is over 5 minutes off: it is a replay, or this server's clock is wrong"
        status.note(app, _HEALTH[interface], problem)
        raise HTTPException(403, problem)
    return text


def envelopes(app: App) -> dict[str, "Envelope"]:
    return app.once(_envelopes)


def _envelopes(app: App) -> dict[str, "Envelope"]:
    config = settings(app)
    keys = {
        "bot": (config.wecom_bot_token, config.wecom_bot_aes_key, ""),
        "app": (config.wecom_app_token, config.wecom_app_aes_key, config.wecom_corp_id),
        "archive": (config.wecom_archive_token, config.wecom_archive_aes_key, config.wecom_corp_id),
    }
    if not any(token for token, _, _ in keys.values()):
        return {}
    from bot.channels.wecom.crypto import Envelope

    return {
        interface: Envelope(revealed(token), revealed(key), receiver or "")
        for interface, (token, key, receiver) in keys.items()
        if token
    }


def prepare(app: App) -> None:
    """Check the settings, and load the cipher now: WeCom gives a verification only one second."""
    envelopes(app)
