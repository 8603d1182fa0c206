"""Fetching and decrypting a file that was sent or quoted to the bot."""

from collections.abc import Mapping
from email.message import Message
from typing import Any
from urllib.parse import unquote

import httpx2

from bot.app import App
from bot.channels.wecom import hosts
from bot.channels.wecom.settings import revealed, settings
from bot.delivery import http
from bot.delivery.senders import DeliveryError
from bot.text import storable

_PADDING = 32
_UNNAMED = "文件"


def download(app: App, attachment: Mapping[str, Any], limit: int) -> tuple[str, bytes]:
    from bot.channels.wecom.crypto import decrypt_file

    if not hosts.may_fetch(app, attachment["url"]):
        raise DeliveryError("The file is not on a host of WeCom's or in GUANJIA_WECOM_ALLOWED_HOSTS", permanent=True)
    name, data = _fetch(app, attachment["url"], limit + _PADDING)
    if len(data) > limit + _PADDING:
        return name, data[: limit + 1]  # only its size matters now
    try:
        plain = decrypt_file(data, attachment.get("aeskey") or revealed(settings(app).wecom_bot_aes_key))
    except ValueError:
        raise DeliveryError("The file from WeCom could not be decrypted", permanent=True) from None
    return name, plain[: limit + 1]


def _fetch(app: App, url: str, most: int) -> tuple[str, bytes]:
    data = bytearray()
    try:
        with http.client(app).stream("GET", url) as response:
            if response.status_code != 200:
                raise DeliveryError(
                    f"WeCom answered HTTP {response.status_code} for the file, whose address lasts 5 minutes",
                    permanent=not response.is_server_error,
                )
            for piece in response.iter_bytes():
                data += piece
                if len(data) > most:
                    break
    except httpx2.HTTPError as error:
        raise DeliveryError(f"Could not fetch the file from WeCom ({type(error).__name__})") from None
    return _name(response.headers.get("content-disposition", "")), bytes(data)


def _name(disposition: str) -> str:
    """The message gives no name, so only this header does."""
    header = Message()
    header["content-disposition"] = disposition
    name = unquote(header.get_filename() or "").replace("\\", "/").rpartition("/")[2]
    return " ".join(storable(name).split())[-200:] or _UNNAMED
