"""Setting the interpreter up for a long life with many threads."""

import ctypes
import gc
import platform
import sys

_SWITCH_SECONDS = 0.001
_M_ARENA_MAX = -8


def tune() -> None:
    """Call it once everything is imported, and before the first thread starts."""
    # A thread gives up the interpreter for each row that it reads, and would wait 5 ms for it behind one that computes.
    sys.setswitchinterval(_SWITCH_SECONDS)
    # A full collection stops every thread, and would spend most of its time on modules, which never become garbage.
    gc.collect()
    gc.freeze()
    # glibc would give threads heaps of their own, and each heap keeps the most that it has ever held.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
