"""Tells a file on an unplugged drive from one that was deleted."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from searchlite import paths
from searchlite.formats.kinds import icloud_name, is_housekeeping

# What systems leave in a folder by themselves, a mount point included.
_LITTER = {"desktop.ini", "thumbs.db", "ehthumbs.db", "autorun.inf", "lost+found", "icon\r"}
_ABSENT = (FileNotFoundError, NotADirectoryError)


class Identity(NamedTuple):
    """Of a folder, as it was when it last held something."""

    inode: bytes  # as digits, since Windows' run to 128 bits
    mounted: bool  # on another device than the folder above


def identity_of(folder: str | bytes) -> Identity:
    own, above = os.stat(folder), os.stat(os.path.dirname(folder))
    return Identity(b"%d" % own.st_ino, own.st_dev != above.st_dev and not os.path.islink(folder))


def is_litter(name: str) -> bool:
    return name.lower() in _LITTER or (is_housekeeping(name) and not icloud_name(name))


def is_vacant(folder: bytes) -> bool:
    """Missing or empty, as an unplugged drive's mount point is. One that is closed is neither."""
    try:
        with os.scandir(os.fsdecode(folder)) as entries:
            return all(is_litter(entry.name) for entry in entries)
    except OSError as error:
        return isinstance(error, _ABSENT)


def obstacle_to(folder: bytes) -> str | None:
    """Why a folder that may well be there cannot be listed."""
    try:
        os.scandir(folder).close()
    except OSError as error:
        return None if isinstance(error, _ABSENT) else error.strerror
    return None


class Presence:
    """Looks at each folder once, so make a new one for each job."""

    def __init__(
        self, roots: Sequence[bytes], remembered: Callable[[bytes], Identity | None]
    ) -> None:
        self._roots = roots
        self._remembered = remembered
        self._is_vacant = cache(is_vacant)
        self._unplugged = cache(self._find_unplugged)

    def offline_at(self, file: bytes) -> bytes | None:
        """The folder or link beyond which `file` is out of reach, if there is one."""
        if os.path.exists(file):  # which is quicker than listing its folders
            return None
        if folder := self.offline_folder(paths.parent(file)):
            return folder
        if os.path.islink(file):
            target = paths.real(os.fsdecode(file))
            return file if self.offline_folder(paths.parent(target)) else None
        return None

    def offline_folder(self, folder: bytes) -> bytes | None:
        """`folder` or the one above it that is offline, if any is."""
        return self._unplugged(folder)

    def _find_unplugged(self, folder: bytes) -> bytes | None:
        root = paths.outermost(folder, self._roots)
        if root in (None, folder):
            return folder if self._is_vacant(folder) else None
        if above := self._unplugged(paths.parent(folder)):
            return above
        if not self._is_vacant(folder):
            return None
        known = self._remembered(folder)
        if not os.path.isdir(folder):
            return folder if os.path.islink(folder) or (known and known.mounted) else None
        # Deleting the photos leaves the same folder. Unplugging them bares another.
        return folder if known and known.inode != identity_of(folder).inode else None
