"""When a file last changed. Unlike its modification time, no editor can put this back."""

import os
import struct
import sys
from contextlib import suppress

_READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FILE_BASIC_INFO = 0x80, 7, 3, 0
_EPOCH_IN_WINDOWS_SECONDS = 11_644_473_600


def change_time(path: str | bytes | os.PathLike[str], status: os.stat_result) -> float:
    """On Windows, `st_ctime` is when it was created."""
    if sys.platform == "win32":
        import _winapi
        import ctypes

        with suppress(OSError):
            name, info = os.fsdecode(path), ctypes.create_string_buffer(40)
            handle = _winapi.CreateFile(name, _READ_ATTRIBUTES, _SHARE_ALL, 0, _OPEN_EXISTING, 0, 0)
            ask = ctypes.windll.kernel32.GetFileInformationByHandleEx
            answered = ask(ctypes.c_void_p(handle), _FILE_BASIC_INFO, info, len(info))
            _winapi.CloseHandle(handle)
            # After the times of creation, access and writing, in tenths of a microsecond.
            if answered and (ticks := struct.unpack_from("<4q", info)[3]):
                return float(ticks / 1e7 - _EPOCH_IN_WINDOWS_SECONDS)
    return status.st_ctime
