"""From a path as someone wrote it to the names under which the disk and a library know it."""

import os
from collections import defaultdict
from collections.abc import Callable
from functools import cache, reduce

from searchlite import paths
from searchlite.paths import StrPath


class Speller:
    """Lists each folder once, so make a new one for each job.

    Either Unicode form is accepted. So is any letter case where the disk accepts it or, with
    `any_case`, where that leaves no doubt.
    """

    def __init__(self, any_case: bool = False) -> None:
        self._any_case = any_case
        self._listing = cache(_listing)
        self._keyed = cache(self._by_key)
        self._folder = cache(self._spell_folder)
        self._real = cache(lambda folder: self._folder(os.path.realpath(folder)))

    def listed(self, path: StrPath, base: bytes = b"") -> bytes:
        """Absolute, and as its folders list it. Links keep their names, as in a scan."""
        typed = os.path.join(base, os.path.expanduser(paths.encoded(os.fspath(path))))
        folder, name = os.path.split(os.path.abspath(typed))
        return self._child(self._folder(folder), name)

    def real(self, path: StrPath) -> bytes:
        """With every link resolved."""
        return self.listed(os.fsdecode(paths.real(path)))

    def in_real_folder(self, listed: bytes) -> bytes:
        """The name that a file gets when it is added by itself."""
        folder, name = os.path.split(listed)
        return os.path.join(self._real(folder), name)

    def all(self, path: StrPath) -> list[bytes]:
        """Each name that a library may know it by, the likeliest first."""
        listed = self.listed(path)
        return [listed, self.in_real_folder(listed), self._real(listed)]

    def _spell_folder(self, folder: bytes) -> bytes:
        root, *below = reversed([folder, *paths.parents(folder)])
        return reduce(self._child, map(os.path.basename, below), root)

    def _child(self, folder: bytes, name: bytes) -> bytes:
        path = os.path.join(folder, name)
        if name in self._listing(folder):
            return path
        any_case = self._any_case or os.path.lexists(path)
        for key in (paths.comparable, paths.caseless) if any_case else (paths.comparable,):
            if len(alike := self._keyed(folder, key).get(key(name), [])) == 1:
                return os.path.join(folder, alike[0])
        return path

    def _by_key(self, folder: bytes, key: Callable[[bytes], object]) -> dict[object, list[bytes]]:
        names = defaultdict(list)
        for name in self._listing(folder):
            names[key(name)].append(name)
        return names


def _listing(folder: bytes) -> set[bytes]:
    try:
        return set(os.listdir(folder))
    except (OSError, ValueError):  # the second for a NUL in its name
        return set()
