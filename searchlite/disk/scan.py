"""Finds the files beneath a folder that may be photos, without opening any."""

import fnmatch
import os
import re
import stat
import struct
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from searchlite import paths
from searchlite.disk import apple
from searchlite.disk.changes import change_time
from searchlite.disk.companions import Companions
from searchlite.disk.presence import Identity, identity_of, is_litter
from searchlite.formats import sidecars
from searchlite.formats.kinds import (
    IGNORED_SUFFIXES,
    PHOTO_SUFFIXES,
    VIDEO_SUFFIXES,
    icloud_name,
    is_housekeeping,
    is_named_video,
    suffix,
)
from searchlite.paths import folded

# Windows: offline, recall on open, recall on data access. macOS: SF_DATALESS.
_CLOUD_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000
_CLOUD_FLAG = 0x40000000
_PLACEHOLDER = "a cloud placeholder: download it first"
_STILLS = ("heic", "heif", "jpg", "jpeg")
_STAMP = struct.Struct("<qdd")

Entry = os.DirEntry[str]


class Found(NamedTuple):
    path: bytes
    stamp: bytes  # changes when the file or one of its sidecars does
    modified: float
    sidecars: tuple[bytes, ...] = ()
    still: bytes | None = None  # the photo that has this video's name

    @property
    def size(self) -> int:
        size: int = _STAMP.unpack_from(self.stamp)[0]
        return size

    def is_newer_than(self, seconds: float) -> bool:
        """A time in the future comes from a wrong clock, and says nothing."""
        return any(abs(time.time() - when) < seconds for when in _STAMP.unpack_from(self.stamp)[1:])


class Blocked(NamedTuple):
    """A file or folder that is there but cannot be looked into now."""

    path: bytes
    reason: str
    is_folder: bool = False


class Scanner:
    def __init__(
        self, roots: Sequence[bytes], excludes: Sequence[str], library: bytes, videos: bool = True
    ) -> None:
        """No walk enters `library`, or another of `roots`, which has a walk of its own."""
        self.videos_left_out = 0
        self._videos = videos
        self.identities: dict[bytes, Identity] = {}  # of the folders found to hold something
        self._roots = roots
        self._companions = Companions()
        self._excluded_paths = {folded(glob).rstrip("/") for glob in excludes}
        self._visited = {_identity(f) for f in (*roots, library) if os.path.isdir(f)}
        globs = [
            fnmatch.translate(folded(glob).removeprefix("./").rstrip("/")) for glob in excludes
        ]
        self._excluded = re.compile(f"(?:.*/)?(?:{'|'.join(globs)})", re.DOTALL) if globs else None

    def reaches(self, root: bytes, folder: bytes) -> bool:
        """Whether a walk of `root` would go into `folder`, which is beneath it."""
        steps = (s for s in (folder, *paths.parents(folder)) if len(s) > len(root))
        return not any(
            self._leaves_out(os.path.basename(step), step, os.fsdecode(root))
            or (os.path.isdir(step) and _is_hidden(Path(step)))
            for step in map(os.fsdecode, steps)
        )

    def walk(self, start: bytes) -> Iterator[Found | Blocked]:
        """`start` is a root, or a folder beneath one."""
        derived = []
        for found in self._walk(start):
            if not apple.is_derived(found.path):
                yield found
            elif isinstance(found, Found) and suffix(os.fsdecode(found.path)) in PHOTO_SUFFIXES:
                derived.append(found)
        originals = self.examine(apple.originals_for(found.path for found in derived))
        on_disk = (found.path for found in originals if isinstance(found, Found))
        chosen = apple.stand_ins(((found.path, found.size) for found in derived), on_disk)
        yield from (found for found in derived if found.path in chosen)

    def _walk(self, start: bytes) -> Iterator[Found | Blocked]:
        first, top = os.fsdecode(start), os.fsdecode(paths.nearest(start, self._roots) or start)
        folders: list[str] = [first]
        links: list[str] = []  # last, so that a folder is known by its own name where possible
        while folders or links:
            folder = folders.pop() if folders else links.pop()
            try:
                if folder != first and not self._first_visit(folder):
                    continue
                with os.scandir(folder) as listing:
                    entries = sorted(listing, key=lambda entry: entry.name)
                if not all(is_litter(entry.name) for entry in entries):
                    self.identities[os.fsencode(folder)] = identity_of(folder)
            except FileNotFoundError:
                continue
            except OSError as error:
                yield Blocked(os.fsencode(folder), f"unreadable folder: {error.strerror}", True)
                continue
            yield from _paired(self._sort_out(entries, top, folders, links), entries)

    def examine(self, wanted: Iterable[bytes]) -> Iterator[Found | Blocked]:
        """As a walk would find these files, without looking at any others."""
        by_folder = defaultdict(set)
        for path in wanted:
            folder, name = os.path.split(os.fsdecode(path))
            by_folder[folder].add(name)
        for folder, names in by_folder.items():
            with suppress(OSError), os.scandir(folder) as listing:
                entries = list(listing)
                chosen = [
                    e for e in entries if e.name in names or suffix(e.name) in sidecars.SUFFIXES
                ]
                yield from _paired(self._sort_out(chosen, "", [], []), entries)

    def _first_visit(self, folder: str) -> bool:
        if os.path.islink(folder):
            target = paths.real(folder)
            # A link into a root adds nothing, and one to a folder above it is a loop.
            if paths.nearest(target, self._roots) or paths.is_within(os.fsencode(folder), target):
                return False
        identity = _identity(folder)
        first = identity not in self._visited
        self._visited.add(identity)
        return first

    def _sort_out(
        self, entries: list[Entry], top: str, folders: list[str], links: list[str]
    ) -> Iterator[Found | Blocked]:
        photos: list[Entry] = []
        beside: dict[str, str] = {}
        for entry in entries:
            if name := icloud_name(entry.name):
                yield Blocked(os.fsencode(entry.path[: -len(entry.name)] + name), _PLACEHOLDER)
            if self._leaves_out(entry.name, entry.path, top):
                continue
            ending = suffix(entry.name)
            try:
                is_folder = entry.is_dir()
            except OSError:  # a link that leads to itself, or through a closed folder
                is_folder = False
            if is_folder:
                if not _is_hidden(entry):
                    (links if entry.is_symlink() else folders).append(entry.path)
            elif ending in sidecars.SUFFIXES:
                beside[folded(entry.name)] = entry.path
            elif ending in VIDEO_SUFFIXES and not self._videos:
                self.videos_left_out += 1
            elif ending not in IGNORED_SUFFIXES:
                photos.append(entry)
        if not photos:
            return
        sidecars_of = self._companions.finder(os.path.dirname(photos[0]), beside)
        for entry in photos:
            if not _is_hidden(entry) and (found := _examine(entry, sidecars_of(entry.name))):
                yield found

    def _leaves_out(self, name: str, path: str, top: str) -> bool:
        if is_housekeeping(name):
            return True
        if not self._excluded:
            return False
        relative = folded(path[len(top) :]).lstrip("/")
        return bool(self._excluded.fullmatch(relative)) or folded(path) in self._excluded_paths


def _paired(seen: Iterable[Found | Blocked], folder: list[Entry]) -> Iterator[Found | Blocked]:
    """Gives each video the photo whose Live Photo it may be."""

    @cache
    def stills() -> dict[str, Entry]:
        return {folded(e.name).rpartition(".")[0]: e for e in folder if suffix(e.name) in _STILLS}

    for found in seen:
        if isinstance(found, Found) and is_named_video(found.path):
            stem = folded(os.fsdecode(os.path.basename(found.path))).rpartition(".")[0]
            if still := stills().get(stem.removesuffix("_hevc")):
                found = found._replace(stamp=found.stamp + b"live", still=os.fsencode(still.path))
        yield found


def has_changed(path: bytes, stamp: bytes) -> bool:
    """Whether the file's size or times are no longer those in `stamp`."""
    return not stamp.startswith(_stamp(path, os.stat(path)))


def _examine(entry: Entry, beside: list[str]) -> Found | Blocked | None:
    path = os.fsencode(entry.path)
    try:
        status = entry.stat()
    except FileNotFoundError:
        return None
    except OSError as error:
        return Blocked(path, f"unreadable: {error.strerror}")
    if obstacle := _obstacle(status):
        return Blocked(path, obstacle)
    stamp, companions = _stamp(path, status), []
    for sidecar in beside:
        with suppress(OSError):
            if not _obstacle(own := os.stat(sidecar)):
                stamp += _stamp(sidecar, own)
                companions.append(os.fsencode(sidecar))
    return Found(path, stamp, status.st_mtime, tuple(companions))


def _obstacle(status: os.stat_result) -> str | None:
    if not stat.S_ISREG(status.st_mode):
        return "not a regular file"
    on_windows = getattr(status, "st_file_attributes", 0) & _CLOUD_ATTRIBUTES
    return _PLACEHOLDER if on_windows or getattr(status, "st_flags", 0) & _CLOUD_FLAG else None


def _stamp(path: str | bytes, status: os.stat_result) -> bytes:
    return _STAMP.pack(status.st_size, status.st_mtime, change_time(path, status))


def _identity(folder: str | bytes) -> object:
    status = os.stat(folder)
    # Some network drives give every folder the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else paths.real(os.fsdecode(folder))


def _is_hidden(entry: Entry | Path) -> bool:
    if os.name != "nt":
        return False
    attributes = getattr(entry.stat(follow_symlinks=False), "st_file_attributes", 0)
    return bool(attributes & stat.FILE_ATTRIBUTE_HIDDEN)
