"""When a file was made, which a rename keeps. An inode alone says little, as they are reused."""

import os
import struct
import sys
from collections.abc import Callable
from functools import cache

_AT_SYMLINK_NOFOLLOW, _STATX_BTIME = 0x100, 0x800
_STATX = struct.Struct("=80xqI164x")  # Only its stx_btime.


def born(folder: int, child: os.DirEntry[str]) -> int:
    """In nanoseconds, or 0 where the file system does not say."""
    if sys.platform == "linux":
        return _statx()(folder, os.fsencode(child.name))
    return int(child.stat(follow_symlinks=False).st_birthtime * 10**9)


@cache
def _statx() -> Callable[[int, bytes], int]:
    import ctypes

    statx = getattr(ctypes.CDLL(None), "statx", lambda *_: -1)  # Older C libraries lack it.

    def birth(folder: int, name: bytes) -> int:
        answer = ctypes.create_string_buffer(_STATX.size)
        statx(folder, name, _AT_SYMLINK_NOFOLLOW, _STATX_BTIME, answer)
        seconds, nanoseconds = _STATX.unpack(answer)
        return int(seconds * 10**9 + nanoseconds)

    return birth
