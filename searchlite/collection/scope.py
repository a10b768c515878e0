"""What a library covers: its folders, their labels, its exclusions, and videos or not."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from searchlite import paths
from searchlite.disk.presence import obstacle_to
from searchlite.disk.scan import Scanner
from searchlite.disk.spelling import Speller
from searchlite.errors import SearchliteError
from searchlite.paths import StrPath
from searchlite.store import files, folders, settings
from searchlite.store.database import Connection


@dataclass(frozen=True)
class Scope:
    roots: list[bytes]
    labelled: list[bytes]
    excludes: list[str]
    videos: bool

    @classmethod
    def load(cls, connection: Connection) -> "Scope":
        excludes = settings.get(connection, "excludes", [])
        videos = settings.get(connection, "videos", True)
        return cls(folders.roots(connection), folders.labelled(connection), excludes, videos)

    def save(self, connection: Connection) -> None:
        folders.set_roots(connection, self.roots)
        folders.set_labelled(connection, self.labelled)
        settings.put(connection, "excludes", self.excludes)
        settings.put(connection, "videos", self.videos)

    def widened(
        self,
        connection: Connection,
        chosen: Sequence[bytes],
        labels: bool | None,
        exclude: Sequence[str],
        unexclude: Sequence[str],
        videos: bool | None,
    ) -> "Scope":
        def listed(globs: Sequence[str]) -> set[str]:
            # A lone string is one glob, and not one for each of its letters.
            return {globs} if isinstance(globs, str) else set(globs)

        excludes = sorted({*self.excludes, *listed(exclude)} - listed(unexclude))
        labelled = set(self.labelled)
        if labels:
            labelled |= set(chosen)
        elif labels is not None:
            labelled = {folder for folder in labelled if not paths.nearest(folder, chosen)}
        roots = _roots(connection, sorted({*self.roots, *chosen}), excludes)
        return Scope(roots, sorted(labelled), excludes, self.videos if videos is None else videos)


def resolve_folder(connection: Connection, folder: StrPath) -> bytes:
    """The one spelling under which the library keeps `folder`."""
    path, known = Speller().real(folder), folders.roots(connection)
    if os.path.isdir(path):
        same = (root for root in known if os.path.isdir(root) and os.path.samefile(root, path))
        return next(same, path)
    for root in known:  # on a drive that is unplugged
        if paths.comparable(root) == paths.comparable(path):
            return root
    if os.path.exists(path):
        raise SearchliteError(f"{folder} is a file. Give the folder that holds it.")
    if paths.nearest(path, known) and files.stamps(connection, path):
        return path
    if cause := obstacle_to(path):
        raise SearchliteError(f"Cannot read the folder {folder}: {cause}.")
    raise SearchliteError(f"There is no folder {folder}. Check the path.")


def _roots(connection: Connection, named: list[bytes], excludes: list[str]) -> list[bytes]:
    """A folder inside another is a root only where the walk of that one would leave it out."""
    scanner, presence = Scanner([], excludes, b""), folders.presence(connection, named)
    roots: list[bytes] = []
    for folder in named:  # outer ones first
        outer = paths.nearest(folder, roots)
        deleted = not os.path.isdir(folder) and not presence.offline_folder(folder)
        if not outer or not (deleted or scanner.reaches(outer, folder)):
            roots.append(folder)
    return roots
