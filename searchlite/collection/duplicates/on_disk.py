"""Which of a photo's recorded paths are distinct files that still hold it."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from searchlite import paths
from searchlite.disk import apple
from searchlite.disk.scan import Found, Scanner
from searchlite.errors import UnreadablePhoto
from searchlite.formats.original import Original


class Standing(NamedTuple):
    """Of files with the same bytes, the greatest is kept."""

    real: bool  # not a symlink
    sidecars: bool
    linked: bool  # it has other names, so deleting it would free nothing or break a link
    age: float


@dataclass(frozen=True)
class File:
    path: bytes
    size: int
    frees: int  # by deleting this path
    standing: Standing


def present(recorded: Iterable[bytes]) -> dict[bytes, Found]:
    """Without cloud placeholders, which reading would download, or what Apple's Photos owns."""
    seen = Scanner([], [], b"").examine(path for path in recorded if not apple.is_inside(path))
    return {found.path: found for found in seen if isinstance(found, Found)}


def distinct_files(names: list[Found], digest: bytes) -> list[File]:
    """Each under one name, and the one to keep first."""
    by_identity = defaultdict(list)
    for name in names:
        with suppress(OSError):
            status = os.stat(name.path)
            # Not the device, which differs when one share is mounted twice. Some network drives
            # give every file the number 0.
            identity = status.st_ino or paths.real(os.fsdecode(name.path)), status.st_mtime_ns
            by_identity[identity].append((name, status))
    found = []
    for aliases in by_identity.values():
        name, status = min(aliases, key=lambda alias: _indirectness(alias[0].path))
        if _holds(name.path, digest):
            real, hard_linked = not os.path.islink(name.path), status.st_nlink > 1
            linked = hard_linked or len(aliases) > 1
            standing = Standing(real, bool(name.sidecars), linked, -status.st_mtime)
            frees = status.st_size if real and not hard_linked else 0
            found.append(File(name.path, status.st_size, frees, standing))
    found.sort(key=lambda file: file.path)
    return sorted(found, key=lambda file: file.standing, reverse=True)


def _indirectness(path: bytes) -> tuple[bool, bool, bytes]:
    return os.path.islink(path), paths.real(os.fsdecode(path)) != path, path


def _holds(path: bytes, digest: bytes) -> bool:
    """By its bytes and not its stamp, since someone will delete a file on this answer."""
    with suppress(UnreadablePhoto):
        return Original.at(path).digest() == digest
    return False
