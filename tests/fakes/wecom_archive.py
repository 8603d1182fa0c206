"""The archive service, behind a real shared library that is compiled from wecom_sdk.c."""

import base64
import itertools
import json
import secrets
import subprocess
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.fakes.server import FakeServer, Response
from tests.fakes.wecom import ARCHIVE_SECRET, CHAT, CORP_ID


def compile_library(folder):
    path = folder / "libWeWorkFinanceSdk_C.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", path, Path(__file__).with_name("wecom_sdk.c")], check=True)
    return path


@cache
def _private_key(_version):
    return rsa.generate_private_key(65537, 2048)


class FakeArchive(FakeServer):
    """`errcode` fails each pull, `crashes` kills the library in that many calls, and `hanging` never answers."""

    def __init__(self, library, folder, clock=lambda: datetime.now(UTC)):
        super().__init__()
        self.version = 1
        self.largest_batch = 1000
        self.errcode = self.crashes = 0
        self.hanging = False
        self.fatal, self.damaged = set(), set()
        """The ids of records whose decryption kills the library, and fails."""
        self.keys = folder / "keys"
        self.keys.mkdir()
        self.install_key(1)
        self.env = {
            "FAKE_ARCHIVE_PORT": self.url.rpartition(":")[2],
            "GUANJIA_WECOM_CORP_ID": CORP_ID,
            "GUANJIA_WECOM_ARCHIVE_SECRET": ARCHIVE_SECRET,
            "GUANJIA_WECOM_ARCHIVE_LIBRARY": str(library),
            "GUANJIA_WECOM_ARCHIVE_KEYS": str(self.keys),
        }
        self._clock = clock
        self._seq = itertools.count(2**33)  # more than a C int holds
        self._sealed, self._plain = [], {}
        self._secret = None

    def install_key(self, version, name=None):
        encoding, form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        pem = _private_key(version).private_bytes(encoding, form, serialization.NoEncryption())
        (self.keys / f"{name or version}.pem").write_bytes(pem)

    def say(self, user, text, room=CHAT, **fields):
        """Add a record, and return its id. Without a room it is a private chat's."""
        seq, now, key = next(self._seq), self._clock(), secrets.token_hex(22).encode()
        record = {"msgid": f"a-{seq}", "action": "send", "from": user, "roomid": room or "", "tolist": []}
        record |= {"msgtime": int(now.timestamp() * 1000), "msgtype": "text", "text": {"content": text}} | fields
        wrapped = _private_key(self.version).public_key().encrypt(key, padding.PKCS1v15())
        sealed = {"seq": seq, "msgid": record["msgid"], "publickey_ver": self.version, "encrypt_chat_msg": f"c{seq}"}
        self._plain[f"c{seq}"] = key, record
        self._sealed.append((now, sealed | {"encrypt_random_key": base64.b64encode(wrapped).decode()}))
        return record["msgid"]

    def respond(self, request):
        if self.hanging:
            self.stopping.wait()
        if self.crashes:
            self.crashes -= 1
            return None
        outcome = getattr(self, "_" + request.path[1:].lower())(*request.body.split(b"\n", 1))
        return outcome and Response(f"{outcome[0]} {json.dumps(outcome[1], ensure_ascii=False)}")

    def _init(self, corp_id, secret):
        self._secret = secret.decode()
        return 0 if corp_id.decode() == CORP_ID else 10000, None

    def _getchatdata(self, after, limit):
        code = 40001 if self._secret != ARCHIVE_SECRET else 301058 if int(limit) > self.largest_batch else self.errcode
        if 10000 <= code < 10100:
            return code, None
        kept = [sealed for time, sealed in self._sealed if self._clock() - time < timedelta(days=5)]
        records = [] if code else [sealed for sealed in kept if sealed["seq"] > int(after)][: int(limit)]
        return 0, {"errcode": code, "errmsg": "fake", "chatdata": records}

    def _decryptdata(self, message, given):
        key, record = self._plain[message.decode()]
        if record["msgid"] in self.fatal:
            return None
        return (0, record) if given == key and record["msgid"] not in self.damaged else (10006, None)
