"""Checksums for the cache's files. Each has its seal beside it, in NAME.seal."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np

from searchlite.disk import atomic
from searchlite.disk.changes import change_time

# How much of a file is read while its size and times are those of its last full check.
Depth = Literal["stamp", "quick", "full"]

_CHUNK = 1 << 25
_ROW = 4096


class Damaged(Exception):
    """This file is not what conversion wrote."""


def write_sealed(path: Path, data: bytes | memoryview, seldom_read: range = range(0)) -> None:
    atomic.replace(path, data)
    seal(path, seldom_read)


def seal(path: Path, seldom_read: range = range(0)) -> None:
    """A quick check passes over the bytes in `seldom_read`."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())  # or a power cut could leave the seal on a file of zeros
    cuts = [0, seldom_read.start, seldom_read.stop, path.stat().st_size]
    sums = [_checksum(path, *cuts[part : part + 2]) for part in range(3)]
    atomic.replace(_seal_of(path), json.dumps([stamp(path), cuts, sums]).encode())


def intact(path: Path, depth: Depth = "full") -> bool:
    try:
        checked, cuts, sums = json.loads(_seal_of(path).read_bytes())
        now = stamp(path)
        parts = {"stamp": [], "quick": [0, 2], "full": [0, 1, 2]}[
            depth if now == checked else "full"
        ]
        if now[:1] != cuts[3:] or any(_checksum(path, *cuts[p : p + 2]) != sums[p] for p in parts):
            return False
    except (LookupError, OSError, TypeError, ValueError):
        return False
    if now != checked:  # as after a copy
        with suppress(OSError):
            atomic.replace(_seal_of(path), json.dumps([now, cuts, sums]).encode())
    return True


def require_intact(*paths: Path, depth: Depth = "full") -> None:
    for path in paths:
        if not intact(path, depth):
            raise Damaged(path)


def stamp(path: Path) -> list[int]:
    """Changes with any write. Empty for a file that is gone."""
    try:
        status = path.stat()
    except OSError:
        return []
    return [status.st_size, status.st_mtime_ns, round(1e6 * change_time(path, status))]


def _checksum(path: Path, start: int, stop: int) -> int:
    """A CRC of each row's sum, which runs at the speed of memory. zlib alone does not."""
    checksum = 0
    # In few steps, since each has to win the GIL back from the thread that is importing.
    for place in range(start, stop, _CHUNK):
        chunk = np.memmap(path, np.uint8, "r", place, min(_CHUNK, stop - place))
        whole = len(chunk) // _ROW * _ROW
        for part in (chunk[:whole], np.pad(chunk[whole:], (0, -len(chunk) % _ROW))):
            sums = part.view("<u8").reshape(-1, _ROW // 8).sum(1)
            checksum = zlib.crc32(sums.tobytes(), checksum)
    return checksum


def _seal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.seal")
