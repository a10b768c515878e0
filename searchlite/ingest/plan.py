"""Compares the folders with what the library remembers of them."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from searchlite import paths
from searchlite.collection.scope import Scope
from searchlite.disk.presence import Identity
from searchlite.disk.scan import Blocked, Found, Scanner
from searchlite.errors import UnreadablePhoto
from searchlite.formats import kinds
from searchlite.formats.original import Original
from searchlite.ingest.report import IngestReport
from searchlite.store import files, folders
from searchlite.store.database import Connection

_SETTLED_SECONDS = 3


@dataclass(frozen=True)
class Plan:
    read: list[Found]
    blocked: list[Blocked]
    foreign: list[files.Failed]  # looked into, and no photos
    gone: list[bytes]
    offline: set[bytes]  # folders and links
    identities: dict[bytes, Identity | None]  # of the folders that have changed
    revisits: bool  # some photos are due for a pass again, and may get new vectors
    report: IngestReport  # on the files that need no reading


class Planner:
    def __init__(
        self,
        connection: Connection,
        scope: Scope,
        library: bytes,
        behind: set[bytes],
        patient: bool,
    ) -> None:
        """The files in `behind` are read even if they have not changed.

        `patient`: one that was written a moment ago is left for next time, as it may be half there.
        """
        self._patient, self._copying = patient, 0
        self._connection = connection
        self._roots, self._videos = scope.roots, scope.videos
        self._behind = behind
        self._scanner = Scanner(scope.roots, scope.excludes, library, scope.videos)
        self._presence = folders.presence(connection, scope.roots)
        self._walked: list[bytes] = []
        self._read: list[Found] = []
        self._blocked: list[Blocked] = []
        self._foreign: list[files.Failed] = []
        self._gone: files.Stamps = {}
        self._offline: set[bytes] = set()
        self._identities: dict[bytes, Identity | None] = {}
        self._as_before: Counter[files.State | None] = Counter()

    def add_folders(self, chosen: Sequence[bytes]) -> None:
        for start in sorted({*chosen, *(r for r in self._roots if paths.nearest(r, chosen))}):
            covering = paths.nearest(start, self._walked)
            root = paths.nearest(start, self._roots)
            if not covering or paths.nearest(covering, self._roots) != root:
                self._walked.append(start)
                self._walk(start)

    def _walk(self, start: bytes) -> None:
        if offline := self._presence.offline_folder(start):
            self._offline.add(offline)
            return
        remembered = files.stamps(self._connection, start)
        self._compare(self._scanner.walk(start), remembered)
        # What is in an inner root or an unreadable folder is not gone for being unseen.
        closed = {root for root in self._roots if root != start and paths.is_within(root, start)}
        closed |= {blocked.path for blocked in self._blocked}

        def is_open(path: bytes) -> bool:
            return closed.isdisjoint((path, *paths.parents(path)))

        self._lose({path: row for path, row in remembered.items() if is_open(path)})
        before, now = folders.identities(self._connection, start), self._scanner.identities
        for folder in before.keys() - now.keys():
            if is_open(folder) and not self._presence.offline_folder(folder):
                self._identities[folder] = None
        self._identities |= {f: new for f, new in now.items() if new != before.get(f)}
        now.clear()

    def add_files(self, named: Iterable[bytes]) -> None:
        wanted = {path for path in named if not paths.nearest(path, self._walked)}
        rows = files.by_path(self._connection, list(wanted)).values()
        remembered: files.Stamps = {
            row.path: (row.stamp, row.state) for row in rows if row.state != "missing"
        }
        self._compare(self._scanner.examine(wanted), remembered)
        self._lose(remembered)

    def finish(self) -> Plan:
        report = IngestReport(
            unchanged=self._as_before["present"],
            skipped=self._as_before["skipped"],
            missing=sum(state == "present" for _, state in self._gone.values()),
            copying=self._copying,
            videos=self._scanner.videos_left_out,
            offline=[paths.as_path(path) for path in sorted(self._offline)],
        )
        # Recent photos first: they are the likeliest to be looked for while the rest goes on.
        read = sorted(self._read, key=lambda found: -found.modified)
        revisits = any(found.path in self._behind for found in read)
        return Plan(
            read,
            self._blocked,
            self._foreign,
            list(self._gone),
            self._offline,
            self._identities,
            revisits,
            report,
        )

    def _compare(self, seen: Iterable[Found | Blocked], remembered: files.Stamps) -> None:
        """Leaves in `remembered` the files that were not seen."""
        for found in seen:
            stamp, state = remembered.pop(found.path, (None, None))
            if isinstance(found, Blocked):
                if (
                    state == "present"
                    or found.is_folder
                    or _suffix(found.path) in kinds.MEDIA_SUFFIXES
                ):
                    self._blocked.append(found)
            elif found.stamp == stamp and found.path not in self._behind:
                self._as_before[state] += 1
            elif self._patient and found.is_newer_than(_SETTLED_SECONDS):
                self._copying += 1
            elif state == "present" or _may_be_photo(found.path):
                self._read.append(found)
            elif (ending := _suffix(found.path)) in kinds.UNSUPPORTED_SUFFIXES:
                problem = f"{ending.upper()} is not a supported format"
                self._foreign.append(files.Failed(found.path, found.stamp, "skipped", problem))
            else:
                self._foreign.append(files.Failed(found.path, found.stamp, "other", None))

    def _lose(self, unseen: files.Stamps) -> None:
        for path, remembered in unseen.items():
            left_out = not self._videos and kinds.is_named_video(path)
            if not left_out and (offline := self._presence.offline_at(path)):
                self._offline.add(offline)
            else:
                self._gone[path] = remembered


def _suffix(path: bytes) -> str:
    return kinds.suffix(os.fsdecode(os.path.basename(path)))


def _may_be_photo(path: bytes) -> bool:
    try:
        if start := kinds.SHARED_SUFFIXES.get(_suffix(path)):
            return Original.at(path).read(len(start)) == start
        return _suffix(path) in kinds.MEDIA_SUFFIXES or kinds.starts_a_picture(
            Original.at(path).read(kinds.SIGNATURE_BYTES)
        )
    except UnreadablePhoto:
        return False
