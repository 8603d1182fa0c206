"""The child process that holds WeCom's native library, so that a crash in it cannot end the service.

It is run as a script and needs only the standard library. Each line of input is a JSON list of an operation and its
arguments, and is answered by a line `[code, text]`.
"""

import ctypes
import json
import os
import sys
from ctypes import c_char_p, c_int, c_uint, c_ulonglong, c_void_p
from typing import Any

UNLOADABLE = -100
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "NewSdk": (c_void_p, []),
    "Init": (c_int, [c_void_p, c_char_p, c_char_p]),
    "GetChatData": (c_int, [c_void_p, c_ulonglong, c_uint, c_char_p, c_char_p, c_int, c_void_p]),
    "DecryptData": (c_int, [c_char_p, c_char_p, c_void_p]),
    "NewSlice": (c_void_p, []),
    "FreeSlice": (None, [c_void_p]),
    "GetContentFromSlice": (c_char_p, [c_void_p]),
}


class Sdk:
    def start(self, path: str, corp_id: str, secret: str) -> tuple[int, str]:
        try:
            self._library = ctypes.CDLL(path)
            for name, (result, arguments) in _SIGNATURES.items():
                function = getattr(self._library, name)
                function.restype, function.argtypes = result, arguments
        except (OSError, AttributeError) as error:
            return UNLOADABLE, str(error)
        self._sdk = self._library.NewSdk()
        return self._library.Init(self._sdk, corp_id.encode(), secret.encode()), ""

    def pull(self, seq: int, limit: int, seconds: int) -> tuple[int, str]:
        return self._with_slice(self._library.GetChatData, self._sdk, seq, limit, b"", b"", seconds)

    def decrypt(self, key_hex: str, message: str) -> tuple[int, str]:
        return self._with_slice(self._library.DecryptData, bytes.fromhex(key_hex), message.encode())

    def _with_slice(self, function: Any, *arguments: object) -> tuple[int, str]:
        result = self._library.NewSlice()
        try:
            code = function(*arguments, result)
            return code, "" if code else (self._library.GetContentFromSlice(result) or b"").decode(errors="replace")
        finally:
            self._library.FreeSlice(result)


def main() -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the library prints, and may print secrets
    sdk = Sdk()
    for line in sys.stdin:
        operation, *arguments = json.loads(line)
        print(json.dumps(getattr(sdk, operation)(*arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main()
