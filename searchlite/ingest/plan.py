"""Compares the folders with what the library remembers of them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

from sqlalchemy import Connection

from searchlite import paths
from searchlite.errors import SearchliteError
from searchlite.ingest.report import IngestReport
from searchlite.paths import StrPath
from searchlite.photos.scan import Blocked, Found, Scanner, is_offline, offline_test
from searchlite.store import files, settings


@dataclass
class Plan:
    read: list[Found] = field(default_factory=list)
    blocked: list[Blocked] = field(default_factory=list)
    gone: list[bytes] = field(default_factory=list)


def resolve_root(folder: StrPath, known: Sequence[bytes]) -> bytes:
    """The one spelling under which the library keeps `folder`."""
    path = paths.as_on_disk(paths.real(folder))
    if os.path.isdir(path):
        same = (root for root in known if os.path.isdir(root) and os.path.samefile(root, path))
        return next(same, path)
    for root in known:  # on a drive that is unplugged
        if paths.comparable(root) == paths.comparable(path):
            return root
    if os.path.exists(path):
        raise SearchliteError(f"{folder} is a file. Give the folder that holds it.")
    raise SearchliteError(f"There is no folder {folder}. Check the path.")


class Planner:
    def __init__(self, connection: Connection, library: bytes, report: IngestReport) -> None:
        self._connection = connection
        self._report = report
        self._roots = settings.roots(connection)
        self._scanner = Scanner(self._roots, settings.get(connection, "excludes", []), library)
        self._plan = Plan()
        self._walked: list[bytes] = []

    def add_folders(self, chosen: Sequence[bytes]) -> None:
        self._walked = [root for root in self._roots if paths.nearest(root, chosen)]
        for root in self._walked:
            if is_offline(root):
                self._report.offline.append(paths.as_path(root))
                continue
            remembered = files.stamps(self._connection, root)
            self._compare(self._scanner.walk(root), remembered)
            # What is in an inner root or an unreadable folder is not gone for being unseen.
            closed = {
                other for other in self._roots if other != root and paths.is_within(other, root)
            }
            closed |= {blocked.path for blocked in self._plan.blocked}
            self._lose({p: r for p, r in remembered.items() if closed.isdisjoint(paths.parents(p))})

    def add_files(self, named: Iterable[bytes]) -> None:
        wanted = {path for path in named if not paths.nearest(path, self._walked)}
        rows = files.by_path(self._connection, list(wanted)).values()
        remembered = {row.path: (row.stamp, row.state) for row in rows if row.state != "missing"}
        self._compare(self._scanner.examine(wanted), remembered)
        offline = offline_test(self._roots)
        self._lose({path: row for path, row in remembered.items() if not offline(path)})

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

    def _lose(self, gone: files.Stamps) -> None:
        self._plan.gone += gone
        self._report.missing += sum(state == "present" for _, state in gone.values())
