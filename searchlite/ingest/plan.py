"""Compares the folders with what the library remembers of them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import Connection

from searchlite import paths
from searchlite.ingest.report import IngestReport
from searchlite.ingest.scope import Scope
from searchlite.photos.presence import Identity
from searchlite.photos.scan import Blocked, Found, Scanner
from searchlite.store import files, folders


@dataclass
class Plan:
    read: list[Found] = field(default_factory=list)
    blocked: list[Blocked] = field(default_factory=list)
    gone: list[bytes] = field(default_factory=list)
    offline: set[bytes] = field(default_factory=set)  # folders and links
    identities: dict[bytes, Identity | None] = field(default_factory=dict)  # the changed ones


class Planner:
    def __init__(
        self, connection: Connection, scope: Scope, library: bytes, report: IngestReport
    ) -> None:
        self._connection = connection
        self._report = report
        self._roots = scope.roots
        self._scanner = Scanner(scope.roots, scope.excludes, library)
        self._presence = folders.presence(connection, scope.roots)
        self._plan = Plan()
        self._walked: list[bytes] = []

    def add_folders(self, chosen: Sequence[bytes]) -> None:
        for start in sorted({*chosen, *(r for r in self._roots if paths.nearest(r, chosen))}):
            covering = paths.nearest(start, self._walked)
            root = paths.nearest(start, self._roots)
            if not covering or paths.nearest(covering, self._roots) != root:
                self._walked.append(start)
                self._walk(start)

    def _walk(self, start: bytes) -> None:
        if offline := self._presence.offline_folder(start):
            self._plan.offline.add(offline)
            return
        remembered = files.stamps(self._connection, start)
        self._compare(self._scanner.walk(start), remembered)
        # What is in an inner root or an unreadable folder is not gone for being unseen.
        closed = {root for root in self._roots if root != start and paths.is_within(root, start)}
        closed |= {blocked.path for blocked in self._plan.blocked}

        def is_open(path: bytes) -> bool:
            return closed.isdisjoint((path, *paths.parents(path)))

        self._lose({path: row for path, row in remembered.items() if is_open(path)})
        before, now = folders.identities(self._connection, start), self._scanner.identities
        for folder in before.keys() - now.keys():
            if is_open(folder) and not self._presence.offline_folder(folder):
                self._plan.identities[folder] = None
        self._plan.identities |= {f: new for f, new in now.items() if new != before.get(f)}
        now.clear()

    def add_files(self, named: Iterable[bytes]) -> None:
        wanted = {path for path in named if not paths.nearest(path, self._walked)}
        rows = files.by_path(self._connection, list(wanted)).values()
        remembered = {row.path: (row.stamp, row.state) for row in rows if row.state != "missing"}
        self._compare(self._scanner.examine(wanted), remembered)
        self._lose(remembered)

    def loose_files(self) -> list[bytes]:
        """Those that a caption file brought in from outside all the roots."""
        return files.outside(self._connection, self._roots)

    def spellings(self, named: Iterable[bytes]) -> dict[bytes, bytes]:
        """For each file, the name that the library has for it, or would give it."""
        distinct = set(named)
        known = files.by_path(self._connection, list(distinct))
        real_folder = cache(lambda folder: paths.real(os.fsdecode(folder)))

        def resolved(path: bytes) -> bytes:
            return os.path.join(real_folder(os.path.dirname(path)), os.path.basename(path))

        return {path: path if path in known else resolved(path) for path in distinct}

    def finish(self) -> Plan:
        # Recent photos first: they are the likeliest to be looked for while the rest goes on.
        self._plan.read.sort(key=lambda found: -found.modified)
        self._report.videos = self._scanner.videos
        self._report.offline = [paths.as_path(path) for path in sorted(self._plan.offline)]
        return self._plan

    def _compare(self, seen: Iterable[Found | Blocked], remembered: files.Stamps) -> None:
        """Leaves in `remembered` the files that were not seen."""
        for found in seen:
            stamp, state = remembered.pop(found.path, (None, None))
            if isinstance(found, Blocked):
                self._plan.blocked.append(found)
            elif found.stamp != stamp:
                self._plan.read.append(found)
            elif state == "present":
                self._report.unchanged += 1
            else:
                self._report.skipped += 1

    def _lose(self, unseen: files.Stamps) -> None:
        for path, (_, state) in unseen.items():
            if offline := self._presence.offline_at(path):
                self._plan.offline.add(offline)
            else:
                self._plan.gone.append(path)
                self._report.missing += state == "present"
