"""Receiving events at /feishu/events."""

import base64
import hashlib
import hmac
import json
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import SecretStr, ValidationError

from bot import health
from bot.channels.feishu import events
from bot.channels.feishu.settings import settings
from bot.errors import explain
from bot.service.web import CurrentApp, body_up_to
from bot.text import storable

HEALTH = "飞书事件回调"
MAX_BODY_BYTES = 1_000_000
_CHALLENGE = "url_verification"

router = APIRouter(tags=["callbacks"])


@router.post(
    "/feishu/events",
    responses={
        400: {"description": "A malformed event"},
        401: {"description": "Not from Feishu, or Feishu is not set up"},
        413: {"description": "Too large"},
        503: {"description": "Not stored"},
    },
)
def receive_event(
    app: CurrentApp, request: Request, body: Annotated[bytes, Depends(body_up_to(MAX_BODY_BYTES))]
) -> dict[str, str]:
    """Feishu's event callback. The 200 comes only after the commit."""
    options = settings(app)
    if options.feishu_verification_token is None:
        raise HTTPException(401, "The callback is closed until GUANJIA_FEISHU_VERIFICATION_TOKEN is set")
    payload = _authentic(body, request.headers, options.feishu_verification_token, options.feishu_encrypt_key)
    if payload is None:  # one answer for every cause, or a forger could learn about the padding
        raise HTTPException(401, "The signature, Encrypt Key or Verification Token does not match")
    challenge = payload.get("type") == _CHALLENGE
    try:
        if not challenge:
            events.handle(app, payload)
    except ValidationError as error:
        health.note(app, HEALTH, f"收到无法解析的事件：{explain(error)}")
        raise HTTPException(400, f"The event is malformed: {explain(error)}") from None
    health.note(app, HEALTH)
    return {"challenge": storable(str(payload.get("challenge", "")))} if challenge else {}


def signature(timestamp: str, nonce: str, key: str, body: bytes) -> str:
    return hashlib.sha256((timestamp + nonce + key).encode() + body).hexdigest()


def decrypt(encrypted: str, key: str) -> bytes:
    """Raises ValueError."""
    from cryptography.hazmat.primitives import padding
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    data = base64.b64decode(encrypted)
    cipher = Cipher(algorithms.AES(hashlib.sha256(key.encode()).digest()), modes.CBC(data[:16])).decryptor()
    unpadder = padding.PKCS7(128).unpadder()
    return unpadder.update(cipher.update(data[16:]) + cipher.finalize()) + unpadder.finalize()


def _authentic(
    body: bytes, headers: Mapping[str, str], token: SecretStr, key: SecretStr | None
) -> dict[str, Any] | None:
    """The timestamp's age is not judged: a retry can be six hours late, and a replayed message changes nothing."""
    try:
        payload = json.loads(body)
        if key:
            payload = json.loads(decrypt(payload["encrypt"], key.get_secret_value()))
        challenge = payload.get("type") == _CHALLENGE
        given = (payload.get("header") or payload)["token"]
        if not hmac.compare_digest(given.encode(), token.get_secret_value().encode()):
            return None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if key and not challenge:
        timestamp, nonce = headers.get("x-lark-request-timestamp", ""), headers.get("x-lark-request-nonce", "")
        expected = signature(timestamp, nonce, key.get_secret_value(), body)
        if not hmac.compare_digest(headers.get("x-lark-signature", "").encode(), expected.encode()):
            return None
    return dict(payload)
