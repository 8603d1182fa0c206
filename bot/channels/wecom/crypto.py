"""The signature and encryption of callbacks, and the encryption of files."""

import base64
import hmac
import struct

from wechatpy.crypto import PrpCrypto
from wechatpy.crypto.base import WeChatCipher
from wechatpy.exceptions import InvalidAppIdException
from wechatpy.utils import WeChatSigner

_BLOCK = 32


class ForgeryError(Exception):
    """It was not made with our token and key."""


class Envelope:
    """wechatpy's own wrapper compares signatures with `!=` and writes only XML, so its parts are used."""

    def __init__(self, token: str, aes_key: str, receive_id: str) -> None:
        self._token = token
        self._cipher = PrpCrypto(_decoded(aes_key))
        self._receive_id = receive_id

    def open(self, encrypted: str, signature: str, timestamp: str, nonce: str) -> str:
        if not hmac.compare_digest(self._sign(encrypted, timestamp, nonce).encode(), signature.encode()):
            raise ForgeryError("The signature does not match: check the Token")
        try:
            return str(self._cipher.decrypt(encrypted, self._receive_id))
        except (ValueError, IndexError, struct.error, InvalidAppIdException):
            raise ForgeryError("The message cannot be decrypted: check the EncodingAESKey and corp id") from None

    def seal(self, text: str, timestamp: int, nonce: str) -> dict[str, str | int]:
        encrypted = self._cipher.encrypt(text, self._receive_id).decode()
        signature = self._sign(encrypted, str(timestamp), nonce)
        return {"encrypt": encrypted, "msgsignature": signature, "timestamp": timestamp, "nonce": nonce}

    def _sign(self, encrypted: str, timestamp: str, nonce: str) -> str:
        signer = WeChatSigner()
        signer.add_data(self._token, timestamp, nonce, encrypted)
        return str(signer.signature)


def decrypt_file(data: bytes, aes_key: str) -> bytes:
    """Raises ValueError if the key is wrong or the file is cut short."""
    plain: bytes = WeChatCipher(_decoded(aes_key)).decrypt(data)
    padding = plain[-1] if plain else 0
    if not 1 <= padding <= _BLOCK or not plain.endswith(bytes([padding]) * padding):
        raise ValueError("bad padding")
    return plain[:-padding]


def _decoded(aes_key: str) -> bytes:
    return base64.b64decode(aes_key + "=" * (-len(aes_key) % 4))
