"""Our side of the native library's child process."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from bot.channels.wecom import errors
from bot.channels.wecom.archive import native
from bot.channels.wecom.errors import WeComError
from bot.channels.wecom.settings import WeComSettings, revealed
from bot.delivery.senders import DeliveryError

PULL_SECONDS = 10
HUNG_SECONDS = 25


class CrashError(DeliveryError):
    def __init__(self) -> None:
        super().__init__("The archive library crashed or hung. It is started again.")


class Sealed(BaseModel):
    """A record before decryption."""

    seq: int
    publickey_ver: int
    encrypt_random_key: str
    encrypt_chat_msg: str


class Library:
    """Starts its process when it is needed, and again after a crash. For one thread."""

    def __init__(self, settings: WeComSettings) -> None:
        self._settings = settings
        self._child: subprocess.Popen[str] | None = None

    def pull(self, after: int, limit: int) -> list[Sealed]:
        try:
            result = json.loads(self._call("pull", after, limit, PULL_SECONDS))
            errors.check(result)
            return [Sealed.model_validate(record) for record in result.get("chatdata") or ()]
        except (ValueError, AttributeError):
            raise DeliveryError("The archive library's answer was not a list of records") from None

    def decrypt(self, key: bytes, message: str) -> str:
        return self._call("decrypt", key.hex(), message)

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()
            with suppress(OSError, ValueError):
                child.communicate()

    def _call(self, *request: Any) -> str:
        if self._child is None:
            self._start()
        return self._exchange(*request)

    def _start(self) -> None:
        """The secret goes by the pipe, as anyone on the machine can read a command line."""
        config, pipe = self._settings, subprocess.PIPE
        command = [sys.executable, "-I", "-S", native.__file__]
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        try:
            path = str(config.wecom_archive_library)
            self._exchange("start", path, config.wecom_corp_id, revealed(config.wecom_archive_secret))
        except DeliveryError:
            self.close()
            raise

    def _exchange(self, *request: Any) -> str:
        child = self._child
        assert child and child.stdin and child.stdout
        watchdog = threading.Timer(HUNG_SECONDS, child.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            print(json.dumps(request), file=child.stdin, flush=True)
            code, text = json.loads(child.stdout.readline())
        except (OSError, ValueError):
            self.close()
            raise CrashError from None
        finally:
            watchdog.cancel()
        if code == native.UNLOADABLE:
            step = "Set GUANJIA_WECOM_ARCHIVE_LIBRARY to the C SDK's library for this kind of machine."
            raise DeliveryError(f"Cannot load the archive library: {text}. {step}", permanent=True)
        if code:
            raise WeComError(code)
        return str(text)
