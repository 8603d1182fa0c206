"""Decrypting records with the private key of each one's version."""

import base64
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from bot.channels.wecom.archive.sdk import CrashError, Library, Sealed
from bot.channels.wecom.errors import WeComError
from bot.delivery.senders import DeliveryError


@dataclass
class Opened:
    """How far a batch could be read."""

    proven: dict[str, str]
    """By version, a mark of the key that has decrypted a record of it."""
    records: list[dict[str, Any]] = field(default_factory=list)
    seq: int | None = None
    skipped: int = 0
    blocked: DeliveryError | None = None
    """Why the record after `seq` must wait for the operator."""


def load(folder: Path) -> dict[int, rsa.RSAPrivateKey]:
    """Read on each use, so that a new key needs no restart."""
    try:
        files = {int(path.stem): path for path in folder.iterdir() if path.suffix == ".pem" and path.stem.isdecimal()}
        keys = {version: _parse(path.name, path.read_bytes()) for version, path in files.items()}
    except OSError as error:
        raise DeliveryError(f"Cannot read the archive's keys in {folder}: {error.strerror}.", permanent=True) from None
    if not keys:
        raise DeliveryError(f"{folder} has no private key. Name each after its 公钥版本, as 1.pem.", permanent=True)
    return keys


@lru_cache(maxsize=32)
def _parse(name: str, pem: bytes) -> rsa.RSAPrivateKey:
    try:
        key = load_pem_private_key(pem, password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, rsa.RSAPrivateKey):
        raise DeliveryError(f"The archive key {name} is not an RSA private key without a password.", permanent=True)
    return key


def open_batch(library: Library, folder: Path, batch: Sequence[Sealed], proven: dict[str, str]) -> Opened:
    """A record is passed over only if no key of the operator's could read it. Otherwise reading stops before it."""
    keys, opened = load(folder), Opened(dict(proven))
    records = [_open(library, keys.get(sealed.publickey_ver), sealed) for sealed in batch]
    for sealed, record in zip(batch, records, strict=True):
        if record is not None:
            opened.proven[str(sealed.publickey_ver)] = _mark(keys[sealed.publickey_ver])
    for sealed, record in zip(batch, records, strict=True):
        if record is not None:
            opened.records.append(record)
        elif fault := _key_fault(sealed.publickey_ver, keys, opened.proven):
            opened.blocked = DeliveryError(fault, permanent=True)
            break
        else:
            opened.skipped += 1
        opened.seq = sealed.seq
    return opened


def _key_fault(version: int, keys: dict[int, rsa.RSAPrivateKey], proven: dict[str, str]) -> str | None:
    if version not in keys:
        if _before_our_time(version, keys, proven):
            return None
        return f"The archive's private key of version {version} is missing. Add it to the key folder as {version}.pem."
    if proven.get(str(version)) == _mark(keys[version]):
        return None  # the key is right, so the record is damaged
    return f"{version}.pem does not decrypt the archive's records. Use the private key of 公钥版本 {version}."


def _before_our_time(version: int, have: Collection[int], proven: Collection[str]) -> bool:
    """The firm used another key, perhaps another vendor's, until it uploaded ours."""
    return version < min(have) and str(version) not in proven


def _mark(key: rsa.RSAPrivateKey) -> str:
    return sha256(str(key.public_key().public_numbers().n).encode()).hexdigest()[:16]


def _open(library: Library, key: rsa.RSAPrivateKey | None, sealed: Sealed) -> dict[str, Any] | None:
    """A wrong private key usually yields garbage and no error, so only the library's verdict counts."""
    if key is None:
        return None
    try:
        secret = key.decrypt(base64.b64decode(sealed.encrypt_random_key), padding.PKCS1v15())
        try:
            text = library.decrypt(secret, sealed.encrypt_chat_msg)
        except CrashError:  # a second crash, in a new process, is this record's doing
            text = library.decrypt(secret, sealed.encrypt_chat_msg)
        record = json.loads(text, strict=False)
    except WeComError as error:
        if error.code in (10001, 10003):
            raise
        return None
    except (ValueError, RecursionError, CrashError):
        return None
    return record if isinstance(record, dict) else None
